package upstream

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	objectcache "github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A Commit is one upstream commit in the cache: all its trees, no history, and
// only the blobs that were asked for. It holds a lock until it is closed.
type Commit struct {
	remote Remote
	dir    string // a bare repository
	unlock func()
	files  map[string]object.TreeEntry
}

// Open fetches a commit unless the cache has it.
func (r Remote) Open(ctx context.Context, revision Revision) (_ *Commit, err error) {
	dir, unlock, err := r.LockCache(ctx)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			unlock()
		}
	}()
	c := &Commit{remote: r, dir: dir, unlock: unlock, files: map[string]object.TreeEntry{}}
	// git writes the ref last, so it marks a whole fetch.
	keep := "refs/ocsnap/" + revision.Commit
	if _, err := objectsAt(dir).Reference(plumbing.ReferenceName(keep)); err != nil {
		if err := c.fetchCommit(ctx, revision, keep); err != nil {
			return nil, err
		}
	}
	objects := objectsAt(dir)
	commit, err := object.GetCommit(objects, plumbing.NewHash(revision.Commit))
	if err != nil {
		return nil, badinput.Errorf("%s is not a commit in %s (%w)", revision.Commit, r, err)
	}
	if err := c.index(objects, "", commit.TreeHash); err != nil {
		return nil, fmt.Errorf("read commit %s: %w; if the cached copy is damaged, delete %s", revision.Commit, err, dir)
	}
	return c, nil
}

// LockCache gives the caller sole use of the repository's copy in the cache.
func (r Remote) LockCache(ctx context.Context) (dir string, unlock func(), err error) {
	name := fmt.Sprintf("%.32s-%.8x", path.Base(filepath.ToSlash(string(r))), sha256.Sum256([]byte(r)))
	return cache.Lock(ctx, "git", name)
}

// Close lets other runs use the repository.
func (c *Commit) Close() { c.unlock() }

// objectsAt goes around git.Open, which refuses repositories that use
// extensions, although none of those changes how objects are read. The result
// does not see packs that arrive later.
func objectsAt(gitDir string) *filesystem.Storage {
	root := osfs.New(filepath.VolumeName(gitDir) + string(filepath.Separator))
	return filesystem.NewStorageWithOptions(osfs.New(gitDir), objectcache.NewObjectLRUDefault(), filesystem.Options{AlternatesFS: root})
}

func (c *Commit) fetchCommit(ctx context.Context, revision Revision, keep string) error {
	defer progress.Step(ctx, "fetching commit %.12s from %s", revision.Commit, c.remote)()
	if err := c.initialise(ctx); err != nil {
		return err
	}
	err := c.fetch(ctx, revision.Commit+":"+keep, "--depth=1")
	if err != nil && revision.Tag != "" && ctx.Err() == nil {
		// An old server hands out only what a ref names.
		if c.fetch(ctx, "+"+tagPrefix+revision.Tag+":refs/ocsnap/tag", "--depth=1") == nil {
			if commit, _ := c.git(ctx, "", "rev-parse", "refs/ocsnap/tag^{commit}"); commit == revision.Commit {
				_, err = c.git(ctx, "", "update-ref", keep, commit)
			}
		}
	}
	switch {
	case err == nil:
		return nil
	case strings.Contains(err.Error(), "not our ref"):
		return badinput.Errorf("%s: %w in %s", revision.Commit, ErrNoSuchRef, c.remote)
	default:
		return fmt.Errorf("cannot fetch commit %s from %s, and it is not in the cache (%w)", revision.Commit, c.remote, err)
	}
}

// initialise also mends what an interrupted run left.
func (c *Commit) initialise(ctx context.Context) error {
	for _, pattern := range []string{"*.lock", "refs/ocsnap/*.lock"} {
		locks, _ := filepath.Glob(filepath.Join(c.dir, filepath.FromSlash(pattern)))
		for _, lock := range locks {
			if err := os.Remove(lock); err != nil {
				return err
			}
		}
	}
	if _, err := os.Stat(filepath.Join(c.dir, "shallow")); err == nil {
		return nil
	}
	_, err := Git(ctx, c.dir, "init", "--quiet", "--bare", "--template=", "--object-format=sha1", ".")
	return err
}

