package runner

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// maxJournal bounds the steps that a scenario or script is made from. On a shared
// server they include other cases' events.
const maxJournal = 10_000

// pollPause is how long a script waits where the case polled.
const pollPause = 2 * time.Second

// A journal is all that a case did. Unlike a transcript it drops nothing, and is not saved as it is.
type journal struct {
	steps []scenario.Step
	// noted is, for each stream, the position up to which its events are steps.
	noted map[*traffic.Stream]int
	// opening is how the live stream began, if the case waited on it.
	opening []scenario.Step

	// These are set when the case ends, while its server is still there.
	root, url, password, modelURL string
	asked                         []mockmodel.Request
}

func (t *T) note(step scenario.Step) {
	t.mu.Lock()
	defer t.mu.Unlock()
	j := &t.journal
	if last := len(j.steps) - 1; step.Kind == scenario.ReadDocument && last >= 0 && j.steps[last].Kind == step.Kind {
		return // a case may read it in a loop
	}
	if step.At, step.Path = time.Now(), filepath.ToSlash(step.Path); len(j.steps) == maxJournal {
		step = scenario.Step{Kind: scenario.Cut}
	}
	if len(j.steps) <= maxJournal {
		j.steps = append(j.steps, step)
	}
}

func (t *T) noteUse(kind scenario.Kind) { t.note(scenario.Step{Kind: kind}) }

func (t *T) journalled() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return len(t.journal.steps)
}

// supersede takes back the requests of a poll's round that was in vain.
func (t *T) supersede(from int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i := from; i < len(t.journal.steps); i++ {
		if step := &t.journal.steps[i]; step.Kind == scenario.Exchange {
			step.Kind = scenario.Repeated
		}
	}
}

// noteEvents notes the event that the case took, and those before it.
func (s *Stream) noteEvents(taken int) {
	t := s.t
	t.mu.Lock()
	j := &t.journal
	if j.noted == nil {
		j.noted = map[*traffic.Stream]int{}
	}
	if s.shared && j.opening == nil {
		j.opening = s.opening(taken)
	}
	from := max(j.noted[s.source], s.start)
	j.noted[s.source] = max(from, taken+1)
	t.mu.Unlock()
	for position := from; position <= taken; position++ {
		e, err := s.source.At(t.Context(), position)
		if err != nil {
			t.noteUse(scenario.Cut)
			return
		}
		t.note(scenario.Step{Kind: scenario.Event, Event: e, Record: s.source.Record(), Stream: s.operation, Awaited: position == taken})
	}
	if taken >= from {
		return
	}
	e, _ := s.source.At(t.Context(), taken)
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(j.steps, func(step scenario.Step) bool { return step.Kind == scenario.Event && step.Event == e }); i >= 0 {
		j.steps[i].Awaited = true
	}
}

// opening returns the request of the live stream and its greeting, without which
// a client of a replay would not begin. They may be older than the case.
func (s *Stream) opening(taken int) []scenario.Step {
	steps := []scenario.Step{{Kind: scenario.Exchange, Record: s.source.Record()}}
	if greeting, err := s.source.At(context.Background(), 0); err == nil && taken > 0 {
		steps = append(steps, scenario.Step{Kind: scenario.Event, Event: greeting, Stream: s.operation, Awaited: true})
	}
	return steps
}

func (s *Stream) noteRead() {
	s.t.note(scenario.Step{Kind: scenario.ReadEvents, Record: s.source.Record()})
}

// noteFolder notes a Location as if the case had made it, though it may share it.
func (t *T) noteFolder(dir string, l Location, places map[string]string) {
	t.mu.Lock()
	known := slices.ContainsFunc(t.journal.steps, func(s scenario.Step) bool { return s.Kind == scenario.Folder && s.Path == filepath.ToSlash(dir) })
	t.mu.Unlock()
	if known {
		return
	}
	places["DIR"] = dir
	t.note(scenario.Step{Kind: scenario.Folder, Path: dir, Files: expandAll(l.Files, places)})
	if l.Git {
		for _, args := range firstCommit(dir) {
			t.note(scenario.Step{Kind: scenario.Git, Path: dir, Args: args})
		}
	}
}

// closeJournal completes the journal, or frees it if nothing will be made of it.
func (t *T) closeJournal() {
	t.mu.Lock()
	defer t.mu.Unlock()
	j, s := &t.journal, t.site
	if j.noted = nil; len(t.mismatches) == 0 && !t.run.keepsScenario(t.c) {
		j.steps, j.opening = nil, nil
	}
	if len(t.mismatches) == 0 || s.server == nil {
		return
	}
	j.root, j.url, j.password, j.modelURL = filepath.ToSlash(s.root), s.client.URL, s.client.Password, s.sandbox.ModelURL
	sessions := scenario.Sessions(j.steps)
	j.asked = slices.DeleteFunc(s.sandbox.Model.All(), func(r mockmodel.Request) bool { return !sessions[r.Session] })
}
