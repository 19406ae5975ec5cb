// Package recipe produces opencode's OpenAPI document from an exact upstream
// revision.
//
// A snapshot recipe is a source (a git commit, an npm release or a released
// server), the steps that normalise what the source generates, and an ordered
// list of Restore patches, which recover what upstream's projection lost. The
// baseline is the document without those patches. A refusal is a reason why a
// recipe yields no document; an error means that this could not be decided.
//
// The package is given a recipe's files, and neither reads nor writes them.
package recipe

import (
	"bytes"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
)

// The sources.
const (
	Git    = "git"
	NPM    = "npm"
	Server = "server"
)

// Paths in the spec folder.
const (
	configPath   = "recipe.json"
	recipeDir    = "recipe"
	driverPath   = "recipe/driver.mjs"
	manifestPath = "recipe/package.json"
	lockfilePath = "recipe/package-lock.json"
	patchesDir   = "patches"
)

// A Home says where a recipe lives.
type Home struct {
	// Dir is the absolute path of the project, where the recipe's relative paths start.
	Dir string
	// Folder is what messages call the folder of the recipe's files.
	Folder string
}

func (h Home) shown(name string) string { return path.Join(h.Folder, name) }

func (h Home) absolute(name string) string {
	if name = filepath.FromSlash(name); !filepath.IsAbs(name) {
		name = filepath.Join(h.Dir, name)
	}
	return filepath.Clean(name)
}

// A Recipe is immutable; methods that change one return another.
type Recipe struct {
	home    Home
	files   map[string][]byte
	config  config
	file    *userfile.File // where config came from
	patches []patch
}

// Load takes the recipe from among a snapshot's files, by slash path, without
// using the network.
func Load(snapshot map[string][]byte, home Home) (*Recipe, error) {
	if _, ok := snapshot[configPath]; !ok {
		return nil, badinput.Errorf("there is no %s; `ocsnap init` makes one", home.shown(configPath))
	}
	files := maps.Clone(snapshot)
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		top, _, _ := strings.Cut(name, "/")
		return top != configPath && top != recipeDir && top != patchesDir
	})
	return parse(files, home)
}

func parse(files map[string][]byte, home Home) (*Recipe, error) {
	r := &Recipe{home: home, files: files}
	var err error
	if r.file, err = configFormat.Parse(home.shown(configPath), files[configPath], &r.config); err != nil {
		return nil, err
	}
	if pointer, problem := r.config.problem(); problem != "" {
		return nil, r.file.Errorf(pointer, "%s", problem)
	}
	if r.patches, err = parsePatches(files, home); err != nil {
		return nil, err
	}
	return r, nil
}

// Files returns the recipe's files by their slash paths in the spec folder.
func (r *Recipe) Files() map[string][]byte {
	files := make(map[string][]byte, len(r.files))
	for name, content := range r.files {
		files[name] = bytes.Clone(content)
	}
	return files
}

// Inputs lists the recipe's files as a receipt does. Of those that people edit,
// the meaning counts and not the spelling. Notes beside the patches are no input.
func (r *Recipe) Inputs() (inputs []receipt.File, err error) {
	hashes := map[string]string{}
	for name, content := range r.files {
		if strings.HasPrefix(name, recipeDir+"/") {
			hashes[name] = restore.Hash(content)
		}
	}
	for _, p := range r.patches {
		hashes[path.Join(patchesDir, p.Manifest)] = p.ManifestSHA256
		if p.SHA256 != "" {
			hashes[path.Join(patchesDir, p.File)] = p.SHA256
		}
	}
	hashes[configPath], err = restore.HashMeaning(r.home.shown(configPath), r.files[configPath])
	for _, name := range slices.Sorted(maps.Keys(hashes)) {
		inputs = append(inputs, receipt.File{Path: name, SHA256: hashes[name]})
	}
	return inputs, err
}
