package session

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var forkCases = []runner.Case{
	{ID: "session/fork/copies-history", Claim: "A fork copies the history, all of it or up to a message, and then lives on its own.", Run: forkCopies},
	{ID: "session/fork/settings", Claim: "A fork has the agent, model, Project and Location of its origin.", Run: forkSettings},
	{ID: "session/fork/empty", Claim: "A session with no history cannot be forked.", Run: forkEmpty},
}

func forkCopies(t *runner.T) {
	s := scene.New(t)
	s.Turn("one")
	second := s.Turn("two")
	original := s.Messages()

	whole := s.Fork("")
	whole.Await("session.forked")
	t.Equal("origin of the fork", whole.Info().Fork.SessionID, s.ID)
	t.Equal("parent of the fork", whole.Info().ParentID, "")
	copied := whole.Messages()
	if t.Equal("history of the fork", scene.Outline(copied), scene.Outline(original)) {
		t.True(copied[0].ID != original[0].ID, "a fork's messages have the ids of the originals")
	}

	early := s.Fork(second)
	s.Remove()
	t.Equal("history of a fork before the second prompt, once its origin is removed",
		scene.Outline(early.Messages()), []string{"user one", "assistant ok", "idle"})
	t.Shows(scene.ForkSession, "before")
}

func forkSettings(t *runner.T) {
	type settings struct {
		Agent, ProjectID string
		Model            scene.ModelRef
		Location         scene.Place
	}
	s := scene.Create(t, scene.Options{Agent: "build"})
	s.SwitchAgent("plan")
	s.SwitchModel(scene.Mock(mockmodel.AliasID))
	origin := runner.Data[settings](t, scene.GetSession, s.Path())
	t.Equal("settings of the fork", runner.Data[settings](t, scene.ForkSession, s.Path(), runner.JSON(struct{}{})), origin)
}

func forkEmpty(t *runner.T) {
	scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", scene.ForkSession, scene.New(t).Path(), runner.JSON(struct{}{}))
}
