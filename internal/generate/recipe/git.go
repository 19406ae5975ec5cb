package recipe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

func (r *Recipe) openGit(ctx context.Context, w *workspace, extra []string) error {
	g, root, err := r.checkOut(ctx, w, extra)
	if err != nil {
		return err
	}
	w.provenance.ReleaseTag, w.provenance.UpstreamCommit, w.provenance.Toolchain.Submodule = g.Tag, g.Commit, g.Submodule
	w.committed = g.Document
	// Told to freeze a lockfile that is not there, bun resolves afresh and succeeds.
	lockfile, err := limit.Upstream.ReadFS(w.tree.FS(), g.Lockfile)
	if err != nil {
		return refusef("no-lockfile", w.revision(), fmt.Sprintf("choose another revision, or set git.lockfile in %s", r.home.shown(configPath)),
			"upstream has no lockfile %s, so its dependencies are not pinned", g.Lockfile)
	}
	w.provenance.Toolchain.LockfileSHA256 = restore.Hash(lockfile)
	if committed, err := limit.Document.ReadFS(w.tree.FS(), g.Document); err == nil {
		w.provenance.RawDocumentSHA256 = restore.Hash(committed)
	}
	bun, err := w.fetchBun(ctx, root.PackageManager, g.Bun)
	if err != nil {
		return err
	}
	flags := []string{"--frozen-lockfile"}
	for _, filter := range g.Filters {
		flags = append(flags, "--filter="+filter)
	}
	err = bun.Install(ctx, w.tree.Name(), flags...)
	if errors.Is(err, upstream.ErrStaleLockfile) {
		return refusef("stale-lockfile", w.revision(), "choose another revision", "%v", err)
	}
	w.generator = func(ctx context.Context) ([]byte, error) { return w.runScript(ctx, g, bun) }
	return err
}

// checkOut writes the sparse tree. It returns the settings for that tree's
// layout, and upstream's root manifest.
func (r *Recipe) checkOut(ctx context.Context, w *workspace, extra []string) (g gitConfig, root packageManifest, err error) {
	commit, err := r.openCommit(ctx)
	if err != nil {
		return g, root, err
	}
	defer commit.Close()
	all := commit.Paths()
	texts, err := commit.Read(ctx, slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !alwaysNeeded(name) }))
	if err != nil {
		return g, root, err
	}
	if err := json.Unmarshal(texts["package.json"], &root); err != nil {
		return g, root, refusef("wrong-layout", w.revision(), fmt.Sprintf("is %s opencode's repository?", r.config.Git.URL),
			"upstream's root has no readable package.json")
	}
	if g, err = r.settingsFor(all, texts); err != nil {
		return g, root, err
	}
	wanted := slices.Concat(workspacesUsedBy(g.Directory, texts), g.Sparse, extra, []string{g.Lockfile, g.Document})
	wanted = slices.AppendSeq(wanted, maps.Values(root.PatchedDependencies))
	return g, root, commit.Checkout(ctx, w.tree.Name(), slices.DeleteFunc(all, func(name string) bool {
		return !alwaysNeeded(name) && !slices.ContainsFunc(wanted, func(folder string) bool { return within(name, folder) })
	}))
}

// alwaysNeeded holds for the root's files, which configure the tools, and for
// every manifest, without which a frozen install finds the lockfile wrong.
func alwaysNeeded(name string) bool {
	return !strings.Contains(name, "/") || path.Base(name) == "package.json"
}

func within(name, folder string) bool {
	folder = path.Clean(folder)
	return folder == "." || name == folder || strings.HasPrefix(name, folder+"/")
}

// workspacesUsedBy returns a folder and those of the workspaces it depends on.
func workspacesUsedBy(folder string, files map[string][]byte) []string {
	manifests := map[string]packageManifest{}
	folders := map[string][]string{}
	for name, text := range files {
		var manifest packageManifest
		// One that does not parse is some test's fixture, or bun will say so.
		if path.Base(name) == "package.json" && name != "package.json" && json.Unmarshal(text, &manifest) == nil {
			manifests[path.Dir(name)] = manifest
			folders[manifest.Name] = append(folders[manifest.Name], path.Dir(name))
		}
	}
	used := []string{folder}
	for i := 0; i < len(used); i++ {
		m := manifests[used[i]]
		for _, dependencies := range []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
			for name := range dependencies {
				for _, other := range folders[name] {
					if !slices.Contains(used, other) {
						used = append(used, other)
					}
				}
			}
		}
	}
	return used
}

// fetchBun never falls back on a bun that happens to be installed.
func (w *workspace) fetchBun(ctx context.Context, packageManager, override string) (upstream.Bun, error) {
	const advice = "name another with --bun VERSION, and the receipt will record it"
	named, isBun := strings.CutPrefix(packageManager, "bun@")
	named, _, _ = strings.Cut(named, "+") // a hash may follow
	if !isBun || !upstream.IsVersion(named) {
		named = ""
	}
	version := cmp.Or(override, named)
	if version == "" {
		return "", refusef("no-bun", w.revision(), advice,
			"packageManager in upstream's package.json is %q, which is no exact version of bun", packageManager)
	}
	w.provenance.Toolchain.BunVersion = version
	if version != named {
		w.provenance.Toolchain.BunWanted = cmp.Or(packageManager, "none")
	}
	bun, err := upstream.FetchBun(ctx, version)
	if errors.Is(err, upstream.ErrNotPublished) && override == "" {
		return "", refusef("no-bun", w.revision(), advice,
			"upstream's packageManager names bun %s, which the npm registry does not have", version)
	}
	return bun, err
}

// runScript deletes the document first, so that none but a new one is read.
func (w *workspace) runScript(ctx context.Context, g gitConfig, bun upstream.Bun) ([]byte, error) {
	if err := w.tree.Remove(g.Document); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	command := seal.Command{Path: string(bun), Args: g.Command[1:], Env: w.seal.Environ()}
	if g.Command[0] != "bun" {
		// bun finds the program as it would for a script in package.json.
		command.Args = append([]string{"run"}, g.Command...)
	}
	command.Dir = filepath.Join(w.tree.Name(), filepath.FromSlash(g.Directory))
	command.Env["PATH"] = filepath.Dir(string(bun)) + string(os.PathListSeparator) + command.Env["PATH"]
	command.Env["DO_NOT_TRACK"] = "1"
	if err := w.tree.MkdirAll(path.Dir(g.Document), 0o755); err != nil {
		return nil, err
	}
	if _, err := w.exec(ctx, command); err != nil {
		if failed, ok := errors.AsType[generatorError](err); ok {
			err = generatorError{fmt.Errorf("%w\nit ran `%s` in %s; git.command in %s sets another command",
				failed.error, strings.Join(g.Command, " "), g.Directory, w.home.shown(configPath))}
		}
		return nil, err
	}
	document, err := limit.Document.ReadFS(w.tree.FS(), g.Document)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refusef("no-document", w.revision(), fmt.Sprintf("set git.command or git.document in %s", w.home.shown(configPath)),
			"`%s` succeeded but wrote no %s", strings.Join(g.Command, " "), g.Document)
	}
	if err != nil {
		return nil, fmt.Errorf("read the generated document: %w", err)
	}
	return document, nil
}
