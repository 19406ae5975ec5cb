package repotest

import (
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

// The linter finds what is unexported and unused. This finds the rest: a name that
// an internal package exports and that no source uses, whatever tests do with it.
func TestNoDeadCode(t *testing.T) {
	pages, _ := filepath.Glob(root + "/internal/report/page/*.html")
	var templates strings.Builder
	for _, page := range pages {
		templates.WriteString(read(t, strings.TrimPrefix(filepath.ToSlash(page), root+"/")))
	}
	if dead := deadCode(t, root, templates.String()); len(dead) > 0 {
		t.Errorf("nothing but tests uses these:\n%s", strings.Join(dead, "\n"))
	}
}

func TestDeadCodeIsFound(t *testing.T) {
	dir := t.TempDir()
	if err := os.MkdirAll(filepath.Join(dir, "internal", "p"), 0o755); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(dir, "go.mod"), "module m\n")
	write(t, filepath.Join(dir, "main.go"), `package main; import "m/internal/p"; func main() { p.T{}.Called() }`)
	write(t, filepath.Join(dir, "internal", "p", "p.go"), `package p
		type T struct{}
		func (T) Called() {}
		func (T) Shown() {}
		func (T) Error() string { return "" }
		func (T) Forgotten() {}
		func Lost() {}`)
	if got := deadCode(t, dir, "{{.Shown}}"); !slices.Equal(got, []string{"m/internal/p.Lost", "m/internal/p.T.Forgotten"}) {
		t.Errorf("got %q", got)
	}
}

var forTests = regexp.MustCompile(`test$|/testrig/`)

func deadCode(t *testing.T, dir, templates string) (dead []string) {
	loaded, err := packages.Load(&packages.Config{
		Context: t.Context(), Dir: dir, Mode: packages.NeedName | packages.NeedTypes | packages.NeedTypesInfo | packages.NeedSyntax,
	}, "./...")
	if err != nil || len(loaded) == 0 || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("%d packages, %v", len(loaded), err)
	}
	used := map[types.Object]bool{}
	// A method may be called through an interface. The standard library keeps those for these to itself.
	dynamic := map[string]bool{"Error": true, "Unwrap": true, "Is": true}
	noteInterface := func(typ types.Type) {
		if i, ok := typ.Underlying().(*types.Interface); ok {
			for method := range i.Methods() {
				dynamic[method.Name()] = true
			}
		}
	}
	for _, p := range loaded {
		for _, object := range p.TypesInfo.Uses {
			if f, ok := object.(*types.Func); ok {
				object = f.Origin()
			}
			used[object] = true
		}
		for _, expression := range p.TypesInfo.Types {
			noteInterface(expression.Type)
		}
		for _, imported := range p.Types.Imports() {
			for _, name := range imported.Scope().Names() {
				noteInterface(imported.Scope().Lookup(name).Type())
			}
		}
	}
	for _, p := range loaded {
		if !strings.Contains(p.PkgPath, "/internal/") || forTests.MatchString(p.PkgPath) {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			object := p.Types.Scope().Lookup(name)
			if object.Exported() && !used[object] {
				dead = append(dead, p.PkgPath+"."+name)
			}
			if named, ok := object.Type().(*types.Named); ok && named.Obj() == object {
				for m := range named.Methods() {
					if m.Exported() && !used[m] && !dynamic[m.Name()] && !strings.Contains(templates, "."+m.Name()) {
						dead = append(dead, p.PkgPath+"."+name+"."+m.Name())
					}
				}
			}
		}
	}
	return dead
}
