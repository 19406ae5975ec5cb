package gate

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/receipt"
)

func TestOnlyAWholeRunOnTheCandidatesServerPasses(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, project.Shown("")), os.DirFS("../../spec")); err != nil {
		t.Fatal(err)
	}
	accepted, err := snapshot.Project{Dir: project.Dir(dir)}.Accepted(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	passed := runfile.Case{ID: "a", Outcome: runfile.Pass}
	broken := runfile.Case{ID: "b", Outcome: runfile.Error}
	failed := runfile.Case{ID: "c", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{Message: "status 500"}}}
	verdict := func(run runfile.Run, foreign bool, cases ...runfile.Case) *snapshot.Verdict {
		run.Cases, run.Server = cases, runfile.Server{Version: "2.1.2", Runtime: "2.x"}
		run.Summary = run.Count()
		v, err := verdictOf(Result{Verdict: checks.NewVerdict("", conformanceStage(&run, nil)), Run: &run, foreign: foreign}, accepted)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	some := runfile.Run{Selection: runfile.Selection{Run: []string{"a"}}}
	wholePass, wholeFail := verdict(runfile.Run{}, false, passed), verdict(runfile.Run{}, false, failed)
	for name, tt := range map[string]struct {
		got     *snapshot.Verdict
		outcome string
		news    int
		// The verdict replaces a whole one that passed, or that failed.
		whole, overPass, overFail bool
	}{
		"whole":           {wholePass, receipt.Pass, 0, true, true, true},
		"failing":         {wholeFail, receipt.Fail, 1, true, true, true},
		"--run":           {verdict(some, false, passed), receipt.NotRun, 0, false, false, false},
		"--run, failing":  {verdict(some, false, failed), receipt.Fail, 1, false, true, false},
		"--skip":          {verdict(runfile.Run{Selection: runfile.Selection{Skip: []string{"c"}}}, false, passed), receipt.NotRun, 0, false, false, false},
		"error":           {verdict(runfile.Run{}, false, passed, broken), receipt.NotRun, 0, false, false, false},
		"error, failing":  {verdict(runfile.Run{}, false, failed, broken), receipt.Fail, 1, false, true, false},
		"aborted":         {verdict(runfile.Run{Aborted: "died"}, false, failed), receipt.NotRun, 0, false, false, false},
		"another server":  {verdict(runfile.Run{}, true, passed), receipt.NotRun, 0, false, false, false},
		"another failing": {verdict(runfile.Run{}, true, failed), receipt.NotRun, 0, false, false, false},
	} {
		v := tt.got
		if v.Conformance.Outcome != tt.outcome || len(v.New) != tt.news || v.Whole() != tt.whole ||
			supersedes(v, wholePass) != tt.overPass || supersedes(v, wholeFail) != tt.overFail {
			t.Errorf("%s: %+v, superseding %t and %t", name, v, supersedes(v, wholePass), supersedes(v, wholeFail))
		}
	}
}
