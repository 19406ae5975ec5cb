package v1

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var promptCases = []runner.Case{{
	ID:    "v1/prompt/sync",
	Claim: "A synchronous prompt answers with the assistant's finished message.",
	Run:   syncPrompt,
}, {
	ID:    "v1/prompt/async",
	Claim: "An asynchronous prompt returns at once; the session is busy, streams its text and ends with session.idle.",
	Run:   asyncPrompt,
}, {
	ID:    "v1/prompt/no-reply",
	Claim: "A prompt with noReply is stored without asking the model.",
	Run:   noReply,
}, {
	ID:    "v1/prompt/abort",
	Claim: "Aborting drops the connection to the model and marks the assistant's message.",
	Run:   abort,
}, {
	ID:    "v1/prompt/provider-error",
	Claim: "A provider's refusal is an error on the assistant's message and a session.error, not an HTTP error.",
	Run:   providerError,
}, {
	ID:    "v1/prompt/agent-and-model",
	Claim: "A prompt chooses its agent and its model; only the provider sees the provider model id.",
	Run:   agentAndModel,
}, {
	ID:    "v1/prompt/command",
	Claim: "A slash command prompts with its template, filled with the arguments.",
	Run:   command,
}, {
	ID:    "v1/prompt/init",
	Claim: "Initialising a project asks the model for an AGENTS.md.",
	Run:   initProject,
}, {
	ID:    "v1/prompt/shell",
	Claim: "A shell command runs without the model, and its output joins the history as a tool part.",
	Unix:  true,
	Run:   shell,
}, {
	ID:    "v1/prompt/todos",
	Claim: "The list that the model gives the todowrite tool is the session's todo list.",
	Run:   todos,
}}

func syncPrompt(t *runner.T) {
	c := open(t)
	c.script(mockmodel.Say("An answer."))
	answer := c.send(words("A question."))
	t.Equal("answer", answer.text(), "An answer.")
	t.Equal("what the model was asked", c.request(1).Last("user"), "A question.")
	t.Equal("history", c.transcript(), []string{"user: A question.", "assistant: An answer."})
	asked := runner.Body[message](t, "GET /session/{sessionID}/message/{messageID}", c.path(answer.Info.ParentID))
	t.Equal("the answer's parent", asked.text(), "A question.")
}

// hold starts a turn, and returns once the first half of its text has been streamed.
func (c chat) hold() *mockmodel.Hold {
	hold := mockmodel.NewHold()
	c.t.Cleanup(hold.Release)
	c.script(mockmodel.Reply{Text: "One half,", Hold: hold, Rest: " and the other."})
	c.start(words("Take your time."))
	c.await("message.part.delta")
	return hold
}

// status is empty for an idle session, which is not listed.
func (c chat) status() string {
	return runner.Body[map[string]struct{ Type string }](c.t, "GET /session/status")[c.id].Type
}

func asyncPrompt(t *runner.T) {
	c := open(t)
	hold := c.hold()
	t.Equal("status during the turn", c.status(), "busy")
	hold.Release()
	c.await("session.idle")
	t.Eventually("the session has no status", func() bool { return c.status() == "" })
	t.Equal("history", c.transcript(), []string{"user: Take your time.", "assistant: One half, and the other."})
}

func noReply(t *runner.T) {
	c := open(t)
	p := words("Just so you know.")
	p.NoReply = true
	c.send(p)
	t.Equal("history", c.transcript(), []string{"user: Just so you know."})
	t.Equal("requests to the model", len(t.Model().Requests(mockmodel.Match{Session: c.id})), 0)
}

func (c chat) abort() {
	confirm(c.t, "POST /session/{sessionID}/abort", c.path())
}

func checkDropped(t *runner.T, hold *mockmodel.Hold) {
	ctx, cancel := t.Bounded()
	defer cancel()
	t.True(hold.Dropped(ctx) == nil, "the connection to the model stays open")
}

func abort(t *runner.T) {
	c := open(t)
	hold := c.hold()
	c.abort()
	checkDropped(t, hold)
	t.Events().Await("message.updated", runner.InSession(c.id), runner.Containing("MessageAbortedError"))
	fixture.Find(t, "an aborted message", c.messages(), func(m message) bool { return m.Info.Error.Name == "MessageAbortedError" })
}

func providerError(t *runner.T) {
	c := open(t)
	c.script(mockmodel.Fail(http.StatusBadRequest))
	t.Equal("error", c.send(words("Fail.")).Info.Error.Name, "APIError")
	c.await("session.error")
}

func agentAndModel(t *runner.T) {
	c := open(t)
	p := words("Judge this.")
	p.Agent, p.Model = "critic", model{mockmodel.ProviderID, mockmodel.AliasID}
	answer := c.send(p).Info
	t.Equal("agent", answer.Agent, "critic")
	t.Equal("model in the message", answer.ModelID, mockmodel.AliasID)
	t.Equal("model on the wire", c.request(1).Model, mockmodel.AliasWireID)
	t.True(c.request(1).Mentions("You find fault with everything."), "the agent's prompt did not reach the model")
}

func command(t *runner.T) {
	type invocation struct {
		Command   string `json:"command"`
		Arguments string `json:"arguments"`
	}
	c := open(t)
	c.script(mockmodel.Say("HELLO"))
	answer := runner.Body[message](t, "POST /session/{sessionID}/command", c.path(), runner.JSON(invocation{"shout", "hello"}))
	t.Equal("answer", answer.text(), "HELLO")
	t.Equal("what the model was asked", c.request(1).Last("user"), "Shout this: hello")
	c.await("command.executed")
}

func initProject(t *runner.T) {
	type request struct {
		model
		MessageID string `json:"messageID"`
	}
	c := open(t)
	// Messages are ordered by id, so the one that a client chooses must sort before the server's.
	id := "msg_000000000000" + c.id[len(c.id)-14:]
	confirm(t, "POST /session/{sessionID}/init", c.path(), runner.JSON(request{mockModel, id}))
	t.Contains("what the model was asked", c.request(1).Last("user"), "AGENTS.md")
}

func shell(t *runner.T) {
	type request struct {
		Agent   string `json:"agent"`
		Command string `json:"command"`
	}
	c := open(t)
	t.Call(http.StatusOK, "POST /session/{sessionID}/shell", c.path(), runner.JSON(request{"build", "echo $((6 * 7))"}))
	t.Equal("state of the tool part", c.toolPart().State, toolState{Status: "completed", Output: "42\n"})
	t.Equal("requests to the model", len(t.Model().Requests(mockmodel.Match{Session: c.id})), 0)
}

func todos(t *runner.T) {
	type todo struct {
		Content  string `json:"content"`
		Status   string `json:"status"`
		Priority string `json:"priority"`
	}
	type list struct {
		Todos []todo `json:"todos"`
	}
	want := list{[]todo{{"Write it", "in_progress", "high"}, {"Test it", "pending", "low"}}}
	c := open(t)
	c.use(mockmodel.Call("todowrite", want))
	t.Equal("todos in the event", runner.EventData[list](t, c.await("todo.updated")), want)
	t.Equal("todos", runner.Body[[]todo](t, "GET /session/{sessionID}/todo", c.path()), want.Todos)
}
