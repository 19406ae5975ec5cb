package repotest

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// api.txt makes every change to what is promised visible in a review. A line
// may be added to it, and never changed or removed once released.
func TestExportedAPI(t *testing.T) {
	files, _ := filepath.Glob(root + "/*/*.go")
	var api []string
	for _, name := range files {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		var internal []string
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); strings.Contains(imported, "/internal/") {
				if internal = append(internal, path.Base(imported)); spec.Name != nil {
					internal = append(internal, spec.Name.Name)
				}
			}
		}
		ast.FileExports(file)
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok {
				if f.Body = nil; f.Recv != nil && !ast.IsExported(strings.TrimPrefix(source(t, f.Recv.List[0].Type), "*")) {
					continue
				}
			}
			ast.Inspect(decl, func(n ast.Node) bool {
				if s, ok := n.(*ast.SelectorExpr); ok && slices.Contains(internal, source(t, s.X)) {
					t.Errorf("%s exports the internal %s", fset.Position(s.Pos()), source(t, s))
				}
				return true
			})
			if g, ok := decl.(*ast.GenDecl); !ok || g.Tok != token.IMPORT {
				api = append(api, file.Name.Name+": "+source(t, decl)+"\n")
			}
		}
	}
	slices.Sort(api)
	golden(t, "api.txt", strings.Join(api, ""))
}

func source(t *testing.T, n ast.Node) string {
	var b strings.Builder
	if err := format.Node(&b, token.NewFileSet(), n); err != nil {
		t.Fatal(err)
	}
	return b.String()
}
