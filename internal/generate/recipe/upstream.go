package recipe

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// ReadUpstream returns upstream's unpatched files at the recipe's revision. A
// path that does not exist there is absent from the result.
//
// For Git a path starts at upstream's root. Otherwise it starts with the name
// of an npm package that is released with the same version, as in
// "@opencode/client/dist/index.js".
func (r *Recipe) ReadUpstream(ctx context.Context, paths []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	if r.config.Source == Git && len(paths) > 0 {
		commit, err := r.openCommit(ctx)
		if err != nil {
			return nil, err
		}
		defer commit.Close()
		return commit.Read(ctx, paths)
	}
	for _, name := range paths {
		release, inside, err := r.packageOf(ctx, name)
		if err != nil {
			return nil, err
		}
		folder := os.DirFS(release.Dir)
		switch info, err := fs.Stat(folder, inside); {
		case errors.Is(err, fs.ErrPermission):
			return nil, err
		case err != nil || info.IsDir():
			continue
		}
		if files[name], err = limit.Upstream.ReadFS(folder, inside); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// ListUpstream returns the sorted paths among which a file may have moved: for
// Git the whole commit, otherwise the package that near lies in.
func (r *Recipe) ListUpstream(ctx context.Context, near string) ([]string, error) {
	if r.config.Source == Git {
		commit, err := r.openCommit(ctx)
		if err != nil {
			return nil, err
		}
		defer commit.Close()
		return commit.Paths(), nil
	}
	release, _, err := r.packageOf(ctx, near)
	if err != nil {
		return nil, err
	}
	var paths []string
	err = fs.WalkDir(os.DirFS(release.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path.Join(release.Name, name))
		}
		return err
	})
	slices.Sort(paths)
	return paths, err
}

// packageOf fetches the package that a path starts with. It takes only
// upstream's own, so that a path meant for git never downloads a stranger's.
func (r *Recipe) packageOf(ctx context.Context, name string) (release upstream.Package, inside string, err error) {
	parts := strings.Split(name, "/")
	if !fs.ValidPath(name) || len(parts) < 2 || parts[0] != "@opencode" && parts[0] != "@opencode-ai" {
		return release, "", badinput.Errorf("%s: with the %s source, a path starts with one of upstream's packages, as in %s/dist/api.js",
			name, r.config.Source, protocolPackage)
	}
	release, err = upstream.FetchPackage(ctx, path.Join(parts[:2]...), r.config.version())
	return release, path.Join(append([]string{"."}, parts[2:]...)...), err
}
