package snapshot

import (
	"bytes"
	"path"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project"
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
