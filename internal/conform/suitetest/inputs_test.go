package suitetest

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func TestAnInputIsShownOrHasItsReason(t *testing.T) {
	const op = "PUT /a"
	all := []runfile.Input{
		{Operation: op, Name: "bare", State: runfile.Untested},
		{Operation: op, Name: "excused", State: runfile.Untested, Why: "A reason."},
		{Operation: op, Name: "size.rows", State: runfile.Shown},
	}
	reasons := []runner.Untested{{Operation: op, Inputs: []string{"excused", "size", "gone"}}}
	want := []string{
		"no case shows bare of PUT /a; write one, or say in suite/untested.json why none can",
		"suite/untested.json no longer needs size of PUT /a",
		"suite/untested.json no longer needs gone of PUT /a",
	}
	for newest, want := range map[bool][]string{true: want, false: want[:2]} {
		if diff := cmp.Diff(want, inputProblems(all, reasons, newest)); diff != "" {
			t.Error(diff)
		}
	}
}
