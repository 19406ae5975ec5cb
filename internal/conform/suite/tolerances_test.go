package suite_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

var update = flag.Bool("update", false, "rewrite history.json and spec/tolerances.json from the built-in tolerances")

const remedy = "run: go test ./internal/conform/suite -run ProjectTolerances -update"

func known(t *testing.T) tolerance.Known {
	t.Helper()
	k, err := suite.Known()
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func TestEveryBuiltInToleranceSaysWhatItStandsOn(t *testing.T) {
	basis := regexp.MustCompile(`^(Document|Upstream|HTTP): .{10,160}\.$`)
	k := known(t)
	for _, row := range k.Tolerances {
		if !basis.MatchString(row.Basis) || row.Advice == "" {
			t.Errorf("%s: %s\nneeds advice, and a basis that matches %s. If nothing promises the claim, correct the case.", row.Case, row.Mismatch, basis)
		}
	}
	for _, retired := range k.History.Retired {
		if retired.Why == "" || slices.ContainsFunc(k.Tolerances, func(row tolerance.Tolerance) bool { return row.Key() == retired.Key }) {
			t.Errorf("%v is retired without a why, or is still built in", retired.Key)
		}
	}
}

func TestProjectTolerancesAreTheBuiltInOnes(t *testing.T) {
	const path = "../../../spec/tolerances.json"
	k := known(t)
	if added := followFirstEdition(t, k); len(added) > 0 {
		if !*update {
			t.Fatalf("an existing project would lack %v; %s", added, remedy)
		}
		k.History.Editions = append(slices.Clone(k.History.Editions), added)
		var history bytes.Buffer
		encoder := json.NewEncoder(&history)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(k.History); err != nil {
			t.Fatal(err)
		}
		rewrite(t, "history.json", history.Bytes())
	}
	want, err := tolerance.Marshal(k.Set())
	if err != nil {
		t.Fatal(err)
	}
	// This also finds a tolerance that two families' files both have.
	if _, err := tolerance.Parse("all built-in tolerances", want); err != nil {
		t.Fatal(err)
	}
	if *update {
		rewrite(t, path, want)
	}
	got, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(bytes.ReplaceAll(got, []byte("\r\n"), []byte("\n")), want) {
		t.Error("spec/tolerances.json is out of date; " + remedy)
	}
}

func rewrite(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o644); err != nil {
		t.Fatal(err)
	}
}

// followFirstEdition requires that the history leaves a project of the first
// release with built-in tolerances only, and returns those that it does not bring.
func followFirstEdition(t *testing.T, k tolerance.Known) (lacking []tolerance.Added) {
	t.Helper()
	followed := k.Update(firstEdition(t))
	servers := func(rows []tolerance.Tolerance, key tolerance.Key) (all []string) {
		for _, row := range rows {
			if row.Key() == key {
				all = append(all, row.Servers...)
			}
		}
		return all
	}
	for _, row := range followed.Tolerances {
		builtIn := servers(k.Tolerances, row.Key())
		if slices.ContainsFunc(row.Servers, func(version string) bool { return !slices.Contains(builtIn, version) }) {
			t.Fatalf("%v would be stale in an existing project; list it in history.json as retired, with its new line as \"now\" if it has one", row.Key())
		}
	}
	for _, row := range k.Tolerances {
		had := servers(followed.Tolerances, row.Key())
		missing := slices.DeleteFunc(slices.Clone(row.Servers), func(version string) bool {
			return slices.Contains(had, version) || !slices.Contains(followed.Releases, version)
		})
		switch {
		case len(missing) > 0 && len(had) == 0:
			lacking = append(lacking, tolerance.Added{Key: row.Key()})
		case len(missing) > 0:
			lacking = append(lacking, tolerance.Added{Key: row.Key(), Servers: missing})
		}
	}
	return lacking
}

func firstEdition(t *testing.T) tolerance.Set {
	t.Helper()
	stored, err := zip.OpenReader("../../repotest/testdata/stored-1.zip")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stored.Close() }()
	data, err := fs.ReadFile(stored, "spec/tolerances.json")
	if err != nil {
		t.Fatal(err)
	}
	set, err := tolerance.Parse("the first edition", data)
	if err != nil {
		t.Fatal(err)
	}
	return set
}
