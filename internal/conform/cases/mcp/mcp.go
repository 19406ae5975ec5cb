// Package mcp holds the cases about the MCP servers that an Instance starts, with a real one on stdio.
package mcp

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(settingCases, remoteCases, []runner.Case{{
		ID:       "mcp/lifecycle",
		Claim:    "An MCP server can be added, disconnected, connected and removed, and its resources come and go with it.",
		Location: fixture.Stocked,
		Run:      lifecycle,
	}, {
		ID:       "mcp/missing-program",
		Claim:    "An MCP server that cannot start is added all the same, with the status failed.",
		Location: fixture.Stocked,
		Run:      missingProgram,
	}, {
		ID:       "mcp/tool-call",
		Claim:    "Outside code mode the model calls an MCP tool as server_tool, a call ends at its timeout, and a resource that it adds is announced.",
		Location: fixture.Stocked,
		Run:      toolCall,
	}})
}

const (
	serverPath = "/api/experimental/mcp/{server}"
	addOp      = "PUT " + serverPath
)

type config struct {
	Type        string            `json:"type"`
	Command     []string          `json:"command,omitempty"`
	Cwd         string            `json:"cwd,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	URL         string            `json:"url,omitempty"`
	Headers     map[string]string `json:"headers,omitempty"`
	OAuth       json.RawMessage   `json:"oauth,omitempty"`
	Disabled    bool              `json:"disabled,omitempty"`
	Codemode    *bool             `json:"codemode,omitempty"`
	Timeout     timeouts          `json:"timeout,omitzero"`
	Protocol    string            `json:"protocol,omitempty"`
}

// timeouts are in milliseconds.
type timeouts struct {
	Startup   int `json:"startup,omitempty"`
	Catalog   int `json:"catalog,omitempty"`
	Execution int `json:"execution,omitempty"`
}

func add(t *runner.T, name string, command []string) {
	scene.Activated(t)
	put(t, name, config{Type: "local", Command: command, Codemode: new(false)})
}

func put(t *runner.T, name string, c config, opts ...runner.Option) {
	t.Call(http.StatusNoContent, addOp, append(opts, runner.Path(name), runner.JSON(struct {
		Config config `json:"config"`
	}{c}))...)
}

// lend adds a server until the case ends, and returns its status once that is settled.
func lend(t *runner.T, name string, c config) string {
	put(t, name, c)
	t.Cleanup(func() { t.Try("DELETE "+serverPath, runner.Path(name)) })
	t.Eventually("the server "+name+" has started or failed", func() bool { return status(t, name) != "pending" })
	return status(t, name)
}

// status is empty for a server that is not listed.
func status(t *runner.T, name string, opts ...runner.Option) string {
	for _, server := range runner.Data[[]struct {
		Name   string
		Status struct{ Status string }
	}](t, "GET /api/mcp", opts...) {
		if server.Name == name {
			return server.Status.Status
		}
	}
	return ""
}

func offers(t *runner.T, name, uri string) bool {
	type resource struct{ Server, URI string }
	catalog := runner.Data[struct{ Resources []resource }](t, "GET /api/mcp/resource")
	return slices.Contains(catalog.Resources, resource{name, uri})
}

func lifecycle(t *runner.T) {
	const name = "cycled"
	check := func(after, want string) {
		t.Equal("status after "+after, status(t, name), want)
		t.Equal("resource offered after "+after, offers(t, name, "note://first"), want == "connected")
	}
	add(t, name, fixture.MCPCommand)
	t.Events().Await("mcp.status.changed", runner.Containing(name))
	elsewhere := scene.Elsewhere(t)
	for _, op := range []string{"POST " + serverPath + "/disconnect", "POST " + serverPath + "/connect", "DELETE " + serverPath} {
		t.Call(http.StatusNotFound, op, runner.Path(name), elsewhere)
		t.Shows(op, "location")
	}
	check("adding", "connected")
	t.Call(http.StatusNoContent, "POST "+serverPath+"/disconnect", runner.Path(name))
	check("disconnecting", "disabled")
	t.Call(http.StatusNoContent, "POST "+serverPath+"/connect", runner.Path(name))
	check("connecting", "connected")
	t.Call(http.StatusNoContent, "DELETE "+serverPath, runner.Path(name))
	check("removing", "")
	t.Call(http.StatusNotFound, "POST "+serverPath+"/connect", runner.Path(name))
}

func missingProgram(t *runner.T) {
	add(t, "missing", []string{"./absent"})
	t.Equal("status", status(t, "missing"), "failed")
}

func toolCall(t *runner.T) {
	type note struct {
		Text string `json:"text"`
	}
	const name = "called"
	add(t, name, fixture.MCPCommand)
	host := serve(t)
	stuck := host.config("/stall/tools/call")
	stuck.Codemode, stuck.Timeout.Execution = new(false), 100
	lend(t, "coded", host.config("/"))
	lend(t, "stuck", stuck)
	// A server is connected before its tools are in place, and no event says when they are.
	t.Eventually("the model is offered the tool", func() bool {
		s := scene.New(t)
		s.Turn("hello")
		_, offered := s.LastRequest().Tool(name + "_add")
		_, offeredToo := s.LastRequest().Tool("stuck_wait")
		return offered && offeredToo && s.LastRequest().Mentions("coded")
	})
	s := scene.New(t.Within(beforeTheDefault))
	s.Turn("Keep a note.", mockmodel.Call("stuck_wait", struct{}{}), mockmodel.Call(name+"_add", note{"second"}))
	_, direct := s.LastRequest().Tool("coded_wait")
	t.True(!direct, "the model is offered a tool of a server in code mode directly")
	t.Contains("what the model was told of the stuck call", s.LastRequest().Texts("tool")[0], "timed out")
	t.Equal("what the model was told", s.LastRequest().Last("tool"), "kept second")
	t.Events().Await("mcp.resources.changed", runner.Containing(name))
	t.Eventually("the new resource is offered", func() bool { return offers(t, name, "note://second") })
	t.Call(http.StatusNoContent, "DELETE "+serverPath, runner.Path(name))
	t.Shows(addOp, "config.codemode", "config.timeout.execution")
}
