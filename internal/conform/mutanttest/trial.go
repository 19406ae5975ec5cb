package mutanttest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// shortPatience is tried first, since a lost event costs all of it.
const shortPatience = 6 * time.Second

// Fate is what became of a mutant. Only the first counts as caught.
type Fate string

// The fates.
const (
	Caught Fate = "caught"
	// Derailed made a run red only by an error or a stale tolerance, which blame no server.
	Derailed Fate = "errors only"
	Survived Fate = "survived"
	// Untouched changes none of the suite's traffic.
	Untouched Fate = "never triggered"
)

type catch struct {
	caseID, mismatch string
	// late is set if the case took so long that it may have failed for want of patience.
	late bool
}

func (c *catch) Error() string { return c.caseID + ": " + c.mismatch }

// Try runs the cases that a mutant touches until one fails, and says what happened.
// With hurry it leaves out the last of several batches, and so may miss a catch.
func (b Bench) Try(r *Recording, m Mutant, hurry bool) (fate Fate, how string, err error) {
	fate, batches := Untouched, r.batches(m)
	if hurry && len(batches) > 2 {
		batches = batches[:2]
	}
	for _, cases := range batches {
		t, err := b.trial(r, m, cases, shortPatience)
		if err == nil && t.found != nil && t.found.late {
			// The honest server must be quick enough, here and now, or the wait was too short.
			var control *catch
			if control, _, err = b.firstCatch(r, []string{t.found.caseID}, shortPatience, honest); control != nil || !t.triggered {
				t, err = b.trial(r, m, cases, b.Options.Patience)
			}
		}
		switch {
		case err != nil:
			return "", "", err
		case t.found != nil && t.triggered:
			return Caught, t.found.Error(), nil
		case t.found != nil:
			fate, how = Derailed, "before the fault: "+t.found.Error()
		case t.result.Verdict() != runfile.Pass:
			fate, how = Derailed, derailment(t.result)
		case t.triggered && fate != Derailed:
			fate, how = Survived, fmt.Sprintf("%d cases, such as %s", len(cases), cases[len(cases)-1])
		}
	}
	return fate, how, nil
}

// A trial is one run against a mutant. It has a result unless a catch ended it.
type trial struct {
	triggered bool
	found     *catch
	result    *runfile.Run
}

func (b Bench) trial(r *Recording, m Mutant, cases []string, patience time.Duration) (trial, error) {
	var triggered atomic.Bool
	found, result, err := b.firstCatch(r, cases, patience, func(*seal.Seal) edit {
		change := m.start()
		return func(sent message) []message {
			edited := change(sent)
			if changes(sent, edited) {
				triggered.Store(true)
			}
			return edited
		}
	})
	return trial{triggered.Load(), found, result}, err
}

func honest(*seal.Seal) edit {
	return func(m message) []message { return []message{m} }
}

// firstCatch ends a run at its first failure. Otherwise it has the run judged, with the checks that span its cases.
func (b Bench) firstCatch(r *Recording, cases []string, patience time.Duration, start func(*seal.Seal) edit) (*catch, *runfile.Run, error) {
	ctx, stop := context.WithCancel(b.TB.Context())
	defer stop()
	var first atomic.Pointer[catch]
	result, err := b.run(ctx, pass{cases: cases, patience: patience, start: start, begin: func(t *runner.T, c runner.Case) func() {
		started := time.Now()
		return func() {
			if mismatch := t.Failure(); mismatch != "" && ctx.Err() == nil {
				first.CompareAndSwap(nil, &catch{c.ID, mismatch, time.Since(started) >= shortPatience})
				stop()
			}
		}
	}})
	if found := first.Load(); found != nil {
		return found, nil, nil
	}
	if err != nil {
		return nil, nil, err
	}
	for _, found := range news(result) {
		if !strings.Contains(r.Red[found.caseID], found.mismatch) {
			return &found, result, nil
		}
	}
	return nil, result, nil
}

func derailment(result *runfile.Run) string {
	i := slices.IndexFunc(result.Cases, func(c runfile.Case) bool { return c.Outcome == runfile.Error || c.Outcome == runfile.Fail })
	if i < 0 {
		return result.Aborted
	}
	return fmt.Sprintf("%s: %s %s", result.Cases[i].ID, result.Cases[i].Outcome, result.Cases[i].Reason)
}
