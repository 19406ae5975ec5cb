package runner

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

const (
	// orphansCase is reported when a tolerance names no case.
	orphansCase = "tolerances/known-cases"
	// derivedFamily holds the cases that come and go with the document.
	derivedFamily = "derived/"
)

// covers reports whether a tolerance is for this case on this server.
func (r *run) covers(t tolerance.Tolerance, id string) bool {
	return slices.Contains(t.Servers, r.version) && t.Names(id)
}

func (r *run) hasTolerance(id string) bool {
	return slices.ContainsFunc(r.options.Tolerances, func(t tolerance.Tolerance) bool { return r.covers(t, id) })
}

func (r *run) toleranceFor(id, message string) *tolerance.Tolerance {
	for i, t := range r.options.Tolerances {
		if t.Mismatch == message && r.covers(t, id) {
			return &r.options.Tolerances[i]
		}
	}
	return nil
}

// markStale charges each tolerance whose mismatch could have occurred, and did
// not, to the first of its cases. It returns those that name no case at all.
func (r *run) markStale(attempts []*attempt, cases []runfile.Case) (orphans []tolerance.Tolerance) {
	index := map[string]int{}
	for i, a := range attempts {
		index[a.c.ID] = i
	}
	for _, t := range r.options.Tolerances {
		if !slices.Contains(t.Servers, r.version) {
			continue
		}
		named, blame, decided := false, -1, true
		for _, c := range r.all {
			if !t.Names(c.ID) {
				continue
			}
			named = true
			i, selected := index[c.ID]
			switch {
			case !selected || attempts[i].hit(t.Mismatch) || !r.conclusive(attempts[i]):
				decided = false
			case attempts[i].skipped == "" && blame < 0:
				blame = i
			}
		}
		switch {
		case !named && !strings.HasPrefix(t.Case, derivedFamily):
			orphans = append(orphans, t)
		case decided && blame >= 0:
			cases[blame].Stale = append(cases[blame].Stale, t)
		}
	}
	return orphans
}

func (a *attempt) hit(message string) bool {
	return slices.ContainsFunc(a.mismatches, func(m mismatch) bool { return m.message == message })
}

// conclusive reports whether a mismatch that a case did not show is really gone.
func (r *run) conclusive(a *attempt) bool {
	switch {
	case a.errored != "", a.skipped == needsWrites, a.skipped == needsLaunch:
		return false
	case a.c.ID == FramesCase:
		// Which events arrive depends on which other cases run.
		return len(r.selected) == len(r.all) && !r.attached() && r.aborted == ""
	}
	// A case that another mismatch cut short may not have got as far.
	return a.cutShort == "" || r.toleranceFor(a.c.ID, a.cutShort) != nil
}
