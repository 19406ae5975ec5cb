package recipe

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// revisionFile says which version or commit a work tree holds.
const revisionFile = ".ocsnap-revision"

// Checkout fills a new folder with a work tree to edit: a copy of the tree
// that the generator runs in, with the recipe's patches applied.
func (r *Recipe) Checkout(ctx context.Context, dir string) ([]Refusal, error) {
	return refusalsOf(r.checkout(ctx, dir))
}

func (r *Recipe) checkout(ctx context.Context, dir string) error {
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return badinput.Errorf("%s is not empty, and may hold edits; make a patch of them, or delete it", dir)
	}
	w, err := r.openForEditing(ctx, nil)
	if err != nil {
		return err
	}
	defer w.close()
	if err := w.applyAll(r.patches); err != nil {
		return err
	}
	if err := os.CopyFS(dir, w.tree.FS()); err != nil {
		return fmt.Errorf("write the work tree: %w", err)
	}
	return os.WriteFile(filepath.Join(dir, revisionFile), []byte(r.config.exactRef()+"\n"), 0o644)
}

func (r *Recipe) openForEditing(ctx context.Context, extra []string) (*workspace, error) {
	if r.config.Source == Server {
		return nil, badinput.Errorf("the server source takes no patches; the npm and git sources do")
	}
	if refusals := r.Check(nil); len(refusals) > 0 {
		return nil, refused(refusals)
	}
	return r.open(ctx, append(r.touched(), extra...))
}

func (w *workspace) applyAll(patches []patch) error {
	for _, p := range patches {
		if err := w.apply(p); err != nil {
			return err
		}
	}
	return nil
}

func (c config) exactRef() string {
	if c.Source == Git {
		return c.Git.Commit
	}
	return c.version()
}

// A workTree is a folder that someone has edited.
type workTree struct {
	dir      string
	revision string
	// paths are the files that may have changed.
	paths []string
	// whole is set if a file that is not among the paths was deleted.
	whole bool
}

// readWorkTree takes one from Checkout, or a git clone with uncommitted edits.
func (r *Recipe) readWorkTree(ctx context.Context, dir string) (t workTree, err error) {
	t.dir = dir
	if revision, err := limit.Edited.ReadFile(filepath.Join(dir, revisionFile)); err == nil {
		t.revision, t.whole = strings.TrimSpace(string(revision)), true
		t.paths, err = r.config.editableFiles(os.DirFS(dir))
		return t, err
	}
	if _, err := os.Stat(filepath.Join(dir, ".git")); err != nil || r.config.Source != Git {
		return t, badinput.Errorf("%s is not a work tree of upstream; `ocsnap patch edit` makes one", dir)
	}
	if t.revision, err = upstream.Git(ctx, dir, "rev-parse", "HEAD"); err != nil {
		return t, badinput.Errorf("%s: %w", dir, err)
	}
	status, err := upstream.Git(ctx, dir, "--no-optional-locks", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	for entry := range strings.SplitSeq(status, "\x00") {
		const statusWidth = len("XY ")
		if len(entry) > statusWidth && r.config.editable(entry[statusWidth:]) {
			t.paths = append(t.paths, entry[statusWidth:])
		}
	}
	return t, err
}

// editable leaves out what is generated or installed, and editors' litter.
func (c config) editable(name string) bool {
	parts := strings.Split(name, "/")
	switch base := path.Base(name); {
	case name == revisionFile || slices.Contains(parts, ".git"):
		return false
	case base == ".DS_Store" || strings.HasSuffix(base, "~") || slices.Contains([]string{".orig", ".rej", ".swp"}, path.Ext(base)):
		return false
	case c.Source == Git:
		return !c.Git.generates(name) && !slices.Contains(parts, "node_modules")
	}
	return true
}

func (c config) editableFiles(tree fs.FS) (paths []string, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && !c.editable(name):
			return fs.SkipDir
		case entry.Type().IsRegular() && c.editable(name):
			paths = append(paths, name)
		}
		return nil
	})
	return paths, err
}

// changes returns both sides of each file in which the work tree differs from
// the workspace. A file that does not exist is absent from its side.
func (t workTree) changes(w *workspace) (before, after map[string][]byte, err error) {
	paths := t.paths
	if t.whole {
		existing, err := w.config.editableFiles(w.tree.FS())
		if err != nil {
			return nil, nil, err
		}
		paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(paths, existing))))
	}
	edited, err := os.OpenRoot(t.dir)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = edited.Close() }()
	before, after = map[string][]byte{}, map[string][]byte{}
	for _, name := range paths {
		old, hadOld, errOld := restore.ReadFile(w.tree, name)
		now, hasNow, errNow := restore.ReadFile(edited, name)
		if err := cmp.Or(errOld, errNow); err != nil {
			return nil, nil, badinput.Errorf("a patch cannot hold this edit: %w", err)
		}
		if hadOld == hasNow && bytes.Equal(old, now) {
			continue
		}
		if hadOld {
			before[name] = old
		}
		if hasNow {
			after[name] = now
		}
	}
	return before, after, nil
}

// diffOf has git compare two sets of files in a scratch repository, through
// plumbing, which the user's diff settings do not reach.
func diffOf(ctx context.Context, w *workspace, before, after map[string][]byte) ([]byte, error) {
	dir, err := w.seal.Mkdir("diff")
	if err != nil {
		return nil, err
	}
	git := func(args ...string) (string, error) {
		settings := []string{"-c", "core.autocrlf=false", "-c", "core.attributesFile=" + os.DevNull, "-c", "diff.suppressBlankEmpty=false"}
		return upstream.Git(ctx, dir, append(settings, args...)...)
	}
	if _, err := git("init", "--quiet", "--template="); err != nil {
		return nil, err
	}
	var trees []string
	for _, side := range []map[string][]byte{before, after} {
		for name := range before {
			_ = os.Remove(filepath.Join(dir, name)) // absent on the first side
		}
		for name, content := range side {
			file := filepath.Join(dir, name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, content, 0o644)); err != nil {
				return nil, err
			}
		}
		_, addErr := git("add", "--all", "--force")
		tree, err := git("write-tree")
		if err := cmp.Or(addErr, err); err != nil {
			return nil, err
		}
		trees = append(trees, tree)
	}
	diff, err := git("diff-tree", "-p", "--abbrev=12", trees[0], trees[1])
	return []byte(diff + "\n"), err
}
