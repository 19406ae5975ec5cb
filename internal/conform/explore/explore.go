// Package explore plays random sequences of operations against a real server, to
// find the faults that nobody wrote a case for.
//
// A sequence is a case file whose calls are all open, so the runner judges it by
// the document and the invariants alone. A failure is a mismatch that no tolerance
// of the server names. It is confirmed on a fresh server, shrunk, and written down.
//
// docs/explore.md is the guide.
package explore

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

const (
	// maxFailures ends a run against a server that is wrong everywhere.
	maxFailures = 100
	maxErrors   = 20

	progressEvery = 30 * time.Second
)

// Options says what to explore, and for how long.
type Options struct {
	// Options has the server, the document, the tolerances and the seed.
	runner.Options
	// No sequence starts after For, or past the number Sequences. Zero is no bound.
	For       time.Duration
	Sequences int
	// Shrink bounds the shrinking of one failure, and how long all of it may go on after For.
	Shrink time.Duration
	// Out is the folder for the case files.
	Out string
}

type explorer struct {
	Options
	ctx      context.Context
	stage    stage
	catalog  *catalog
	baseline tolerance.Baseline
	result   Result
	end      time.Time // zero for none

	// sightings are yet to be looked into.
	sightings []sighting
	byLine    map[string]*Failure
}

// Run explores until a bound is reached or the context ends. An error means that there is no result.
func Run(ctx context.Context, o Options) (*Result, error) {
	series, err := runner.OpenSeries(ctx, o.Options)
	if err != nil {
		return nil, err
	}
	defer series.Close()
	x := &explorer{Options: o, ctx: ctx, stage: &servers{Series: series}, catalog: newCatalog(series.Spec(), series.Has), baseline: series.Baseline()}
	if series.Runtime() != runner.V2 {
		return nil, badinput.Errorf("explore works on opencode 2.x, and the server is %s", series.Seen().Server.Version)
	}
	if x.catalog.find(scene.CreateSession) == nil {
		return nil, badinput.Errorf("explore needs %s, in the document and on the server", scene.CreateSession)
	}
	x.result.Confined = series.Confined()
	x.run()
	series.Close()
	return x.conclude(series.Seen()), nil
}

func (x *explorer) run() {
	if x.byLine = map[string]*Failure{}; x.For > 0 {
		x.end = time.Now().Add(x.For)
	}
	if err := x.explore(); x.ctx.Err() != nil {
		x.result.Aborted = "interrupted"
	} else if err != nil {
		x.result.Aborted = err.Error()
	}
}

func (x *explorer) explore() error {
	told := time.Now()
	for n := 1; (x.Sequences == 0 || n <= x.Sequences) && !x.past(0); n++ {
		q := x.catalog.sequence(x.Seed, n)
		met, err := x.play(q, n)
		if errors.Is(err, errUnconfined) {
			x.result.LeftOut++
			continue
		}
		if err != nil {
			return err
		}
		x.count(met)
		for len(x.sightings) > 0 {
			next := x.sightings[0]
			x.sightings = x.sightings[1:]
			if err := x.investigate(next); err != nil {
				return err
			}
		}
		if time.Since(told) > progressEvery {
			told = time.Now()
			progress.Printf(x.ctx, "sequences: %d, calls: %d, failures: %d", x.result.Sequences, x.result.Calls, len(x.result.Failures))
		}
	}
	return nil
}

func (x *explorer) past(grace time.Duration) bool {
	return !x.end.IsZero() && time.Since(x.end) > grace
}

// An outcome is what one play of a sequence met.
type outcome struct {
	runner.Played
	news  []runfile.Mismatch
	known []*tolerance.Tolerance
}

// play runs a sequence, and notes what is news. It stems from the nth of the seed.
func (x *explorer) play(q sequence, n int) (met outcome, err error) {
	if met.Played, err = x.stage.play(q); err != nil {
		return met, err
	}
	if err := context.Cause(x.ctx); err != nil {
		return outcome{}, err // what was cut off is no finding
	}
	for _, m := range met.Mismatches {
		if known := x.known(m); known != nil {
			met.known = append(met.known, known)
		} else {
			met.news = append(met.news, m)
		}
	}
	if met.Lost != "" && len(met.Mismatches) == 0 {
		met.news = []runfile.Mismatch{{Message: "the server was lost", Detail: met.Lost, Ends: true}}
	}
	for _, m := range met.news {
		if !slices.ContainsFunc(x.sightings, func(s sighting) bool { return s.Message == m.Message }) && x.byLine[m.Message].wantsSighting(n) {
			x.sightings = append(x.sightings, sighting{m, q, n, met.Lost})
		}
	}
	return met, nil
}

// known returns the tolerance that names a mismatch's line, in whichever case.
func (x *explorer) known(m runfile.Mismatch) *tolerance.Tolerance {
	baseline, op := x.baseline, x.catalog.spec.Find(m.Operation)
	for i, t := range baseline.Tolerances {
		line := m.Message
		// The line of a derived case leaves its operation to the case's id.
		if op != nil && strings.HasPrefix(t.Case, "derived/") && t.Names(path.Dir(t.Case)+"/"+op.ID) {
			line = strings.TrimPrefix(line, m.Operation+": ")
		}
		if baseline.Excuses(t, line) {
			return &baseline.Tolerances[i]
		}
	}
	return nil
}

// count books a sequence of the seed. The plays that confirm and shrink are not counted.
func (x *explorer) count(met outcome) {
	r := &x.result
	r.Sequences, r.Calls = r.Sequences+1, r.Calls+met.Calls
	for _, t := range met.known {
		i := slices.IndexFunc(r.Known, func(k Known) bool { return k.Key == t.Key() })
		if i < 0 {
			i, r.Known = len(r.Known), append(r.Known, Known{Key: t.Key()})
		}
		r.Known[i].Sequences++
	}
	for _, m := range met.news {
		if f := x.byLine[m.Message]; f != nil && f.Message == m.Message {
			f.Sequences++
		}
	}
	if met.Error != "" && met.Lost == "" && len(r.Errors) < maxErrors && !slices.Contains(r.Errors, met.Error) {
		r.Errors = append(r.Errors, met.Error)
	}
}
