package snapshot

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
)

// The files of a spec folder.
const (
	documentFile   = "openapi.json"
	receiptFile    = "receipt.json"
	summaryFile    = "SNAPSHOT.md"
	recipeFile     = "recipe.json"
	watchFile      = "source-watch.json"
	curationFile   = "curation.json"
	tolerancesFile = "tolerances.json"

	recipeFolder  = "recipe"
	patchesFolder = "patches"
	adoptedFolder = "adopted"
)

// files holds contents by slash path within the spec folder.
type files map[string][]byte

// readFiles reads what ocsnap knows in a spec folder, and ignores the rest.
func readFiles(dir string) (files, error) {
	names := []string{documentFile, receiptFile, summaryFile, recipeFile, watchFile, curationFile, tolerancesFile}
	for _, folder := range []string{recipeFolder, patchesFolder, adoptedFolder} {
		within, err := listFolder(dir, folder)
		if err != nil {
			return nil, badinput.Errorf("%s: %w", dir, err)
		}
		names = append(names, within...)
	}
	found := files{}
	for _, name := range names {
		data, err := os.ReadFile(filepath.Join(dir, filepath.FromSlash(name)))
		switch {
		case err == nil:
			found[name] = data
		case !isMissing(err):
			return nil, badinput.Mark(err)
		}
	}
	return found, nil
}

// listFolder leaves out what editors and npm install drop in a folder.
func listFolder(dir, folder string) (names []string, err error) {
	err = fs.WalkDir(os.DirFS(dir), folder, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		litter := strings.HasPrefix(entry.Name(), ".") || strings.HasSuffix(entry.Name(), "~") || entry.Name() == "node_modules"
		switch {
		case litter && entry.IsDir():
			return fs.SkipDir
		case !litter && !entry.IsDir():
			names = append(names, name)
		}
		return nil
	})
	if isMissing(err) && len(names) == 0 {
		return nil, nil
	}
	return names, err
}

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

func (f files) fs() fs.FS {
	tree := fstest.MapFS{}
	for name, data := range f {
		tree[name] = &fstest.MapFile{Data: data, Mode: 0o644}
	}
	return tree
}

// hashes lists the files with the hashes of their exact bytes.
func (f files) hashes() []receipt.File {
	list := []receipt.File{}
	for _, name := range f.names() {
		list = append(list, receipt.File{Path: name, SHA256: sum(f[name])})
	}
	return list
}

// inputsOf lists a recipe's files with the hashes that a receipt gives them.
// Notes that are kept beside the patches are no input.
func inputsOf(r *recipe.Recipe) ([]receipt.File, error) {
	f, patches := files(r.Files()), r.Patches()
	list := slices.DeleteFunc(f.hashes(), func(file receipt.File) bool {
		name, beside := strings.CutPrefix(file.Path, patchesFolder+"/")
		return beside && !slices.ContainsFunc(patches, func(p recipe.Patch) bool { return name == p.Manifest || name == p.File })
	})
	for i, file := range list {
		if !isEdited(file.Path) {
			continue
		}
		plain, err := userfile.Plain(inSpec(file.Path), f[file.Path])
		if err != nil {
			return nil, err
		}
		canonical, err := jcs.Transform(plain)
		if err != nil {
			return nil, badinput.Errorf("%s: %w", inSpec(file.Path), err)
		}
		list[i].SHA256 = sum(canonical)
	}
	return list, nil
}

// isEdited reports whether people edit a file of the recipe, so that its
// meaning counts and not its spelling.
func isEdited(name string) bool {
	return name == recipeFile || path.Dir(name) == patchesFolder && path.Ext(name) == ".json"
}

func hashOf(list []receipt.File, name string) (hash string, listed bool) {
	i := slices.IndexFunc(list, func(f receipt.File) bool { return f.Path == name })
	if i < 0 {
		return "", false
	}
	return list[i].SHA256, true
}

// differingPaths returns, sorted, the paths that two lists do not agree on.
func differingPaths(a, b []receipt.File) []string {
	var paths []string
	for _, file := range slices.Concat(a, b) {
		if !slices.Contains(a, file) || !slices.Contains(b, file) {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// onlyLineEndings reports whether nothing but line endings, at most, keeps data
// from having the wanted hash.
func onlyLineEndings(data []byte, want string) bool {
	lf := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	return sum(data) == want || sum(lf) == want || sum(bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))) == want
}

func sum(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// inSpec names a file as the user sees it.
func inSpec(name string) string { return specName + "/" + name }
