package project

import (
	"fmt"
	"go/ast"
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

var (
	spellsTheFolder = regexp.MustCompile(`^.` + specName + `.$|(^|[^\w-])` + specName + `[/\\]|/` + specName + `.$`)
	definesAFlag    = regexp.MustCompile(`^(String|Bool)\w*Var$`)
)

// spellings lists the strings that name the folder, outside this package, tests and help text.
func spellings(tree fs.FS) (found []string, err error) {
	err = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || path.Ext(name) != ".go" || strings.HasSuffix(name, "_test.go") || path.Dir(name) == "internal/project" {
			return err
		}
		text, err := fs.ReadFile(tree, name)
		if err != nil {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		harmless := map[ast.Node]bool{}
		ast.Inspect(file, func(node ast.Node) bool {
			switch n := node.(type) {
			case *ast.ImportSpec:
				return false
			case *ast.KeyValueExpr:
				harmless[n.Value] = slices.Contains([]string{"Short", "Long", "Example"}, fmt.Sprint(n.Key))
			case *ast.CallExpr: // a flag's name and usage, but not its default
				if method, ok := n.Fun.(*ast.SelectorExpr); ok && definesAFlag.MatchString(method.Sel.Name) && len(n.Args) == 4 {
					harmless[n.Args[1]], harmless[n.Args[3]] = true, true
				}
			case *ast.BasicLit:
				if !harmless[n] && spellsTheFolder.MatchString(n.Value) {
					found = append(found, name+": "+n.Value)
				}
			}
			return !harmless[node]
		})
		return nil
	})
	return found, err
}

func TestNoOtherPackageNamesTheFolder(t *testing.T) {
	found, err := spellings(os.DirFS("../.."))
	if err != nil || len(found) > 0 {
		t.Errorf("take files from Dir.Read and names from Shown: %v\n%s", err, strings.Join(found, "\n"))
	}
}

func TestANameOfTheFolderIsFound(t *testing.T) {
	for code, want := range map[string]int{
		`filepath.Join(dir, "spec", name)`:                       1,
		`dir + "/spec"`:                                          1,
		"errors.New(`remove it from spec/tolerances.json`)":      1,
		`flags.StringVar(&f, "spec", "spec/a.json", "spec/...")`: 1,
		`cobra.Command{Short: "Check spec/", Use: "--spec/x"}`:   0,
	} {
		found, err := spellings(fstest.MapFS{"internal/gate/a.go": {Data: []byte("package gate; var _ = " + code)}})
		if err != nil || len(found) != want {
			t.Errorf("%s: %q, %v", code, found, err)
		}
	}
}
