package reread

import (
	"crypto/rand"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var sessionCases = []runner.Case{
	{ID: "reread/session/title", Claim: "A session, its export and a search for it follow a new title.", Run: title},
	// In its Project, no other case has a turn.
	{ID: "reread/session/turn", Claim: "A history, a context, an answer, the statistics and the active sessions follow a turn.", Location: edited, Run: turn},
	{ID: "reread/session/inbox", Claim: "An inbox follows a change of delivery.", Run: inbox},
	{ID: "reread/session/form", Claim: "A Location's forms follow a cancellation.", Run: form},
	{ID: "reread/session/permission", Claim: "A permission request is read, and listed for its session and its Location, until it is answered.", Run: permission},
}

func title(t *runner.T) {
	own := rand.Text()
	s := scene.Create(t, scene.Options{Title: own + older})
	atOnce(t, "a new title", func() { s.Update(scene.Update{Title: own + newer}) },
		view{scene.GetSession, s.Path(), older, newer},
		view{scene.ListSessions, runner.Query("search", own), older, newer},
		view{"GET /api/experimental/session/{sessionID}/export", s.Path(), older, newer})
}

func turn(t *runner.T) {
	const stats = "GET /api/experimental/session/stats"
	s := scene.New(t)
	project := runner.Query("project", s.Info().ProjectID)
	prompts := func() int {
		return runner.Data[struct{ Prompts int }](t, stats, project).Prompts
	}
	const finished = `"finish":"stop"`
	before := prompts()
	hold := s.Busy("work")
	atOnce(t, "the end of a turn", func() {
		hold.Release()
		s.Settle(scene.Succeeded)
	},
		view{"GET /api/session/active", nil, s.ID, ""},
		view{scene.ListMessages, s.Path(), "", finished},
		view{"GET /api/session/{sessionID}/context", s.Path(), "", finished},
		view{"GET /api/session/{sessionID}/message/{messageID}", s.Path(s.Last("assistant").ID), "", finished})
	t.About(stats).Equal("prompts that the statistics have gained", prompts()-before, 1)
}

func inbox(t *runner.T) {
	s := scene.New(t)
	item := s.Send(scene.Prompt{Text: "parked", Delivery: scene.Steer, Resume: new(false)})
	atOnce(t, "a change of delivery", func() {
		t.Call(http.StatusNoContent, "PATCH /api/session/{sessionID}/inbox/{inboxID}", s.Path(item.ID), body(`{"delivery": "queue"}`))
	}, view{"GET /api/session/{sessionID}/inbox", s.Path(), `"steer"`, `"queue"`})
}

type identified struct{ ID string }

func form(t *runner.T) {
	s := scene.New(t)
	id := runner.Data[identified](t, "POST /api/session/{sessionID}/form", s.Path(), body(`{"title": "Reread", "fields": [{"key": "name", "type": "string"}]}`)).ID
	atOnce(t, "a cancellation", func() { t.Call(http.StatusNoContent, "DELETE /api/session/{sessionID}/form/{formID}", s.Path(id)) },
		view{"GET /api/form", nil, id, ""})
}

func permission(t *runner.T) {
	const requests = "/api/session/{sessionID}/permission"
	scene.Activated(t)
	s := scene.Create(t, scene.Options{Permissions: []scene.Rule{{Action: "reread", Resource: "*", Effect: "ask"}}})
	id := runner.Data[identified](t, "POST "+requests, s.Path(), body(`{"action": "reread", "resources": ["a"]}`)).ID
	t.Call(http.StatusOK, "GET "+requests+"/{requestID}", s.Path(id))
	atOnce(t, "an answer", func() {
		t.Call(http.StatusNoContent, "POST "+requests+"/{requestID}/reply", s.Path(id), body(`{"decision": "once"}`))
	},
		view{"GET " + requests, s.Path(), id, ""},
		view{"GET /api/permission/request", nil, id, ""})
	scene.Refuses(t, http.StatusNotFound, "PermissionNotFoundError", "GET "+requests+"/{requestID}", s.Path(id))
}
