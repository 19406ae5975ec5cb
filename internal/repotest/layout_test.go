package repotest

import (
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

const modulePath = "github.com/ocsnap/ocsnap/"

var (
	layerRow = regexp.MustCompile("(?m)^\\| *(`[^|]*)\\|")
	quoted   = regexp.MustCompile("`([^`]+)`")
)

// layers reads the architecture page's table, so that the page cannot drift from the code.
func layers(t *testing.T) map[string]int {
	_, section, _ := strings.Cut(read(t, "docs/architecture.md"), "\n## Layout\n")
	section, _, _ = strings.Cut(section, "\n#")
	rank := map[string]int{}
	for i, row := range layerRow.FindAllStringSubmatch(section, -1) {
		for _, name := range quoted.FindAllStringSubmatch(row[1], -1) {
			rank[name[1]] = i
		}
	}
	return rank
}

// folderOf names a package by its top folder, or by the one under internal.
func folderOf(pkg string) string {
	parts := strings.Split(pkg, "/")
	if parts[0] == "internal" || parts[0] == "cmd" {
		return parts[0] + "/" + parts[1]
	}
	return parts[0]
}

func importsThatPointUp(tree fs.FS, rank map[string]int) (faults []string, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == "testdata" || strings.HasPrefix(entry.Name(), ".") && name != "." && entry.IsDir() {
			return cmp.Or(err, fs.SkipDir)
		}
		if _, err := fs.Stat(tree, name+"/go.mod"); err == nil {
			return fs.SkipDir // another module, such as an example
		}
		if path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || forTests.MatchString(path.Dir(name)) {
			return nil
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.ImportsOnly)
		if err != nil {
			return err
		}
		own, listed := rank[folderOf(path.Dir(name))]
		if !listed {
			faults = append(faults, name+" is in no row of the table")
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), modulePath)
			if ours && rank[folderOf(imported)] < own {
				faults = append(faults, fmt.Sprintf("%s imports %s", name, imported))
			}
		}
		return nil
	})
	return faults, err
}

func TestImportsPointDownTheTable(t *testing.T) {
	rank := layers(t)
	faults, err := importsThatPointUp(os.DirFS(root), rank)
	if err != nil || len(faults) > 0 {
		t.Errorf("against the table in docs/architecture.md: %v\n%s", err, strings.Join(faults, "\n"))
	}
	for folder := range rank {
		if _, err := os.Stat(path.Join(root, folder)); err != nil {
			t.Error(err)
		}
	}
}

func TestAnImportThatPointsUpIsFound(t *testing.T) {
	importing := func(pkg string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(`package p; import "` + modulePath + pkg + `"`)}
	}
	faults, err := importsThatPointUp(fstest.MapFS{
		"internal/gate/a.go":             importing("internal/project/snapshot"),
		"internal/project/snapshot/a.go": importing("internal/conform/runfile"),
		"internal/util/a.go":             importing("contract"),
		"examples/a/go.mod":              {},
		"examples/a/a.go":                importing("contract"),
	}, layers(t))
	want := []string{"internal/project/snapshot/a.go imports internal/conform/runfile", "internal/util/a.go is in no row of the table"}
	if !slices.Equal(faults, want) {
		t.Errorf("got %q, %v", faults, err)
	}
}
