package session

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var updateCases = []runner.Case{
	{ID: "session/rename", Claim: "Renaming a session changes its title and raises session.renamed.", Run: rename},
	{ID: "session/archive", Claim: "Archiving marks a session, which the list can filter on, and can be undone.", Run: archive},
	{ID: "session/view", Claim: "Viewing records which end of a turn the user has seen.", Run: view},
}

func rename(t *runner.T) {
	s := scene.New(t)
	s.Update(scene.Update{Title: "renamed"})
	t.Equal("title", s.Info().Title, "renamed")
	t.Equal("title in the event", scene.Await[scene.Info](s, "session.renamed").Title, "renamed")
}

func archive(t *runner.T) {
	parent := scene.New(t)
	s := scene.Create(t, scene.Options{ParentID: parent.ID})
	listed := func(archived string) []string {
		return scene.IDs(runner.Data[[]scene.Info](t, scene.ListSessions, runner.Query("parentID", parent.ID), runner.Query("archived", archived)))
	}

	s.Update(scene.Update{Archived: new(true)})
	s.Await("session.archived")
	t.True(s.Info().Time.Archived > 0, "an archived session has no time.archived")
	t.Equal("archived sessions", listed("true"), []string{s.ID})
	t.Equal("sessions that are not archived", listed("false"), []string{})
	t.Equal("sessions with no filter", scene.IDs(parent.Children()), []string{s.ID})

	s.Update(scene.Update{Archived: new(false)})
	s.Await("session.unarchived")
	t.True(s.Info().Time.Archived == 0, "time.archived outlives the archiving")
	t.Equal("sessions that are no longer archived", listed("false"), []string{s.ID})
}

func view(t *runner.T) {
	type seen struct {
		Idle int64 `json:"idle"`
	}
	s := scene.New(t)
	s.Turn("hi")
	times := s.Info().Time
	t.True(times.Idle > 0, "a session that ran a turn has no time.idle")
	t.True(times.Viewed == 0, "time.viewed is set before anybody looked")

	s.Do("POST /api/session/{sessionID}/view", runner.JSON(seen{times.Idle}))
	t.True(s.Info().Time.Viewed == times.Idle, "time.viewed is not the idle time that was sent")
	t.True(scene.Await[seen](s, "session.viewed").Idle == times.Idle, "session.viewed does not carry the idle time that was sent")
}
