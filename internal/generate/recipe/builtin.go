package recipe

import (
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// builtin is laid out like a spec folder.
//
//go:embed builtin
var builtin embed.FS

// onRequest names the built-in patches that Init only mentions. They correct
// upstream's own definition, where the others recover what it already says.
var onRequest = []string{"artifact-location-style"}

func builtins() (files map[string][]byte, patches []patch) {
	files = map[string][]byte{}
	err := fs.WalkDir(builtin, "builtin", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[strings.TrimPrefix(name, "builtin/")], err = builtin.ReadFile(name)
		}
		return err
	})
	if err == nil {
		patches, err = parsePatches(files, Home{})
	}
	if err != nil {
		panic(err) // the files are compiled in
	}
	return files, patches
}

// Builtins returns the Restore patches that ship with this package. They edit
// the tree of the npm source.
func Builtins() []Patch {
	_, patches := builtins()
	return (&Recipe{patches: patches}).Patches()
}

// WithBuiltin returns the recipe with the built-in patch of that name added.
func (r *Recipe) WithBuiltin(name string) (*Recipe, error) {
	source, patches := builtins()
	var names []string
	for _, p := range patches {
		names = append(names, p.Name)
	}
	i := slices.Index(names, name)
	switch {
	case i < 0:
		return nil, badinput.Errorf("no built-in patch is named %q; there are %s", name, strings.Join(names, " and "))
	case r.config.Source != NPM:
		return nil, badinput.Errorf("the built-in patches fit the npm source, but that of %s is %s", r.home.shown(configPath), r.config.Source)
	}
	p := patches[i]
	switch {
	case r.hasPatch(name):
		return nil, badinput.Errorf("%s has the patch %s already", r.home.shown(patchesDir), name)
	case slices.ContainsFunc(r.patches, func(other patch) bool { return other.Order == p.Order }):
		p.manifest.Order, p.manifest.Patch = r.nextPlace(name)
		return r.withPatch(p.manifest, p.text)
	}
	return r.withFiles(map[string][]byte{p.File: p.text, p.Manifest: source[path.Join(patchesDir, p.Manifest)]})
}

func (r *Recipe) withNeededBuiltins(baseline *jsontree.Value) (_ *Recipe, err error) {
	_, patches := builtins()
	for _, p := range patches {
		if r.config.Source == NPM && !slices.Contains(onRequest, p.Name) && p.judge(baseline).WhollyDefective() {
			if r, err = r.WithBuiltin(p.Name); err != nil {
				return nil, err
			}
		}
	}
	return r, nil
}

// builtinNotes names the known defects that the recipe leaves in.
func (r *Recipe) builtinNotes(baseline *jsontree.Value) (notes []string) {
	_, patches := builtins()
	for _, p := range patches {
		verdict := p.judge(baseline)
		if !verdict.WhollyDefective() || r.hasPatch(p.Name) {
			continue
		}
		advice := fmt.Sprintf("`ocsnap patch add %s` takes the built-in repair", p.Name)
		if r.config.Source != NPM {
			advice = "the built-in patch " + p.Name + " repairs it for the npm source only"
		}
		notes = append(notes, fmt.Sprintf("%s has a known defect (%s); %s", r.config.revision(), p.UpstreamReport, advice))
	}
	return notes
}
