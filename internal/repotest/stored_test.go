package repotest

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// Each archive holds a project as a release stored it: spec/, a candidate and a
// saved run. Add one for each new format version, and never change one.
func TestWhatEarlierReleasesStoredStillOpens(t *testing.T) {
	testenv.Live(t)
	program := filepath.Join(install(t), "ocsnap")
	archives, _ := filepath.Glob("testdata/stored-*.zip")
	if len(archives) == 0 {
		t.Fatal("no archives")
	}
	for _, archive := range archives {
		t.Run(filepath.Base(archive), func(t *testing.T) {
			dir := unzip(t, archive)
			ocsnap := func(args ...string) string { return succeed(t, dir, nil, append([]string{program}, args...)...) }
			keeps(t, filepath.Join(dir, "spec", "receipt.json"), ocsnap("receipt", "--format", "json"))
			keeps(t, filepath.Join(dir, "run.json"), ocsnap("report", "run.json", "--format", "json"))
			ocsnap("report", "run.json", "--out", "report", "--fixtures", "fixtures")
			ocsnap("verify", "--reproduce")
			ocsnap("tolerances")
			if !strings.Contains(ocsnap("export"), `"scheme": "basic"`) {
				t.Error("the export lacks the Basic scheme")
			}
			// The first has a tolerance that has since been retired.
			conform := []string{"conform", "--run", "integration/key", "--run", "auth/declared"}
			before := ocsnap(conform...)
			ocsnap("tolerances", "prune")
			if after := ocsnap(conform...); !strings.Contains(before, "tolerances prune") || strings.Contains(after, "tolerances prune") {
				t.Errorf("the run should name the remedy only before it:\n%s\n%s", before, after)
			}
			ocsnap("inventory")
			ocsnap("review")
			ocsnap("apply", "--ack-all")
			ocsnap("verify")
		})
	}
}

func unzip(t *testing.T, archive string) string {
	t.Helper()
	files, err := zip.OpenReader(archive)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = files.Close() }()
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

// keeps requires that what ocsnap printed has every value of the stored file, bar
// the name and version of its format. It may have more keys.
func keeps(t *testing.T, path, printed string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := lost(t, string(data), printed); diff != "" {
		t.Errorf("%s did not open whole (-stored +printed):\n%s", filepath.Base(path), diff)
	}
}

func lost(t *testing.T, stored, printed string) string {
	t.Helper()
	var before, after any
	if err := errors.Join(json.Unmarshal([]byte(stored), &before), json.Unmarshal([]byte(printed), &after)); err != nil {
		t.Fatal(err)
	}
	return cmp.Diff(before, after, cmp.FilterPath(func(path cmp.Path) bool {
		key, ok := path.Last().(cmp.MapIndex)
		if !ok {
			return false
		}
		old, _ := key.Values()
		atTop := len(path) == 2
		return !old.IsValid() || atTop && strings.HasPrefix(key.Key().String(), "format")
	}, cmp.Ignore()))
}

func TestALostValueIsNoticed(t *testing.T) {
	for printed, want := range map[string]bool{`{"a":[{"b":1,"c":2}]}`: false, `{"a":[{}]}`: true, `{"a":[{"b":2}]}`: true, `{"a":[]}`: true} {
		if got := lost(t, `{"a":[{"b":1}]}`, printed) != ""; got != want {
			t.Errorf("%s: lost is %t", printed, got)
		}
	}
}
