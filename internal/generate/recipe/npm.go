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
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/receipt"
)

const protocolPackage = "@opencode/protocol"

// packageManifest is the part of a package.json that a recipe reads.
type packageManifest struct {
	Name                 string            `json:"name"`
	PackageManager       string            `json:"packageManager"`
	Dependencies         map[string]string `json:"dependencies"`
	DevDependencies      map[string]string `json:"devDependencies"`
	PeerDependencies     map[string]string `json:"peerDependencies"`
	OptionalDependencies map[string]string `json:"optionalDependencies"`
	PatchedDependencies  map[string]string `json:"patchedDependencies"`
}

// lockedPackages returns what a lockfile makes npm install, by name.
func lockedPackages(lockfile []byte) ([]receipt.Package, error) {
	var lock struct {
		Packages map[string]struct {
			Version   string `json:"version"`
			Integrity string `json:"integrity"`
			Optional  bool   `json:"optional"`
		} `json:"packages"`
	}
	if err := json.Unmarshal(lockfile, &lock); err != nil {
		return nil, err
	}
	var packages []receipt.Package
	for _, folder := range slices.Sorted(maps.Keys(lock.Packages)) {
		const parent = "node_modules/"
		if at, locked := strings.LastIndex(folder, parent), lock.Packages[folder]; at >= 0 && !locked.Optional {
			packages = append(packages, receipt.Package{Name: folder[at+len(parent):], Version: locked.Version, Integrity: locked.Integrity})
		}
	}
	return packages, nil
}

// checkNPMFiles requires that the three places which name the version agree.
func (r *Recipe) checkNPMFiles() (refusals []Refusal) {
	version := r.config.NPM.Version
	for _, name := range []string{driverPath, manifestPath, lockfilePath} {
		if _, found := r.files[name]; !found {
			refusals = append(refusals, refuse("recipe-file", r.home.shown(name), fmt.Sprintf("restore it, or run `ocsnap prepare %s`", version),
				"the file is missing"))
		}
	}
	if len(refusals) > 0 {
		return refusals
	}
	check := func(name, found string, err error) {
		switch {
		case err != nil:
			refusals = append(refusals, refuse("recipe-file", r.home.shown(name), "restore the file", "%v", err))
		case found != version:
			refusals = append(refusals, refuse("recipe-file", r.home.shown(name), "`ocsnap prepare VERSION` changes both",
				"it pins %s at %s, but %s says %s", protocolPackage, cmp.Or(found, "no version"), r.home.shown(configPath), version))
		}
	}
	var manifest packageManifest
	err := json.Unmarshal(r.files[manifestPath], &manifest)
	check(manifestPath, manifest.Dependencies[protocolPackage], err)
	locked, err := lockedVersion(r.files[lockfilePath])
	check(lockfilePath, locked, err)
	return refusals
}

func lockedVersion(lockfile []byte) (string, error) {
	packages, err := lockedPackages(lockfile)
	if i := slices.IndexFunc(packages, func(p receipt.Package) bool { return p.Name == protocolPackage }); i >= 0 {
		return packages[i].Version, nil
	}
	return "", err
}

// pinNPM makes the files name a version. A lockfile that already does is kept,
// so that preparing the same version again moves no dependency.
func pinNPM(ctx context.Context, home Home, files map[string][]byte, version string) error {
	defaults, _ := builtins()
	for _, name := range []string{driverPath, manifestPath} {
		if _, found := files[name]; !found {
			files[name] = defaults[name]
		}
	}
	manifest, err := jsontree.Parse(files[manifestPath])
	if err != nil {
		return badinput.Errorf("%s: %w", home.shown(manifestPath), err)
	}
	dependencies := manifest.Get("dependencies")
	if !dependencies.Is(jsontree.Object) {
		return badinput.Errorf(`%s has no "dependencies"; restore it, or delete it to get a new one`, home.shown(manifestPath))
	}
	if pinned := dependencies.Get(protocolPackage); pinned == nil || pinned.Text != version {
		dependencies.Set(protocolPackage, jsontree.NewString(version))
		if files[manifestPath], err = normalise.Run(manifest, []string{normalise.Format}); err != nil {
			return err
		}
	} else if locked, _ := lockedVersion(files[lockfilePath]); locked == version {
		return nil
	}
	files[lockfilePath], err = upstream.Lockfile(ctx, files[manifestPath])
	return err
}

func (r *Recipe) openNPM(ctx context.Context, w *workspace) (err error) {
	w.provenance.ReleaseTag = "v" + r.config.NPM.Version
	w.provenance.Toolchain.DriverSHA256 = restore.Hash(r.files[driverPath])
	w.provenance.Toolchain.LockfileSHA256 = restore.Hash(r.files[lockfilePath])
	if w.provenance.Toolchain.Packages, err = lockedPackages(r.files[lockfilePath]); err != nil {
		return badinput.Errorf("%s: %w", r.home.shown(lockfilePath), err)
	}
	installed, err := upstream.Install(ctx, r.files[manifestPath], r.files[lockfilePath])
	if err != nil {
		return err
	}
	node, err := findNode(ctx)
	if err != nil {
		return err
	}
	if err := linkTree(filepath.Join(installed, "node_modules"), filepath.Join(w.tree.Name(), "node_modules")); err != nil {
		return fmt.Errorf("copy the installed packages: %w", err)
	}
	for name, content := range r.files {
		if name, inRecipe := strings.CutPrefix(name, recipeDir+"/"); inRecipe {
			if err := errors.Join(w.tree.MkdirAll(path.Dir(name), 0o755), w.tree.WriteFile(name, content, 0o644)); err != nil {
				return err
			}
		}
	}
	w.generator = func(ctx context.Context) ([]byte, error) {
		return w.exec(ctx, seal.Command{Path: node, Args: []string{path.Base(driverPath)}, Dir: w.tree.Name()})
	}
	return nil
}

// findNode asks node for its own path, because what is on PATH may be a
// version manager's shim, which cannot work in an empty environment.
func findNode(ctx context.Context) (string, error) {
	out, err := exec.CommandContext(ctx, "node", "--print", "process.execPath").Output()
	if err != nil {
		return "", fmt.Errorf("cannot run node (%w); the npm source needs Node.js 20 or later on PATH", err)
	}
	return strings.TrimSpace(string(out)), nil
}

// linkTree makes hard links, or copies where it cannot.
func linkTree(from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		source, target := filepath.Join(from, filepath.FromSlash(name)), filepath.Join(to, filepath.FromSlash(name))
		if entry.IsDir() {
			return os.Mkdir(target, 0o755)
		}
		if os.Link(source, target) == nil {
			return nil
		}
		content, err := limit.Upstream.ReadFile(source)
		if err != nil {
			return err
		}
		return os.WriteFile(target, content, 0o644)
	})
}
