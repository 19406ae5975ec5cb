package suite_test

import (
	"bytes"
	"flag"
	"os"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

var update = flag.Bool("update", false, "rewrite spec/tolerances.json from the built-in tolerances")

func TestProjectTolerancesAreTheBuiltInOnes(t *testing.T) {
	const path = "../../../spec/tolerances.json"
	want, err := suite.TolerancesFile()
	if err != nil {
		t.Fatal(err)
	}
	// This also finds a tolerance that two families' files both have.
	if _, err := tolerance.Parse("all built-in tolerances", want); err != nil {
		t.Fatal(err)
	}
	if *update {
		if err := os.WriteFile(path, want, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
		t.Error("spec/tolerances.json is out of date; run: go test ./internal/conform/suite -run ProjectTolerances -update")
	}
}
