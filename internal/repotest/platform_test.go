package repotest

import (
	"os"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// Checking types from source takes seconds, where compiling every dependency
// for another system takes minutes.
func TestTypesOnOtherSystems(t *testing.T) {
	testenv.Live(t) // another system's packages may need downloading
	for _, goos := range []string{"darwin", "windows"} {
		loaded, err := packages.Load(&packages.Config{
			Context: t.Context(), Dir: root, Env: append(os.Environ(), "GOOS="+goos, "CGO_ENABLED=0"),
			Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes | packages.NeedSyntax,
		}, "./...")
		if err != nil || len(loaded) == 0 {
			t.Fatalf("%s: %d packages, %v", goos, len(loaded), err)
		}
		packages.Visit(loaded, nil, func(p *packages.Package) {
			for _, problem := range p.Errors {
				t.Errorf("%s: %v", goos, problem)
			}
		})
	}
}
