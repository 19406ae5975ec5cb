package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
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

// subscribe opens the live stream unless that has been tried, and reports
// whether this call did. It waits for the greeting, after which no event is missed.
func (s *site) subscribe(ctx context.Context) (fresh bool) {
	s.subscribing.Do(func() {
		fresh = true
		from := originAt(s.run.liveOperation(), nil)
		op, client := s.run.spec.Find(from.operation), *s.client
		if op == nil {
			s.liveProblems = []mismatch{from.mismatch(traffic.RuleUndeclared, traffic.InRoute, "not in the document", "")}
			return
		}
		if !s.byCase {
			s.memory = s.remember(s.run.checker.EventTypes(op))
			client.Observer = s.memory.Live()
		}
		ctx, cancel := context.WithTimeoutCause(ctx, s.run.patience, fmt.Errorf("waited %s", s.run.patience))
		defer cancel()
		stream, res, err := client.Subscribe(ctx, &traffic.Request{Operation: op, Case: FramesCase})
		if err != nil {
			s.liveProblems = []mismatch{from.mismatch(ruleAbsent, traffic.InContent, "the live stream did not open", err.Error())}
			return
		}
		if from.record = res.Record; stream == nil {
			s.liveProblems = unexpected(from, res, "an event stream")
			return
		}
		for _, f := range res.Findings {
			s.liveProblems = append(s.liveProblems, from.finding(f))
		}
		s.atClose(stream.Close)
		stream.Resume()
		s.live = stream
		_, _ = stream.At(ctx, 0) // a case that awaits events will say so if none come
	})
	return fresh
}

// judgeLive notes a shared server's live stream that did not open well, or did not last, and settles it.
func (r *run) judgeLive(s *site) {
	r.settle(s)
	problems := s.liveProblems
	if s.live != nil {
		from := originAt(r.liveOperation(), s.live.Record())
		if end := s.live.End(); end != nil {
			problems = append(problems, from.mismatch(ruleAbsent, traffic.InEvent, "the live stream ended by itself", end.Error()))
		} else if s.live.Len() == 0 {
			problems = append(problems, from.mismatch(ruleAbsent, traffic.InEvent, "the live stream sent no event", ""))
		}
	}
	if len(problems) == 0 || r.spec.Find(r.liveOperation()) == nil {
		return
	}
	if err := s.loss(r.ctx, context.Cause(r.ctx) == nil); err != nil {
		r.abort(err)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.liveProblems = append(r.liveProblems, problems...)
}

// judgeFrames returns the attempt that stands for FramesCase, or nil if there is nothing to report.
func (r *run) judgeFrames(events []recorded.Event) *attempt {
	var found []mismatch
	for f, record := range r.checker.FrameFindings() {
		from := originAt(f.Operation, record)
		if f.In == traffic.InEvent {
			from.prefix = "" // an event reads the same on every stream
		}
		m := from.finding(f)
		if lenders := r.borrowedFrom(); f.Rule == traffic.RuleSchema && lenders != nil {
			m.detail = "by the event schemas of " + strings.Join(lenders, " and ")
		}
		found = append(found, m)
	}
	slices.SortFunc(found, func(a, b mismatch) int {
		return cmp.Or(cmp.Compare(a.message, b.message), cmp.Compare(a.operation, b.operation))
	})
	a := r.runWide(&framesCase, append(found, r.liveProblems...))
	if a != nil && len(a.mismatches) == 0 && !slices.ContainsFunc(events, func(e recorded.Event) bool { return e.Validated+e.Borrowed > 0 }) {
		a.skipped = fmt.Sprintf("the document has no payload schema for %s, so events are unchecked", r.liveOperation())
	}
	return a
}