// fetch asks for the refspecs or object ids on the lines of wanted.
func (c *Commit) fetch(ctx context.Context, wanted string, flags ...string) error {
	args := []string{
		"-c", "remote.origin.url=" + string(c.remote), "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "fetch.negotiationAlgorithm=noop", "-c", "core.hooksPath=" + os.DevNull,
		"fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin",
	}
	if c.remote.isLocal() || strings.HasPrefix(string(c.remote), "file://") {
		// A repository on disk ignores filters unless it is told otherwise.
		args = append(args, "--upload-pack=git -c uploadpack.allowFilter=true -c uploadpack.allowAnySHA1InWant=true upload-pack")
	}
	_, err := c.git(ctx, wanted+"\n", slices.Concat(args, flags, []string{"origin"})...)
	return err
}

func (c *Commit) git(ctx context.Context, stdin string, args ...string) (string, error) {
	return runGit(ctx, c.dir, stdin, append([]string{"--git-dir=."}, args...)...)
}

// index does its own walk, because go-git's takes a missing tree for the end.
func (c *Commit) index(objects *filesystem.Storage, prefix string, id plumbing.Hash) error {
	tree, err := object.GetTree(objects, id)
	if err != nil {
		return fmt.Errorf("tree %q: %w", prefix, err)
	}
	for _, entry := range tree.Entries {
		switch entry.Mode {
		case filemode.Dir:
			if err := c.index(objects, prefix+entry.Name+"/", entry.Hash); err != nil {
				return err
			}
		case filemode.Submodule:
		default:
			c.files[prefix+entry.Name] = entry
		}
	}
	return nil
}

// Paths lists the commit's files in order.
func (c *Commit) Paths() []string { return slices.Sorted(maps.Keys(c.files)) }

// Read returns the blobs at the paths, fetching those that the cache lacks in
// one request. A path that the commit does not have is absent from the result.
func (c *Commit) Read(ctx context.Context, paths []string) (map[string][]byte, error) {
	objects := objectsAt(c.dir)
	var missing []string
	for _, name := range paths {
		if entry, exists := c.files[name]; exists && objects.HasEncodedObject(entry.Hash) != nil {
			missing = append(missing, entry.Hash.String())
		}
	}
	if len(missing) > 0 {
		defer progress.Step(ctx, "fetching %d of %d files from %s", len(missing), len(c.files), c.remote)()
		if err := c.fetch(ctx, strings.Join(missing, "\n")); err != nil {
			return nil, fmt.Errorf("cannot fetch files from %s, and they are not in the cache (%w); "+
				"a partial clone cannot serve them, but its own remote can", c.remote, err)
		}
		objects = objectsAt(c.dir)
	}
	blobs := map[string][]byte{}
	for _, name := range paths {
		if entry, exists := c.files[name]; exists {
			blob, err := readBlob(objects, entry.Hash)
			if err != nil {
				return nil, fmt.Errorf("read %s: %w; if the cached copy is damaged, delete %s", name, err, c.dir)
			}
			blobs[name] = blob
		}
	}
	return blobs, nil
}

func readBlob(objects *filesystem.Storage, id plumbing.Hash) ([]byte, error) {
	blob, err := object.GetBlob(objects, id)
	if err != nil {
		return nil, err
	}
	reader, err := blob.Reader()
	if err != nil {
		return nil, err
	}
	content, err := limit.Upstream.Read(reader)
	return content, errors.Join(err, reader.Close())
}

// Checkout writes the blobs at the paths into a folder, byte for byte: no
// attribute, filter or hook applies. A link that leaves the folder is left out.
func (c *Commit) Checkout(ctx context.Context, dir string, paths []string) error {
	blobs, err := c.Read(ctx, paths)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		if err := writeBlob(root, name, c.files[name].Mode, blobs[name]); err != nil {
			return fmt.Errorf("check out %s: %w", name, err)
		}
	}
	return nil
}

func writeBlob(root *os.Root, name string, mode filemode.FileMode, blob []byte) error {
	if slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return errors.New("no commit may hold a .git folder")
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	switch target := string(blob); {
	case mode == filemode.Executable:
		return root.WriteFile(name, blob, 0o755)
	case mode != filemode.Symlink:
		return root.WriteFile(name, blob, 0o644)
	case path.IsAbs(target) || !filepath.IsLocal(path.Join(path.Dir(name), target)):
		return nil
	default:
		return root.Symlink(target, name)
	}
}
