// Package mcp holds the cases about the MCP servers that an Instance starts, with a real one on stdio.
package mcp

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return []runner.Case{{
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
		Claim:    "Outside code mode the model calls an MCP tool as server_tool, and a resource that it adds is announced.",
		Location: fixture.Stocked,
		Run:      toolCall,
	}}
}

const serverPath = "/api/experimental/mcp/{server}"

func add(t *runner.T, name string, command []string) {
	type config struct {
		Type     string   `json:"type"`
		Command  []string `json:"command"`
		Codemode bool     `json:"codemode"`
	}
	body := struct {
		Config config `json:"config"`
	}{config{Type: "local", Command: command}}
	scene.Activated(t)
	t.Call(http.StatusNoContent, "PUT "+serverPath, runner.Path(name), runner.JSON(body))
}

// status is empty for a server that is not listed.
func status(t *runner.T, name string) string {
	for _, server := range runner.Data[[]struct {
		Name   string
		Status struct{ Status string }
	}](t, "GET /api/mcp") {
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
	// A server is connected before its tools are in place, and no event says when they are.
	t.Eventually("the model is offered the tool", func() bool {
		s := scene.New(t)
		s.Turn("hello")
		_, offered := s.LastRequest().Tool(name + "_add")
		return offered
	})
	s := scene.New(t)
	s.Turn("Keep a note.", mockmodel.Call(name+"_add", note{"second"}))
	t.Equal("what the model was told", s.LastRequest().Last("tool"), "kept second")
	t.Events().Await("mcp.resources.changed", runner.Containing(name))
	t.Eventually("the new resource is offered", func() bool { return offers(t, name, "note://second") })
	t.Call(http.StatusNoContent, "DELETE "+serverPath, runner.Path(name))
}
