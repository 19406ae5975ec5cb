package plugin

import (
	"encoding/json"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const rpcCall = "POST /api/rpc/{rpcID}/{method}"

var rpcCases = []runner.Case{{
	ID:       "plugin/rpc/untyped-json",
	Claim:    "An RPC method takes and returns any JSON value.",
	Location: fixture.Stocked,
	Run:      untyped,
}, {
	ID:       "plugin/rpc/notification",
	Claim:    "A plugin's notification rides the live stream as an ephemeral rpc.* event of its Location.",
	Location: fixture.Stocked,
	Run:      notification,
}, {
	ID:       "plugin/rpc/at-a-location",
	Claim:    "A call is dispatched at a Location, and an RPC of another Location is unavailable.",
	Location: fixture.Stocked,
	Run:      atLocation,
}, {
	ID:       "plugin/rpc/errors",
	Claim:    "A caller's mistake or a declared error is a 400, a plugin's fault a 500, each with its type.",
	Location: fixture.Stocked,
	Run:      rpcErrors,
}}

func input(value string) runner.Option {
	return runner.JSON(struct {
		Input json.RawMessage `json:"input"`
	}{json.RawMessage(value)})
}

func echo(t *runner.T, value string) string {
	return string(runner.Body[struct{ Output json.RawMessage }](t, rpcCall, runner.Path("probe", "echo"), input(value)).Output)
}

func errorType(res *runner.Response) string {
	var body struct{ Type string }
	res.Decode(&body)
	return body.Type
}

func untyped(t *runner.T) {
	scene.Activated(t)
	for _, value := range []string{`1.5`, `"é€😀"`, `false`, `null`, `[1,[2]]`, `{"a":{"b":null}}`} {
		t.Equal("output", echo(t, value), value)
	}
	t.Shows(rpcCall, "input")
}

func notification(t *runner.T) {
	scene.Activated(t)
	echo(t, `"notify me"`)
	event := t.Events().Await("rpc.probe.ping", runner.Containing("notify me"))
	t.Equal("data", string(event.Data), `{"got":"notify me"}`)
	t.Equal("directory", event.Directory, t.Dir())
	t.True(event.Durable == nil, "the event is durable")
}

func atLocation(t *runner.T) {
	where, elsewhere := runner.Path("probe", "where"), runner.In(t.Server().Dir)
	scene.Activated(t)
	scene.Activated(t, elsewhere)
	t.Equal("the plugin's Location", runner.Body[struct{ Output string }](t, rpcCall, where, input("0")).Output, t.Dir())
	t.Equal("error elsewhere", errorType(t.Call(http.StatusBadRequest, rpcCall, where, input("0"), elsewhere)), "rpc.unavailable")
	t.Shows(rpcCall, "location")
}

func rpcErrors(t *runner.T) {
	scene.Activated(t)
	for _, want := range []struct {
		method    string
		status    int
		errorType string
	}{
		{"absent", http.StatusBadRequest, "rpc.method_not_found"},
		{"typed", http.StatusBadRequest, "rpc.invalid_input"},
		{"refuse", http.StatusBadRequest, "refused"},
		{"crash", http.StatusInternalServerError, "rpc.internal"},
		{"lie", http.StatusInternalServerError, "rpc.invalid_output"},
	} {
		res := t.Call(want.status, rpcCall, runner.Path("probe", want.method), input("0"))
		t.Equal("error of "+want.method, errorType(res), want.errorType)
	}
	t.Equal("error of an unknown RPC", errorType(t.Call(http.StatusBadRequest, rpcCall, runner.Path("absent", "echo"), input("0"))), "rpc.unavailable")
	t.Shows(rpcCall, "rpcID", "method")
}
