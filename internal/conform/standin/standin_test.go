package standin

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

func TestNearest(t *testing.T) {
	for release, want := range map[string]string{"2.0.28": "2.1.2", "2.1.4": "2.1.2", "2.2.5": "2.1.2", "2.10.0": "2.2.5"} {
		if got := nearest([]string{"2.1.2", "2.2.5"}, release); got != want {
			t.Errorf("%s: got %s, want %s", release, got, want)
		}
	}
}

func TestOnlyWhatRecursAgainstTheServersOwnDocumentFails(t *testing.T) {
	failing := func(id string, messages ...string) runfile.Case {
		c := runfile.Case{ID: id, Outcome: runfile.Fail}
		for _, message := range messages {
			c.Mismatches = append(c.Mismatches, runfile.Mismatch{Message: message})
		}
		return c
	}
	run := &runfile.Run{StandIn: &runfile.StandIn{For: "v2.1.4"}, Fixed: []tolerance.Tolerance{{}}, Cases: []runfile.Case{
		failing("both", "status 500", "a property is missing"), failing("gap", "no such route"), failing("unsure", "late"),
		{ID: "stale", Outcome: runfile.Fail, Stale: []tolerance.Tolerance{{}}},
		{ID: "unsent", Outcome: runfile.Error, Reason: "our request breaks the document"},
	}}
	setGapAside(run, &runfile.Run{Cases: []runfile.Case{failing("both", "status 500"), {ID: "unsure", Outcome: runfile.Error}}})

	gap := []tolerance.Key{{Case: "both", Mismatch: "a property is missing"}, {Case: "gap", Mismatch: "no such route"},
		{Case: "unsent", Mismatch: "our request breaks the document"}}
	if diff := cmp.Diff(gap, run.StandIn.Gap) + cmp.Diff(failing("both", "status 500"), run.Cases[0]); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if want := (runfile.Summary{Fail: 1, Error: 1, Skipped: 3}); run.Summary != want || run.Fixed != nil || run.Cases[3].Stale != nil {
		t.Errorf("%+v", run)
	}
}

func TestWhatAUsersCaseReliesOnIsNoGap(t *testing.T) {
	gone := runfile.Mismatch{Message: "the document has no GET /a", Rule: runner.RuleRelied}
	run := &runfile.Run{StandIn: &runfile.StandIn{}, Cases: []runfile.Case{{ID: "mine", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{gone}}}}
	setGapAside(run, &runfile.Run{Cases: []runfile.Case{{ID: "mine", Outcome: runfile.Pass}}})
	if run.Cases[0].Outcome != runfile.Fail || run.StandIn.Gap != nil {
		t.Errorf("%+v", run)
	}
}
