package report

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/receipt"
)

func TestEveryFormatOfAReviewReadsInTheSameOrder(t *testing.T) {
	r := sampleReview("")
	for _, text := range []string{render(t, verbose(Of(r)).Text), render(t, Of(r).Markdown), render(t, Of(r).HTML)} {
		wantInOrder(t, text,
			"Needs your acknowledgement: 1 breaking change, 1 watched source.", "ocsnap apply c0ffee --ack-all", "To acknowledge",
			"v2 from npm", "breaking change", "nly new allows", "gone", "fresh", "001-x.patch", "adds 1", "a pattern moved",
			"Frames are text.", "far away", "the anchor", "ccepted", "andidate", "status 500", "pass → fail", "safe change")
	}
}

func TestAReviewAndApplyCountAlike(t *testing.T) {
	r := sampleReview("")
	// a's id passes to a new operation, and c takes the id of one that is removed.
	r.Receipt.Previous, r.Receipt.RenamedOperations = &receipt.Link{}, []receipt.Rename{{Old: "a", New: "a2"}, {Old: "b", New: "b2"}, {Old: "c", New: "d"}}
	r.Receipt.AddedOperations, r.Receipt.RemovedOperations, r.Receipt.ChangedOperations = []string{"a2", "b2", "fresh"}, []string{"b", "c"}, []string{"a", "d", "e"}
	const counts = "2 added, 1 removed, 1 changed, 3 renamed"
	wantInOrder(t, render(t, Of(r).Markdown), counts, "3 are new and 2 gone", "Ids: `d`", "3 operations with a new id", "a now names another", "`a → a2`", "`fresh`, `a`")
	wantInOrder(t, render(t, Of(snapshot.Change{Status: snapshot.Accepted, Receipt: r.Receipt}).Text), counts)
	wantInOrder(t, render(t, Of(r.Receipt).Text), counts)
}

func TestAWitnessIsOneLineAndSaysWhichWayItGoes(t *testing.T) {
	for _, test := range [][3]string{{"request", "old", "sends"}, {"response", "new", "receives"}, {"both", "old", "sends"}, {"both", "new", "receives"}} {
		r := sampleReview("")
		f := &r.Changes.Findings[0]
		f.Direction, f.AllowedBy, f.Witness = test[0], test[1], []byte("{\n  \"n\": 1\n}")
		wantInOrder(t, render(t, Of(r).Markdown), "Witness: `{\"n\":1}`", "the client "+test[2], "A pin is", "An anchor is")
	}
	if got := mdText("2.x has it"); got != "2.x has it" {
		t.Errorf("needlessly escaped: %s", got)
	}
}

func TestTheTerminalFoldsWhatCanWait(t *testing.T) {
	text := render(t, Of(sampleReview("")).Text)
	wantInOrder(t, text, "+near", "the anchor", "--all shows it whole", "Harmless changes: 1")
	for _, folded := range []string{"far away", "safe change", "\x1b"} {
		if strings.Contains(text, folded) {
			t.Errorf("%q is shown", folded)
		}
	}
	wantInOrder(t, render(t, coloured(Of(sampleReview(""))).Text), "\x1b[32m+near\x1b[0m")
}

func TestARefusedOrUnrunCandidateSaysSo(t *testing.T) {
	r := sampleReview("")
	r.Status, r.Apply, r.CandidateRun, r.Conformance = snapshot.Refused, "", nil, receipt.Conformance{Outcome: receipt.NotRun}
	r.Refusals = []checks.Finding{{Subject: "spec/source-watch.json", Message: "an anchor is lost"}}
	wantInOrder(t, render(t, Of(r).Text), "Refused: apply will not", "Conformance: not-run", "an anchor is lost", "Unchecked: no server has run")
}

func TestANewBehaviourComesFirst(t *testing.T) {
	r := sampleReview("")
	r.Conformance.StandIn = true
	r.Acknowledge = append([]snapshot.Item{{ID: "behaviour:misc/fail:1", Kind: snapshot.NewBehaviour, Summary: "status 500"}}, r.Acknowledge...)
	for _, text := range []string{render(t, Of(r).Text), render(t, Of(r).Markdown), render(t, Of(r).HTML)} {
		wantInOrder(t, text, "1 behaviour change, 1 breaking change", "fail on opencode 2.1.2 as a stand-in (seal: network-namespace)",
			"REASON", "To acknowledge", "status 500", "behaviour:misc/fail:1", "pass → fail", "v2 from npm")
	}
}

func TestAHugeReviewFitsAPullRequest(t *testing.T) {
	r := sampleReview(strings.Repeat("<long>", 2000))
	for i := range 3000 {
		for _, f := range sampleReview("").Changes.Findings {
			f.ID = fmt.Sprint(f.ID, i)
			r.Changes.Findings = append(r.Changes.Findings, f)
		}
		r.Acknowledge = append(r.Acknowledge, r.Acknowledge[0])
	}
	text := render(t, Of(r).Markdown)
	if len(text) > pullRequestLimit {
		t.Errorf("%d bytes, over the limit of %d", len(text), pullRequestLimit)
	}
	wantInOrder(t, text, "ocsnap apply c0ffee", "## Breaking changes", "only new allows", "more did not fit", "## Watched sources", "## Conformance")
	if open, closed := strings.Count(text, "<details>"), strings.Count(text, "</details>"); open != closed {
		t.Errorf("%d folds open and %d close", open, closed)
	}
}

func TestWhatIsNotAskedAboutIsFolded(t *testing.T) {
	r := sampleReview("")
	r.Unasked = []snapshot.Unasked{
		{Item: r.Acknowledge[0], Why: snapshot.OnlyDeclined}, {Item: r.Acknowledge[1], Why: snapshot.Mechanical},
		{Item: snapshot.Item{ID: "row:declined/gone", Kind: snapshot.StaleRow, Summary: "a stale row"}, Why: snapshot.OnlyDeclined},
	}
	r.Acknowledge = nil
	short := render(t, Of(r).Text)
	wantInOrder(t, short, "None that this project relies on.", "only declined operations: 2", "names of chunks changed: 1")
	if strings.Contains(short, "+near") || strings.Contains(short, "nly new allows") {
		t.Errorf("not folded:\n%s", short)
	}
	wantInOrder(t, render(t, verbose(Of(r)).Text), "only declined operations", "nly new allows", "a stale row", "names of chunks", "+near")
}

func TestEveryFormatOfARunNamesAStandIn(t *testing.T) {
	run := sampleRun("")
	run.StandIn = &runfile.StandIn{For: "v9.9.9"}
	r := Of(run)
	for _, write := range []func(io.Writer) error{r.Text, r.Markdown, r.HTML, r.JUnit, r.SARIF, r.Annotations} {
		wantInOrder(t, render(t, write), "is a stand-in for v9.9.9")
	}
}
