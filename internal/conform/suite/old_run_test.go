package suite_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/report"
)

func TestRunOfTheFirstReleaseShowsNoDeadLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run.json")
	if err := os.WriteFile(path, []byte(`{"format":"ocsnap/run","formatVersion":1,"server":{"version":"2.2.5","runtime":"2.x"},"document":{"name":"served"},"cases":[
		{"id":"auth/declared","outcome":"tolerated","mismatches":[{"message":"GET /api/info: wants a credential, the document declares no security"}]},
		{"id":"plugin/tool/custom-file","outcome":"tolerated","mismatches":[{"message":"the built-in read runs, and nothing reports the file",
			"exchange":{"request":{"url":"http://h/a?d=/tmp/ocsnap-seal-1/location-2"},"curl":"curl dead"}}]}],
		"operations":[{"examples":[{"request":{"url":"http://h/api/info"},"curl":"curl alive"},
			{"request":{"url":"http://h/a?d=/tmp/ocsnap-seal-1/location-2"},"curl":"curl dead"}]}]}`), 0o644); err != nil {
		t.Fatal(err)
	}
	run, err := runfile.Read(path)
	if err == nil {
		err = suite.AddCommands(run)
	}
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	if err := report.Of(run).HTML(&b); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]bool{
		"ocsnap conform --server 2.2.5 --spec served --run auth/declared --tolerances none": true,
		"ocsnap serve --server 2.2.5": true, "curl alive": true, "curl dead": false, "--run plugin/tool/custom-file": false,
	} {
		if strings.Contains(b.String(), line) != want {
			t.Errorf("the page should show %q: %v", line, want)
		}
	}
}
