package runner

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/invariant"
)

// InvariantsCase is the id of the case that answers for what no one exchange
// shows. Like FramesCase, it is reported whenever it fails, selected or not.
const InvariantsCase = "stream/invariants"

var invariantsCase = Case{
	ID:      InvariantsCase,
	Claim:   "Every id names something that was announced, what starts ends once and in order, and events agree with what is written and read back.",
	Runtime: AnyRuntime, Concern: &Concern{},
	Run: func(*T) {}, // judged from each server's memory, when its cases have ended
}

// IsRunWide reports whether a case answers for the traffic of all the others.
func IsRunWide(id string) bool { return id == FramesCase || id == InvariantsCase }

// remember gives a site a memory. Only one of a server that has had no case yet is told of the live stream.
func (s *site) remember(events *api.Events) *invariant.Memory {
	memory := invariant.New(invariant.Options{
		Spec: s.run.spec, Events: events, V1: s.run.runtime == V1, Fresh: !s.run.attached(),
		Own: func(folder string) bool {
			return s.root != "" && strings.HasPrefix(filepath.Clean(folder), filepath.Join(s.root, locationPrefix))
		},
	})
	s.client.Observer = memory
	return memory
}

// settle notes what the traffic of a site has breached so far.
func (r *run) settle(s *site) {
	if s.memory == nil {
		return
	}
	ctx, cancel := context.WithCancel(r.ctx)
	defer cancel()
	if s.loss(ctx, false) != nil {
		cancel()
	}
	settling := invariant.Settling{Client: *s.client, Case: InvariantsCase, Reads: r.inScope, Patience: r.patience}
	if s.guest != nil {
		settling.Folder = s.guest.folder
	}
	breaches := s.memory.Settle(ctx, settling)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.breaches = append(r.breaches, breaches...)
}

// judgeInvariants returns the attempt that stands for InvariantsCase, with the
// breaches since the last call, or nil if there is nothing to report.
func (r *run) judgeInvariants() *attempt {
	r.mu.Lock()
	breaches := r.breaches
	r.breaches = nil
	r.mu.Unlock()
	found := make([]mismatch, len(breaches))
	for i, b := range breaches {
		from := originAt(b.Operation, b.Record)
		if b.In == traffic.InEvent {
			from.prefix = ""
		}
		found[i] = from.finding(b.Finding)
		found[i].detail = plain.Clip(b.Detail, maxDetail)
	}
	slices.SortStableFunc(found, func(a, b mismatch) int { return cmp.Compare(a.message, b.message) })
	a := r.runWide(&invariantsCase, found)
	if a != nil && len(found) == 0 && r.readOnly() {
		a.skipped = "judges only what cases make; allow that with --allow-writes"
	}
	return a
}

// runWide returns the attempt of a case that is not run, or nil if it has no mismatch and is not selected.
func (r *run) runWide(c *Case, found []mismatch) *attempt {
	t := &T{attempt: &attempt{run: r, c: c}}
	for _, m := range found {
		t.mismatch(m)
	}
	for _, m := range t.mismatches {
		if m.record != nil {
			t.addStep(step{record: m.record})
		}
	}
	if len(found) == 0 && !slices.ContainsFunc(r.selected, func(selected Case) bool { return selected.ID == c.ID }) {
		return nil
	}
	return t.attempt
}
