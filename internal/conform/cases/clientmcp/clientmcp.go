// Package clientmcp holds the cases about Client MCP: a WebSocket on which the
// client hosts an MCP server for opencode, one JSON-RPC message to a text frame.
package clientmcp

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/conform/upgrade"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const (
	connectOp = "GET /api/experimental/client-mcp"
	mintOp    = "POST /api/experimental/client-mcp/token"
)

// location keeps these tools from the sessions of other cases.
var location = &runner.Location{Name: "client-mcp"}

// undeclaredLocation is needed on every upgrade; locationStyle says why.
var undeclaredLocation = runner.Invalid()

// Cases returns the family.
func Cases() []runner.Case {
	cases := append([]runner.Case{
		{ID: "client-mcp/handshake", Claim: "opencode speaks first, lists the tools, ignores what is not JSON, and lists again when told of a change.", Run: handshake},
		{ID: "client-mcp/tool-call", Claim: "A model reaches the client's tool through execute; the call names its session, and the result goes back to the model.", Run: toolCall},
		{ID: "client-mcp/name", Claim: "An upgrade without a name is refused with 400, and a client's server is not among the configured ones.", Run: naming},
		{ID: "client-mcp/location", Claim: "The document says to send the location as the server reads it, as location[directory].", Run: locationStyle},
		{ID: "client-mcp/ticket-binding", Claim: "A ticket opens the name and the Location that it was minted for.", Run: ticketBinding},
		{ID: "client-mcp/failed-initialize", Claim: "An error in answer to initialize closes the socket with 1011.", Run: failedInitialize},
		{ID: "client-mcp/silence", Claim: "A client that does not answer initialize is closed with 1011 after 30 s.", Slow: true, Run: silence},
	}, upgrade.Cases(runner.Case{ID: "client-mcp"}, door)...)
	for i := range cases {
		cases[i].Needs, cases[i].Location = []string{connectOp}, location
	}
	return cases
}

func newName() string { return "client" + strings.ToLower(rand.Text()[:8]) }

func door(t *runner.T) upgrade.Door {
	return upgrade.Door{
		Connect: connectOp,
		Mint:    mintOp,
		Target:  runner.Query("name", newName()),
		Options: []runner.Option{undeclaredLocation},
		Greeted: func(socket *runner.Socket) { (&host{Socket: socket, t: t}).expect("initialize") },
	}
}

func handshake(t *runner.T) {
	h := connect(t)
	h.initialize()
	h.listTools()
	h.SendText("not JSON")
	h.SendJSON(message{JSONRPC: "2.0", Method: "notifications/tools/list_changed"})
	h.listTools()
}

func naming(t *runner.T) {
	t.Refused(http.StatusBadRequest, connectOp, runner.Invalid())
	h := connect(t)
	h.initialize()
	h.listTools()
	configured := t.Call(http.StatusOK, "GET /api/mcp").Body
	t.True(!strings.Contains(string(configured), h.name), "GET /api/mcp lists a client's server")
}

func locationStyle(t *runner.T) {
	missing := filepath.Join(t.Dir(), "missing")
	res := t.Refused(http.StatusNotFound, connectOp, runner.Query("name", newName()), runner.In(missing), undeclaredLocation)
	t.Equal("the refusal", res.Tag(), "LocationNotFoundError")
	op := t.Spec().Find(connectOp)
	declared := op.Parameter("query", "location[directory]") != nil || op.Parameter("query", "location").Get("style").Text() == "deepObject"
	t.About(connectOp).True(declared, "the parameter location lacks style: deepObject")
}

func ticketBinding(t *runner.T) {
	for _, in := range []runner.Option{runner.In(t.Dir()), scene.Elsewhere(t)} {
		target := runner.All(runner.Query("name", newName()), in)
		ticket := runner.Data[struct{ Ticket string }](t, mintOp, target, runner.Header("x-opencode-ticket", "1")).Ticket
		t.Secret(ticket)
		t.Dial(connectOp, target, undeclaredLocation, runner.NoAuth(), runner.Query("ticket", ticket)).Close(1000)
	}
	t.Shows(mintOp, "name", "location")
	t.Shows(connectOp, "name", "location")
}

func failedInitialize(t *runner.T) {
	h := connect(t)
	h.SendJSON(message{JSONRPC: "2.0", ID: h.expect("initialize").ID, Error: &failure{Code: -32603, Message: "no"}})
	expectAttachFailed(t, h.AwaitClose())
}

func silence(t *runner.T) {
	h := connect(t.Within(time.Minute))
	h.expect("initialize")
	asked := time.Now()
	expectAttachFailed(t, h.AwaitClose())
	t.True(time.Since(asked) > 20*time.Second, "the server gave up well before 30 s")
}

func expectAttachFailed(t *runner.T, closure runner.Closure) {
	t.Equal("the close code", closure.Code, 1011)
	t.Equal("the close reason", closure.Reason, "attach failed")
}

func toolCall(t *runner.T) {
	type code struct {
		Code string `json:"code"`
	}
	h := connect(t)
	h.initialize()
	h.listTools()
	session := h.sessionThatSeesTheTool()
	session.Script(mockmodel.Call("execute", code{"return await tools." + h.name + `.shout({text: "hello"})`}), mockmodel.Say("done"))
	session.Send(scene.Prompt{Text: "use the tool"})

	call := h.expect("tools/call")
	var params struct {
		Name      string            `json:"name"`
		Arguments map[string]string `json:"arguments"`
		Meta      struct {
			Session string `json:"ai.opencode/sessionID"`
		} `json:"_meta"`
	}
	t.True(json.Unmarshal(call.Params, &params) == nil, "the parameters of tools/call are malformed")
	t.Equal("the tool", params.Name, "shout")
	t.Equal("its arguments", params.Arguments, map[string]string{"text": "hello"})
	t.Equal("its session", params.Meta.Session, session.ID)
	h.answer(call, `{"content":[{"type":"text","text":"HELLO FROM THE CLIENT"}]}`)

	session.Settle(scene.Succeeded)
	request := session.LastRequest()
	t.Contains("the tool result that the model got", request.Last("tool"), "HELLO FROM THE CLIENT")
	for _, tool := range request.Tools {
		t.True(!strings.Contains(tool.Name, "shout"), "the model was offered the client's tool directly")
	}
}

// sessionThatSeesTheTool runs turns until the model is told of the client's
// server, since nothing else says when its tools are in place.
func (h *host) sessionThatSeesTheTool() (session *scene.Session) {
	h.t.Eventually("the model is told of the client's tools", func() bool {
		session = scene.New(h.t)
		session.Turn("hello")
		return session.LastRequest().Mentions(h.name)
	})
	return session
}
