package gate

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func TestConformanceStage(t *testing.T) {
	passed := runfile.Case{ID: "a", Outcome: runfile.Pass}
	broken := runfile.Case{ID: "b", Outcome: runfile.Error, Reason: "no terminal"}
	failed := runfile.Case{ID: "c", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{
		{Message: "excused", Tolerance: &tolerance.Tolerance{}}, {Message: "status 500"},
	}}
	stale := runfile.Case{ID: "d", Outcome: runfile.Fail, Stale: []tolerance.Tolerance{{Mismatch: "status 404"}}}
	for _, tt := range []struct {
		run  runfile.Run
		want checks.Outcome
		says string
	}{
		{runfile.Run{Cases: []runfile.Case{passed}}, checks.Pass, "1 passed"},
		{runfile.Run{Cases: []runfile.Case{passed, broken}}, checks.Error, "b: no terminal"},
		{runfile.Run{Cases: []runfile.Case{broken, failed}}, checks.Fail, "c: status 500"},
		{runfile.Run{Cases: []runfile.Case{stale}}, checks.Fail, `"status 404" is no longer needed`},
		{runfile.Run{Cases: []runfile.Case{passed}, Aborted: "the server died"}, checks.Error, "the server died"},
		{runfile.Run{Cases: []runfile.Case{{ID: "e", Outcome: runfile.Skipped}}}, checks.Error, "nothing was checked"},
	} {
		tt.run.Summary = tt.run.Count()
		stage := conformanceStage(&tt.run, nil)
		if text := fmt.Sprint(stage.Summary, stage.Findings, stage.Error); stage.Outcome != tt.want || !strings.Contains(text, tt.says) {
			t.Errorf("got %s: %s; want %s: %s", stage.Outcome, text, tt.want, tt.says)
		}
	}
}

func TestAFindingOutweighsAStageThatCouldNotDecide(t *testing.T) {
	undecided := conformanceStage(nil, errors.New("no server"))
	failed := checks.NewStage("receipt", "", []checks.Finding{{}}, nil)
	passed := checks.NewStage("reproduce", "", nil, nil)
	if got := checks.NewVerdict("", passed, undecided).Outcome; got != checks.Error {
		t.Errorf("without a finding: %s", got)
	}
	if got := checks.NewVerdict("", failed, undecided).Outcome; got != checks.Fail {
		t.Errorf("with one: %s", got)
	}
}
