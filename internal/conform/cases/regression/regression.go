// Package regression repeats defects that were reported in public, each as its kind.
// It exports the steps that the cases for 1.x share.
package regression

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family.
func Cases() []runner.Case {
	return slices.Concat(regressionCases, promptCases, requestCases)
}

var regressionCases = []runner.Case{{
	// https://github.com/anomalyco/opencode/issues/27391 and 27966
	ID:    "regression/stream-outlives-greeting",
	Claim: "After its greeting the live stream stays open, and delivers a new session's event.",
	Run:   streamOutlivesGreeting,
}, {
	// https://github.com/anomalyco/opencode/issues/26929
	ID:    "regression/readable-after-write",
	Claim: "A session stays readable after a prompt with optional fields.",
	Run:   readableAfterWrite,
}, {
	// https://github.com/anomalyco/opencode/issues/3135
	ID:       "regression/missing-session",
	Claim:    "A missing session is a typed 404, and an id of the wrong shape a typed 400.",
	ReadOnly: true,
	Run: func(t *runner.T) {
		scene.Refuses(t, http.StatusNotFound, "SessionNotFoundError", scene.GetSession, runner.Path("ses_absent"))
		scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", scene.GetSession, runner.Path("bad"), runner.Invalid())
	},
}}

func streamOutlivesGreeting(t *runner.T) {
	stream := t.Stream(scene.LiveStream)
	t.Equal("first event", stream.Next().Type, "server.connected")
	session := scene.New(t)
	stream.Await("session.created", runner.InSession(session.ID))
	t.True(!stream.Ended(), "the stream ended after the event")
}

func readableAfterWrite(t *runner.T) {
	session := scene.New(t)
	t.Call(http.StatusOK, scene.SendPrompt, session.Path(), runner.JSON(struct {
		Text     string                  `json:"text"`
		Agents   []scene.AgentAttachment `json:"agents"`
		Metadata json.RawMessage         `json:"metadata"`
	}{"hello", []scene.AgentAttachment{{Name: "plan"}}, json.RawMessage(`{"nested":{"empty":null}}`)}))
	session.Await(scene.Succeeded)
	messages := runner.Data[[]scene.Message](t, scene.ListMessages, session.Path(), runner.Query("order", "asc"))
	t.True(len(messages) > 0 && messages[0].Text == "hello", "the history does not begin with the prompt")
}
