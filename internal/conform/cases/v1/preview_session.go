package v1

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const previewSession = "/api/session/{sessionID}"

var previewSessionCases = []runner.Case{{
	ID:       "v1/preview/turn",
	Claim:    "A prompt in the preview is admitted, runs as a turn, and is then in the messages, the context and the history.",
	Location: previewed,
	Run:      previewTurn,
}, {
	ID:       "v1/preview/switch",
	Claim:    "A preview session is listed, and can switch its agent and its model.",
	Location: previewed,
	Run:      previewSwitch,
}, {
	ID:       "v1/preview/replay",
	Claim:    "A preview session's own stream replays its durable events.",
	Location: previewed,
	Run:      previewReplay,
}, {
	ID:       "v1/preview/live-stream",
	Claim:    "The preview's live stream carries its sessions' events, and stays open while the stable API runs a turn.",
	Server:   runner.OwnServer, // Another case's turn would end the stream.
	Location: previewed,
	Run:      previewLiveStream,
}, {
	ID:       "v1/preview/question",
	Claim:    "A question keeps a preview session active until it is answered.",
	Location: previewed,
	Run:      previewQuestion,
}, {
	ID:       "v1/preview/interrupt",
	Claim:    "Interrupting a preview session drops the connection to the model.",
	Location: previewed,
	Run:      previewInterrupt,
}, {
	ID:       "v1/preview/permission",
	Claim:    "A permission request in the preview is listed until answered, and always saves a grant.",
	Location: previewed,
	Run:      previewPermission,
}, {
	ID:       "v1/preview/wait",
	Claim:    "Waiting for an idle preview session returns.",
	Location: previewed,
	Run: func(t *runner.T) {
		t.Call(http.StatusNoContent, "POST "+previewSession+"/wait", openPreview(t).path())
	},
}}

type modelRef struct {
	ID         string `json:"id"`
	ProviderID string `json:"providerID"`
}

var mockRef = modelRef{mockmodel.ModelID, mockmodel.ProviderID}

// openPreview always names the model, since the preview's default is a hosted one.
func openPreview(t *runner.T) chat {
	type creation struct {
		Location place    `json:"location"`
		Model    modelRef `json:"model"`
	}
	settlePreview(t)
	return chat{t, runner.Data[identified](t, "POST /api/session", runner.JSON(creation{place{t.Dir()}, mockRef})).ID}
}

// admit submits a prompt to the preview, and returns the id of its message.
func (c chat) admit(text string) string {
	var body struct {
		Prompt struct {
			Text string `json:"text"`
		} `json:"prompt"`
	}
	body.Prompt.Text = text
	return runner.Data[identified](c.t, "POST "+previewSession+"/prompt", c.path(), runner.JSON(body)).ID
}

func previewTurn(t *runner.T) {
	type typed struct{ Type string }
	c := openPreview(t)
	c.script(mockmodel.Say("An answer."))
	id := c.admit("A question.")
	t.Contains("the text's end", string(c.await("session.next.text.ended").Data), "An answer.")
	c.await("session.next.step.ended")

	want := []typed{{"user"}, {"assistant"}}
	t.Equal("messages", runner.Data[[]typed](t, "GET "+previewSession+"/message", c.path(), runner.Query("order", "asc")), want)
	t.Equal("context", runner.Data[[]typed](t, "GET "+previewSession+"/context", c.path()), want)
	t.Equal("prompt", runner.Data[struct{ Text string }](t, "GET "+previewSession+"/message/{messageID}", c.path(id)).Text, "A question.")
	fixture.Find(t, "the step's end, in the history", runner.Data[[]typed](t, "GET "+previewSession+"/history", c.path()),
		func(e typed) bool { return e.Type == "session.next.step.ended" })
}

type selection struct {
	Agent string   `json:"agent,omitempty"`
	Model modelRef `json:"model,omitzero"`
}

func previewSwitch(t *runner.T) {
	c := openPreview(t)
	want := selection{"plan", modelRef{mockmodel.AliasID, mockmodel.ProviderID}}
	t.Call(http.StatusNoContent, "POST "+previewSession+"/agent", c.path(), runner.JSON(selection{Agent: want.Agent}))
	t.Call(http.StatusNoContent, "POST "+previewSession+"/model", c.path(), runner.JSON(selection{Model: want.Model}))
	t.Equal("selection", runner.Data[selection](t, "GET "+previewSession, c.path()), want)
	t.True(lists(runner.Data[[]identified](t, "GET /api/session"), c.id), "the session is not listed")
}

