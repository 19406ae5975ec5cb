// Package recipe produces opencode's OpenAPI document from an exact upstream
// revision.
//
// A snapshot recipe is a source (a git commit, an npm release or a released
// server), the steps that normalise what the source generates, and an ordered
// list of Restore patches, which recover what upstream's projection lost. The
// baseline is the document without those patches. A refusal is a reason why a
// recipe yields no document; an error means that this could not be decided.
//
// The package reads a project's spec folder and never writes to it.
package recipe

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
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

// A Recipe is immutable; methods that change one return another.
type Recipe struct {
	project string
	files   map[string][]byte
	config  config
	file    *userfile.File // where config came from
	patches []patch
}

// Load reads the recipe in a spec folder, without using the network. Relative
// paths in it start at the folder project.
func Load(spec fs.FS, project string) (*Recipe, error) {
	text, err := fs.ReadFile(spec, configPath)
	if err != nil {
		return nil, badinput.Errorf("cannot read %s (%w); `ocsnap init` makes one", shown(configPath), err)
	}
	files := map[string][]byte{configPath: text}
	for _, dir := range []string{recipeDir, patchesDir} {
		if err := readFolder(spec, dir, files); err != nil {
			return nil, badinput.Errorf("cannot read %s: %w", shown(dir), err)
		}
	}
	return parse(files, project)
}

// readFolder leaves out what editors, file managers and npm install drop there.
func readFolder(spec fs.FS, dir string, files map[string][]byte) error {
	return fs.WalkDir(spec, dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == dir && errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case name != dir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir():
			files[name], err = fs.ReadFile(spec, name)
		}
		return err
	})
}

func parse(files map[string][]byte, project string) (*Recipe, error) {
	r := &Recipe{project: project, files: files}
	var err error
	if r.file, err = configFormat.Parse(shown(configPath), files[configPath], &r.config); err != nil {
		return nil, err
	}
	if pointer, problem := r.config.problem(); problem != "" {
		return nil, r.file.Errorf(pointer, "%s", problem)
	}
	if r.patches, err = parsePatches(files); err != nil {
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

// shown is how messages name a file of the spec folder.
func shown(name string) string { return path.Join("spec", name) }
