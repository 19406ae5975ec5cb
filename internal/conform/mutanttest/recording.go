package mutanttest

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

const (
	// keptOfAType bounds the events that are kept of a flood.
	keptOfAType = 200
	// launchCost is what a server costs a case that does not use the first one.
	launchCost = 1500 * time.Millisecond
)

// Recording is the traffic of an honest run.
type Recording struct {
	// Cases are in the order in which they ran.
	Cases []*recordedCase
	// Red has the cases that failed or were errors, with why. They catch no mutant.
	Red map[string]string
}

type recordedCase struct {
	ID string
	// Server is the same for the cases that share one.
	Server   string
	Cost     time.Duration
	Messages []message
	// Shows has the operations of which the case claims to show an input. It only orders the search.
	Shows []string

	// targets are the places of the ids in its messages, and ids those that it was answered with, by kind.
	targets map[string]bool
	ids     map[string][]string
}

// Record runs the suite behind an honest tap. With a path it starts from the recording
// there, runs only the cases that it lacks or that were red, and saves it.
func (b Bench) Record(path string) (*Recording, error) {
	r := &Recording{}
	if err := r.load(path); err != nil {
		return nil, err
	}
	cases, err := runner.List(b.TB.Context(), b.Options)
	if err != nil {
		return nil, err
	}
	lacking := map[string]bool{}
	for _, c := range cases {
		lacking[c.ID] = true
	}
	r.Cases = slices.DeleteFunc(r.Cases, func(c *recordedCase) bool { return !lacking[c.ID] || r.Red[c.ID] != "" })
	for _, c := range r.Cases {
		delete(lacking, c.ID)
	}
	if r.Red = map[string]string{}; len(lacking) == 0 {
		return r, nil
	}
	var ids []string
	for _, c := range b.Options.Cases(b.Spec, b.Options.Seed) {
		if lacking[c.ID] {
			ids = append(ids, c.ID)
			delete(lacking, c.ID)
		}
	}
	// What is left are the runner's own cases, which judge the whole run.
	if err := b.record(r, slices.AppendSeq(ids, maps.Keys(lacking))); err != nil {
		return nil, err
	}
	return r, r.save(path)
}

func (b Bench) record(r *Recording, ids []string) error {
	var mu sync.Mutex
	running := map[*seal.Seal]*recordedCase{}
	result, err := b.run(b.TB.Context(), pass{
		cases: ids,
		start: func(s *seal.Seal) edit {
			type counted struct {
				c      *recordedCase
				source string
			}
			counts := map[counted]int{}
			return func(m message) []message {
				mu.Lock()
				defer mu.Unlock()
				// An event that comes between two cases goes with the first.
				if c := running[s]; c != nil && (m.Side != event || counts[counted{c, m.Source}] < keptOfAType) {
					counts[counted{c, m.Source}]++
					kept := m
					kept.Header = m.Header.Clone()
					kept.Header.Del("Authorization")
					c.Messages = append(c.Messages, kept)
				}
				return []message{m}
			}
		},
		begin: func(t *runner.T, c runner.Case) func() {
			recorded, started := &recordedCase{ID: c.ID}, time.Now()
			switch {
			case c.Server != runner.SharedServer:
				recorded.Server, recorded.Cost = "own "+c.ID, launchCost
			case c.Profile != nil:
				recorded.Server, recorded.Cost = "profile "+c.Profile.Name, launchCost
			}
			mu.Lock()
			defer mu.Unlock()
			running[t.Seal()], r.Cases = recorded, append(r.Cases, recorded)
			return func() { recorded.Cost += time.Since(started) }
		},
	})
	if err != nil {
		return err
	}
	mu.Lock()
	defer mu.Unlock()
	clear(running)
	r.note(result)
	return nil
}

func (r *Recording) note(result *runfile.Run) {
	byID := map[string]*recordedCase{}
	for _, c := range r.Cases {
		byID[c.ID] = c
	}
	for _, c := range result.Cases {
		if byID[c.ID] == nil {
			r.Cases = append(r.Cases, &recordedCase{ID: c.ID})
		}
		if c.Outcome == runfile.Fail || c.Outcome == runfile.Error {
			r.Red[c.ID] = fmt.Sprintf("%s %s (%d stale)", c.Outcome, c.Reason, len(c.Stale))
		}
	}
	for _, found := range news(result) {
		r.Red[found.caseID] += "\n" + found.mismatch
	}
	for _, input := range result.Inputs {
		for _, id := range input.Cases {
			if c := byID[id]; c != nil {
				c.Shows = append(c.Shows, input.Operation+" "+input.Name)
			}
		}
	}
}

func (r *Recording) load(path string) error {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(gob.NewDecoder(f).Decode(r), f.Close())
}

func (r *Recording) save(path string) error {
	if path == "" {
		return nil
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(gob.NewEncoder(f).Encode(r), f.Close())
}
