package report

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

func TestInputsAreCountedAndTheUntestedListed(t *testing.T) {
	run := sampleRun("x")
	run.Selection = runfile.Selection{}
	pages := func() []string {
		r := Of(run)
		return []string{render(t, verbose(r).Text), render(t, r.Markdown), render(t, r.HTML)}
	}
	for _, page := range pages() {
		if strings.Contains(page, "their effect") {
			t.Error("a run that has no inputs speaks of them")
		}
	}
	operation := route(run.Operations[0])
	run.Inputs = []runfile.Input{
		{Operation: operation, In: "query", Name: "limit", State: runfile.Shown, Cases: []string{"a/b"}},
		{Operation: operation, In: "body", Name: "sdp", State: runfile.Untested, Why: "It needs a vendor"},
		{Operation: operation, In: "body", Name: "novel", State: runfile.Untested},
	}
	for _, page := range pages() {
		wantInOrder(t, page, "1 of 3 shown to have their effect")
		wantInOrder(t, page, "2 untested inputs", "sdp: It needs a vendor", "novel: No case of this run shows it")
	}
	run.Selection.Run = []string{"a"}
	for _, page := range pages() {
		if wantInOrder(t, page, "their effect, in this partial run"); strings.Contains(page, "untested inputs") {
			t.Error("a partial run lists the inputs of cases that were not asked for")
		}
	}
}
