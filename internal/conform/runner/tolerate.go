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

func (r *run) hasTolerance(id string) bool {
	return slices.ContainsFunc(r.baseline.Tolerances, func(t tolerance.Tolerance) bool { return t.Names(id) })
}

func (r *run) toleranceFor(id, message string) *tolerance.Tolerance {
	return r.baseline.For(id, message)
}

// markStale settles each tolerance whose mismatch could have occurred, and did
// not: one that binds is charged to the first of its cases, and any other is
// fixed. It returns those that bind and name no case at all.
func (r *run) markStale(attempts []*attempt, cases []runfile.Case) (orphans []tolerance.Tolerance) {
	index := map[string]int{}
	for i, a := range attempts {
		index[a.c.ID] = i
	}
	for _, t := range r.baseline.Tolerances {
		named, blame, decided, cut := false, -1, true, false
		for _, c := range r.all {
			if !t.Names(c.ID) {
				continue
			}
			named = true
			i, selected := index[c.ID]
			switch {
			case !selected || attempts[i].needed(t) || !r.conclusive(attempts[i]):
				decided = false
			case attempts[i].cutByNews():
				cut = true
			case attempts[i].skipped == "" && blame < 0:
				blame = i
			}
		}
		switch gone := decided && blame >= 0; {
		case cut:
			if decided {
				r.unreached = append(r.unreached, t)
			}
		case !r.baseline.Binds(t):
			if gone {
				r.fixed = append(r.fixed, t)
			}
		case !named && !strings.HasPrefix(t.Case, derivedFamily):
			orphans = append(orphans, t)
		case gone:
			cases[blame].Stale = append(cases[blame].Stale, t)
		}
	}
	return orphans
}

// noteBaseline has a judged run say what its tolerances were.
func (r *run) noteBaseline(result *runfile.Run) {
	if r.baseline.Carried() {
		result.Baseline = r.baseline.Release
	}
	result.Fixed, result.Retired, result.Supplied = r.fixed, r.options.Tolerances.Retired, r.options.Tolerances.Supplied
	result.Unreached = r.unreached
	origin := r.options.Tolerances.Origin
	result.Selection.Tolerances = origin.Name
	for i, c := range result.Cases {
		for _, t := range c.Stale {
			result.Cases[i].StaleLines = append(result.Cases[i].StaleLines, origin.Line(t))
		}
	}
}

func (a *attempt) hit(message string) bool {
	return slices.ContainsFunc(a.mismatches, func(m mismatch) bool { return m.message == message })
}

func (a *attempt) needed(t tolerance.Tolerance) bool {
	return slices.ContainsFunc(a.mismatches, func(m mismatch) bool { return a.run.baseline.Excuses(t, m.message) })
}

// conclusive reports whether a mismatch that a case did not show is really gone.
func (r *run) conclusive(a *attempt) bool {
	switch {
	case a.errored != "", a.skipped != "" && r.attached():
		return false
	case IsRunWide(a.c.ID):
		// Which events arrive depends on which other cases run.
		return len(r.selected) == len(r.all) && !r.attached() && r.aborted == ""
	}
	return true
}

// cutByNews reports whether a mismatch without a tolerance ended the case, which
// may so not have got as far as another.
func (a *attempt) cutByNews() bool {
	return a.cutShort != "" && a.run.toleranceFor(a.c.ID, a.cutShort) == nil
}
