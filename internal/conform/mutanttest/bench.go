package mutanttest

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// Bench runs a suite behind a tap.
type Bench struct {
	TB      testing.TB
	Options runner.Options
	Spec    *api.Model
}

// A pass is one run of some cases, in their order and one at a time on each server.
type pass struct {
	cases    []string
	patience time.Duration
	// start returns the edit of a new server.
	start func(*seal.Seal) edit
	// begin is told of a case that starts, and returns what to call when it has ended.
	begin func(t *runner.T, c runner.Case) (end func())
}

func (b Bench) run(ctx context.Context, p pass) (*runfile.Run, error) {
	o := b.Options
	o.Run, o.Patience, o.Parallel = p.cases, p.patience, 1
	o.Front = func(server *launcher.Server) (string, error) {
		return proxytest.Front(b.TB, "", tap(b.Spec, p.start(server.Seal)))(server)
	}
	var turns sync.Map // a seal to its mutex
	o.Cases = func(spec *api.Model, seed uint64) []runner.Case {
		cases := b.Options.Cases(spec, seed)
		rank := map[string]int{}
		for i, id := range p.cases {
			rank[id] = i
		}
		slices.SortStableFunc(cases, func(a, b runner.Case) int { return rank[a.ID] - rank[b.ID] })
		for i, c := range cases {
			cases[i].Run = func(t *runner.T) {
				turn, _ := turns.LoadOrStore(t.Seal(), new(sync.Mutex))
				turn.(*sync.Mutex).Lock()
				t.Cleanup(turn.(*sync.Mutex).Unlock)
				t.Cleanup(p.begin(t, c))
				c.Run(t)
			}
		}
		return cases
	}
	return runner.Run(ctx, o)
}

// news returns the mismatches without a tolerance of the cases that failed.
func news(result *runfile.Run) (all []catch) {
	for _, c := range result.Cases {
		for _, m := range c.Mismatches {
			if c.Outcome == runfile.Fail && m.Tolerance == nil {
				all = append(all, catch{caseID: c.ID, mismatch: m.Message})
			}
		}
	}
	return all
}
