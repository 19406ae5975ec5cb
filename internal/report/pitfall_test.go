package report

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

func TestAdviceIsShownOnlyForAClaimThatHeld(t *testing.T) {
	run := sampleRun("x")
	run.Cases = append(run.Cases,
		runfile.Case{ID: "z/held", Claim: "Both are refused.", Advice: "Send one of them.", Outcome: runfile.Pass},
		runfile.Case{ID: "z/not-run", Advice: "Never shown.", Outcome: runfile.Skipped})
	for _, page := range []string{render(t, Of(run).Markdown), render(t, Of(run).HTML)} {
		wantInOrder(t, page, "easy to get wrong", "Both are refused", "Send one of them")
		if strings.Contains(page, "Never shown") {
			t.Error("a skipped case gives advice")
		}
	}
}