func previewReplay(t *runner.T) {
	c := openPreview(t)
	t.Call(http.StatusNoContent, "POST "+previewSession+"/agent", c.path(), runner.JSON(selection{Agent: "plan"}))
	t.Stream("GET "+previewSession+"/event", c.path()).Await("session.next.agent.switched", runner.Containing("plan"))
}

func previewLiveStream(t *runner.T) {
	c, stable := openPreview(t), open(t)
	stream := t.Stream("GET /api/event")
	t.Equal("first event", stream.Next().Type, "server.connected")
	// The two events differ, so that a tolerance for the second does not excuse the first.
	alias := modelRef{mockmodel.AliasID, mockmodel.ProviderID}
	t.Call(http.StatusNoContent, "POST "+previewSession+"/model", c.path(), runner.JSON(selection{Model: alias}))
	stream.Await("session.next.model.switched", runner.InSession(c.id))

	stable.send(words("A turn in the stable API."))
	t.Call(http.StatusNoContent, "POST "+previewSession+"/agent", c.path(), runner.JSON(selection{Agent: "plan"}))
	stream.Await("session.next.agent.switched", runner.InSession(c.id))
}

func previewQuestion(t *runner.T) {
	c := openPreview(t)
	c.script(question, question)
	c.admit("Ask me.")
	id := runner.EventData[identified](t, c.await("question.v2.asked")).ID
	t.Equal("the session's questions", runner.Data[[]identified](t, "GET "+previewSession+"/question", c.path()), []identified{{id}})
	t.True(lists(runner.Data[[]identified](t, "GET /api/question/request"), id), "the question is not among the Location's")
	_, active := runner.Data[map[string]struct{}](t, "GET /api/session/active")[c.id]
	t.True(active, "the session is not active")

	t.Call(http.StatusNoContent, "POST "+previewSession+"/question/{requestID}/reply", c.path(id), tea)
	t.Contains("what the model was told", c.request(2).Last("tool"), "Tea")
	id = runner.EventData[identified](t, c.await("question.v2.asked")).ID
	t.Call(http.StatusNoContent, "POST "+previewSession+"/question/{requestID}/reject", c.path(id))
	c.await("session.next.tool.failed")
}

func previewInterrupt(t *runner.T) {
	c := openPreview(t)
	hold := mockmodel.NewHold()
	t.Cleanup(hold.Release)
	c.script(mockmodel.Reply{Text: "One half,", Hold: hold})
	c.admit("Take your time.")
	c.await("session.next.text.delta")
	t.Call(http.StatusNoContent, "POST "+previewSession+"/interrupt", c.path())
	checkDropped(t, hold)
	c.await("session.next.step.failed")
}

func previewPermission(t *runner.T) {
	type (
		request struct {
			Action    string   `json:"action"`
			Resources []string `json:"resources"`
			Save      []string `json:"save"`
		}
		verdict struct{ ID, Effect string }
		grant   struct{ ID, Resource string }
	)
	const route = previewSession + "/permission"
	c := openPreview(t)
	previewLists(t, "GET /api/agent", identified{"build"})
	outside := []string{"/outside"}
	ask := func() verdict {
		return runner.Data[verdict](t, "POST "+route, c.path(), runner.JSON(request{"external_directory", outside, outside}))
	}

	asked := ask()
	t.Equal("effect", asked.Effect, "ask")
	t.Equal("the session's requests", runner.Data[[]identified](t, "GET "+route, c.path()), []identified{{asked.ID}})
	t.True(lists(runner.Data[[]identified](t, "GET /api/permission/request"), asked.ID), "the request is not among the Location's")
	t.Equal("resources", runner.Data[request](t, "GET "+route+"/{requestID}", c.path(asked.ID)).Resources, outside)
	t.Call(http.StatusNoContent, "POST "+route+"/{requestID}/reply", c.path(asked.ID), runner.JSON(decision{Reply: "always"}))
	t.Equal("effect with the grant", ask().Effect, "allow")

	project := runner.Query("projectID", runner.Body[struct{ Project identified }](t, "GET /api/location").Project.ID)
	grants := runner.Data[[]grant](t, "GET /api/permission/saved", project)
	saved := fixture.Find(t, "the grant", grants, func(g grant) bool { return g.Resource == outside[0] })
	t.Call(http.StatusNoContent, "DELETE /api/permission/saved/{id}", runner.Path(saved.ID))
	t.Equal("effect without the grant", ask().Effect, "ask")
}
