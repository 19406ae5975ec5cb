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

// Load takes the recipe from among a snapshot's files, by slash path, without
// using the network. Relative paths in it start at the folder project.
func Load(snapshot map[string][]byte, project string) (*Recipe, error) {
	if _, ok := snapshot[configPath]; !ok {
		return nil, badinput.Errorf("there is no %s; `ocsnap init` makes one", shown(configPath))
	}
	files := maps.Clone(snapshot)
	maps.DeleteFunc(files, func(name string, _ []byte) bool {
		top, _, _ := strings.Cut(name, "/")
		return top != configPath && top != recipeDir && top != patchesDir
	})
	return parse(files, project)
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
