package standin

import (
	"context"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// Run is runner.Run on the chosen server. Where that stands in, the cases that
// go wrong run again against its own document, and what then does not recur is the gap.
func (c Choice) Run(ctx context.Context, o runner.Options) (*runfile.Run, error) {
	o.Server = c.Server
	run, err := runner.Run(ctx, o)
	if err != nil || !c.standsIn(run.Server.Version) {
		return run, err
	}
	run.StandIn = &runfile.StandIn{For: c.snapshot.Revision()}
	if run.Aborted != "" {
		return run, nil
	}
	own := &runfile.Run{}
	if suspects := suspects(run); len(suspects) > 0 {
		progress.Printf(ctx, "running the cases that went wrong against the document of opencode %s", run.Server.Version)
		if own, err = runner.Run(ctx, alone(o, suspects)); err != nil {
			return nil, err
		}
	}
	setGapAside(run, own)
	return run, nil
}

// standsIn is false for the user's own build of the snapshot's revision.
func (c Choice) standsIn(version string) bool {
	release := c.snapshot.Receipt.Version
	return c.Lacking && version != release && (release != "" || upstream.IsVersion(c.Server))
}

func isNew(m runfile.Mismatch) bool { return m.Tolerance == nil }

func suspects(run *runfile.Run) map[string]bool {
	ids := map[string]bool{}
	for _, c := range run.Cases {
		if c.Outcome == runfile.Error || c.Outcome == runfile.Fail && slices.ContainsFunc(c.Mismatches, isNew) {
			ids[c.ID] = true
		}
	}
	return ids
}

// alone runs some cases against the served document. Patterns would not do,
// since that document may give no such case.
func alone(o runner.Options, ids map[string]bool) runner.Options {
	return runner.Options{
		Server: o.Server, Slow: o.Slow, Seed: o.Seed, Parallel: o.Parallel, Patience: o.Patience, Front: o.Front,
		Cases: func(spec *api.Model, seed uint64) []runner.Case {
			return slices.DeleteFunc(o.Cases(spec, seed), func(c runner.Case) bool { return !ids[c.ID] })
		},
	}
}

// setGapAside leaves in a run the new mismatches that the server shows against
// its own document too. A tolerance that another's document did not call on says
// nothing of the server, so none is stale or fixed.
func setGapAside(run, own *runfile.Run) {
	run.Fixed, run.Aborted = nil, own.Aborted
	again := map[string]runfile.Case{}
	for _, c := range own.Cases {
		again[c.ID] = c
	}
	for i := range run.Cases {
		c := &run.Cases[i]
		// An invariant is the server's own, and shows only in the company of the other cases.
		if c.ID == runner.InvariantsCase && slices.ContainsFunc(c.Mismatches, isNew) {
			c.Stale = nil
			continue
		}
		if c.Outcome != runfile.Fail && c.Outcome != runfile.Error || own.Aborted != "" {
			continue
		}
		if second := again[c.ID]; second.Outcome == runfile.Error {
			c.Outcome, c.Reason = runfile.Error, "against the server's own document: "+second.Reason
			continue
		}
		if c.Outcome == runfile.Error { // such as a request that only the server's own document allows
			run.StandIn.Gap = append(run.StandIn.Gap, tolerance.Key{Case: c.ID, Mismatch: c.Reason})
		}
		c.Outcome, c.Reason, c.Stale = runfile.Fail, "", nil
		c.Mismatches = slices.DeleteFunc(c.Mismatches, func(m runfile.Mismatch) bool {
			gap := isNew(m) && m.Rule != runner.RuleRelied &&
				!slices.ContainsFunc(again[c.ID].Mismatches, func(n runfile.Mismatch) bool { return n.Message == m.Message })
			if gap {
				run.StandIn.Gap = append(run.StandIn.Gap, tolerance.Key{Case: c.ID, Mismatch: m.Message})
			}
			return gap
		})
		if !slices.ContainsFunc(c.Mismatches, isNew) {
			c.Outcome, c.Transcript = runfile.Skipped, nil
			c.Reason = fmt.Sprintf("it differs only because opencode %s stands in for %s", run.Server.Version, run.StandIn.For)
		}
	}
	run.Summary = run.Count()
}
