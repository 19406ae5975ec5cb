// Package draft brings a set of tolerances into line with a saved run.
package draft

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// Refresh returns how a run compared with its baseline. The new differences have
// no reasons yet. Those of cases that were errors are left out, since no
// tolerance excuses an error.
func Refresh(run *runfile.Run) tolerance.Refresh {
	r := tolerance.Refresh{Version: run.Server.Version, Runtime: run.Server.Runtime, Fixed: run.Fixed}
	if run.StandIn == nil { // else the gap may be what ended the case
		r.Fixed = slices.Concat(r.Fixed, run.Unreached)
	}
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			switch {
			case m.Tolerance != nil && run.Baseline != "":
				carried := *m.Tolerance
				carried.Mismatch = m.Message
				r.Carried = append(r.Carried, carried)
			case m.Tolerance == nil && c.Outcome == runfile.Fail && !m.Withheld:
				r.New = append(r.New, tolerance.Tolerance{Case: c.ID, Mismatch: m.Message})
			}
		}
	}
	return r
}

// Add records a run's server, with a draft for each mismatch that failed it. A
// run that decided nothing records nothing.
func Add(s *tolerance.Set, run *runfile.Run) (change tolerance.Change) {
	if r := Refresh(run); len(r.New) > 0 || run.Verdict() != runfile.Error && len(r.Carried)+len(s.Tolerances) > 0 {
		change = s.Record(r)
	}
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			if m.Withheld && m.Tolerance == nil && c.Outcome == runfile.Fail {
				change.Withheld = append(change.Withheld, tolerance.Tolerance{Case: c.ID, Mismatch: m.Message, Servers: []string{run.Server.Version}})
			}
		}
	}
	return change
}

// Prune takes a run's server version off the tolerances that it did not need.
func Prune(s *tolerance.Set, run *runfile.Run) tolerance.Change {
	gone := slices.Clone(run.Fixed)
	for _, c := range run.Cases {
		gone = append(gone, c.Stale...)
	}
	return tolerance.Change{Pruned: s.Prune(run.Server.Version, gone)}
}
