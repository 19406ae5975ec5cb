// Package event holds the cases about events: the two durability classes, the
// live stream, and the session log, which reads one session's durable events
// back.
package event

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family.
func Cases() []runner.Case {
	return slices.Concat(durabilityCases, streamCases, overflowCases, logCases, noticeCases, contentCases)
}

var durabilityCases = []runner.Case{
	{ID: "event/identified", Claim: "Every event has an id of its own, and one that names a Location names the one it happened in.", Run: identified},
	{ID: "event/durable/classes", Claim: "Each type of event is either durable, with an envelope, or ephemeral, with none.", Run: classes},
	{ID: "event/durable/session-aggregate", Claim: "Session events aggregate on their session, each with a rising sequence of its own.", Run: sessionAggregate},
	{ID: "event/durable/not-contiguous", Claim: "A durable sequence rises but is not contiguous.", Run: notContiguous},
	{
		ID:       "event/durable/project-aggregate",
		Claim:    "Worktree resolution aggregates on its Project.",
		Location: &runner.Location{Files: runner.Files{"file.txt": "not yet in a repository\n"}},
		Tools:    []string{"git"},
		Run:      projectAggregate,
	},
}

// richTurn runs a turn that raises events of both classes.
func richTurn(t *runner.T) *scene.Session {
	s := scene.New(t)
	s.Turn("go", scene.Read("README.md"), mockmodel.Reply{Reasoning: "hm", Text: "done"})
	return s
}

func identified(t *runner.T) {
	ids := map[string]bool{}
	located := false
	for _, e := range richTurn(t).Seen() {
		t.True(e.ID != "", "%s has no id", e.Type)
		t.True(!ids[e.ID], "%s repeats the id of an earlier event", e.Type)
		ids[e.ID] = true
		if e.Directory != "" {
			located = true
			t.Equal("Location of "+e.Type, e.Directory, t.Dir())
		}
	}
	t.True(located, "no event of the turn names its Location")
}

func classes(t *runner.T) {
	durable := map[string]bool{}
	for _, e := range richTurn(t).Seen() {
		if earlier, seen := durable[e.Type]; seen && earlier != (e.Durable != nil) {
			t.Errorf("%s came both with and without an envelope", e.Type)
		}
		durable[e.Type] = e.Durable != nil
		if e.Durable != nil {
			t.True(e.Durable.Version >= 1, "the envelope of %s names no schema version", e.Type)
		}
	}
	for _, eventType := range []string{"session.created", "session.tool.success", "session.text.ended", scene.Succeeded} {
		t.True(durable[eventType], "%s did not come as a durable event", eventType)
	}
	for _, eventType := range []string{"session.text.delta", "session.reasoning.delta", "session.usage.updated"} {
		isDurable, seen := durable[eventType]
		t.True(seen && !isDurable, "%s did not come as an ephemeral event", eventType)
	}
}

// rising checks the envelopes of a session's events so far, and returns their
// sequence numbers.
func rising(t *runner.T, s *scene.Session) []int64 {
	var numbers []int64
	for _, e := range s.Seen() {
		if e.Durable == nil {
			continue
		}
		t.Equal("aggregate of "+e.Type, e.Durable.AggregateID, s.ID)
		if n := len(numbers); n > 0 && e.Durable.Seq <= numbers[n-1] {
			t.Errorf("the sequence of %s is not above that of the durable event before it", e.Type)
		}
		numbers = append(numbers, e.Durable.Seq)
	}
	if len(numbers) == 0 {
		t.Fatalf("the session raised no durable event")
	}
	return numbers
}

func sessionAggregate(t *runner.T) {
	for _, s := range []*scene.Session{richTurn(t), scene.New(t)} {
		s.Update(scene.Update{Title: "renamed"})
		s.Await("session.renamed")
		t.Equal("first sequence number of a session", rising(t, s)[0], int64(0))
	}
}

// notContiguous uses the one known gap: the usage of a title request takes a
// number and is never published.
func notContiguous(t *runner.T) {
	s := scene.Create(t, scene.Options{Untitled: true})
	s.Turn("name me")
	s.Await("session.renamed")
	numbers := rising(t, s)
	span := numbers[len(numbers)-1] - numbers[0] + 1
	t.True(span > int64(len(numbers)), "a turn with a generated title left no gap in the sequence")
}

func projectAggregate(t *runner.T) {
	type resolution struct {
		ProjectID string `json:"projectID"`
		Directory string `json:"directory"`
		Previous  string `json:"previous"`
	}
	scene.New(t)
	t.Git(t.Dir(), "init")
	t.Git(t.Dir(), "add", ".")
	t.Git(t.Dir(), "commit", "-m", "Start the repository at "+t.Dir())
	project := scene.New(t).Info().ProjectID

	e := t.Events().Await("worktree.resolved", runner.Containing(project))
	t.Equal("the resolution", runner.EventData[resolution](t, e), resolution{ProjectID: project, Directory: t.Dir(), Previous: "global"})
	if t.True(e.Durable != nil, "worktree.resolved is not durable") {
		t.Equal("aggregate", e.Durable.AggregateID, project)
	}
}
