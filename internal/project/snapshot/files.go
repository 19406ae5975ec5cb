package snapshot

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
)

// hashes lists the files with the hashes of their exact bytes.
func hashes(f project.Files) []receipt.File {
	list := []receipt.File{}
	for _, name := range f.Names() {
		list = append(list, receipt.File{Path: name, SHA256: project.Sum(f[name])})
	}
	return list
}

// inputsOf lists a recipe's files with the hashes that a receipt gives them.
// Notes that are kept beside the patches are no input.
func inputsOf(r *recipe.Recipe) ([]receipt.File, error) {
	f, patches := project.Files(r.Files()), r.Patches()
	list := slices.DeleteFunc(hashes(f), func(file receipt.File) bool {
		name, beside := strings.CutPrefix(file.Path, project.PatchesFolder+"/")
		return beside && !slices.ContainsFunc(patches, func(p recipe.Patch) bool { return name == p.Manifest || name == p.File })
	})
	for i, file := range list {
		if !isEdited(file.Path) {
			continue
		}
		plain, err := userfile.Plain(project.Shown(file.Path), f[file.Path])
		if err != nil {
			return nil, err
		}
		canonical, err := jcs.Transform(plain)
		if err != nil {
			return nil, badinput.Errorf("%s: %w", project.Shown(file.Path), err)
		}
		list[i].SHA256 = project.Sum(canonical)
	}
	return list, nil
}

// isEdited reports whether people edit a file of the recipe, so that its
// meaning counts and not its spelling.
func isEdited(name string) bool {
	return name == project.Recipe || path.Dir(name) == project.PatchesFolder && path.Ext(name) == ".json"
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
	return project.Sum(data) == want || project.Sum(lf) == want || project.Sum(bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))) == want
}
