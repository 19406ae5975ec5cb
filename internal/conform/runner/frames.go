package runner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

// FramesCase is the id of the case that answers for the frames of every event
// stream in a run. It is reported whenever it fails, selected or not.
const FramesCase = "stream/frames"

var framesCase = Case{
	ID:      FramesCase,
	Claim:   "The live stream stays open, and every event of the run keeps the schema of its type, once and in order.",
	Runtime: AnyRuntime, ReadOnly: true,
	Run: func(*T) {}, // judged from the ledger, when all other cases have ended
}

// judgeLive notes a shared server's live stream that did not last.
func (r *run) judgeLive(s *site) {
	problem := s.liveProblem
	switch {
	case r.spec.Find(r.liveOperation()) == nil:
		return
	case problem != nil:
	case s.live.End() != nil:
		problem = &mismatch{r.liveOperation() + ": the live stream ended by itself", s.live.End().Error(), s.live.Record()}
	case s.live.Len() == 0:
		problem = &mismatch{r.liveOperation() + ": the live stream sent no event", "", s.live.Record()}
	default:
		return
	}
	if err := s.loss(r.ctx, context.Cause(r.ctx) == nil); err != nil {
		r.abort(err)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.liveProblems = append(r.liveProblems, *problem)
}

// judgeFrames returns the attempt that stands for FramesCase, or nil if there is nothing to report.
func (r *run) judgeFrames(events []runfile.Event) *attempt {
	t := &T{attempt: &attempt{run: r, c: &framesCase}}
	found := r.ledger.FrameMismatches()
	for _, message := range slices.Sorted(maps.Keys(found)) {
		t.mismatch(mismatch{message: message, record: found[message]})
	}
	for _, problem := range r.liveProblems {
		t.mismatch(problem)
	}
	for _, m := range t.mismatches {
		if m.record != nil {
			t.addStep(step{record: m.record})
		}
	}
	if len(t.mismatches) > 0 {
		return t.attempt
	}
	if !slices.ContainsFunc(r.selected, func(c Case) bool { return c.ID == FramesCase }) {
		return nil
	}
	if !slices.ContainsFunc(events, func(e runfile.Event) bool { return e.Validated > 0 }) {
		t.skipped = fmt.Sprintf("the document has no payload schema for %s, so events are unchecked", r.liveOperation())
	}
	return t.attempt
}
