package v1

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var askCases = []runner.Case{{
	ID:    "v1/permission/once",
	Claim: "An ask rule holds a tool until its request is answered; once lets it run.",
	Unix:  true,
	Run:   permitOnce,
}, {
	ID:       "v1/permission/always",
	Claim:    "After always, given through the session's own route, a like command runs without asking.",
	Unix:     true,
	Location: &runner.Location{}, // The grant holds for every session of the Instance.
	Run:      permitAlways,
}, {
	ID:    "v1/permission/reject",
	Claim: "A rejected tool does not run, and the model is told why.",
	Run:   rejectPermission,
}, {
	ID:    "v1/permission/abort",
	Claim: "Aborting a turn withdraws its pending permission request.",
	Run:   abortPermission,
}, {
	ID:    "v1/question/reply",
	Claim: "The model's question is listed until it is answered, and the answer reaches the model.",
	Run:   answerQuestion,
}, {
	ID:    "v1/question/reject",
	Claim: "A rejected question fails its tool call and ends the turn.",
	Run:   rejectQuestion,
}}

const permissionReply = "POST /permission/{requestID}/reply"

var askForBash = rule{"bash", "*", "ask"}

type decision struct {
	Reply   string `json:"reply"`
	Message string `json:"message,omitempty"`
}

// provoke starts a turn with one tool call, and returns the id of the request that the event announces.
func (c chat) provoke(call mockmodel.Reply, eventType string) string {
	c.script(call)
	c.start(words("Use the tool."))
	return runner.EventData[identified](c.t, c.await(eventType)).ID
}

func pending(t *runner.T, op, id string) bool {
	return lists(runner.Body[[]identified](t, op), id)
}

func permitOnce(t *runner.T) {
	c := open(t, askForBash)
	id := c.provoke(bash("echo permitted"), "permission.asked")
	t.True(pending(t, "GET /permission", id), "the request is not listed")
	confirm(t, permissionReply, runner.Path(id), runner.JSON(decision{Reply: "once"}))
	c.await("permission.replied")
	c.await("session.idle")
	t.Equal("output", c.toolPart().State.Output, "permitted\n")
	t.Call(http.StatusNotFound, permissionReply, runner.Path(id), runner.JSON(decision{Reply: "once"}))
}

func permitAlways(t *runner.T) {
	type answer struct {
		Response string `json:"response"`
	}
	c := open(t, askForBash)
	id := c.provoke(bash("echo first"), "permission.asked")
	confirm(t, "POST /session/{sessionID}/permissions/{permissionID}", c.path(id), runner.JSON(answer{"always"}))
	c.await("session.idle")
	t.Equal("output of the second command", open(t, askForBash).use(bash("echo second")).Output, "second\n")
}

func rejectPermission(t *runner.T) {
	c := open(t, askForBash)
	id := c.provoke(bash("echo rejected"), "permission.asked")
	confirm(t, permissionReply, runner.Path(id), runner.JSON(decision{"reject", "Not on a Friday."}))
	c.await("session.idle")
	t.Equal("status of the tool", c.toolPart().State.Status, "error")
	t.Contains("what the model was told", c.request(2).Last("tool"), "Not on a Friday.")
}

func abortPermission(t *runner.T) {
	c := open(t, askForBash)
	id := c.provoke(bash("echo aborted"), "permission.asked")
	c.abort()
	c.await("session.idle")
	t.About("GET /permission").True(!pending(t, "GET /permission", id), "the request of an aborted turn is still listed")
}

var tea = runner.JSON(struct {
	Answers [][]string `json:"answers"`
}{[][]string{{"Tea"}}})

func answerQuestion(t *runner.T) {
	c := open(t)
	id := c.provoke(question, "question.asked")
	t.True(pending(t, "GET /question", id), "the question is not listed")
	confirm(t, "POST /question/{requestID}/reply", runner.Path(id), tea)
	c.await("question.replied")
	t.Contains("what the model was told", c.request(2).Last("tool"), "Tea")
	t.True(!pending(t, "GET /question", id), "the answered question is still listed")
}

func rejectQuestion(t *runner.T) {
	c := open(t)
	id := c.provoke(question, "question.asked")
	confirm(t, "POST /question/{requestID}/reject", runner.Path(id))
	c.await("question.rejected")
	c.await("session.idle")
	t.Equal("status of the tool", c.toolPart().State.Status, "error")
	t.Equal("requests to the model", len(t.Model().Requests(mockmodel.Match{Session: c.id})), 1)
}
