package mcp

import (
	"net/http"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var settingCases = []runner.Case{{
	ID:       "mcp/local/settings",
	Claim:    "A local MCP server's command gets its folder and variables, and is not started if the server is disabled.",
	Location: fixture.Stocked,
	Unix:     true,
	Run:      localSettings,
}, {
	ID:       "mcp/location",
	Claim:    "An MCP server is added to one Location, and is not listed in another.",
	Location: fixture.Stocked,
	Run:      ofLocation,
}}

func localSettings(t *runner.T) {
	scene.Activated(t)
	dir := t.NewDir(runner.Location{})
	// The command only notes how it was started, and so fails as a server.
	noting := func(file string) config {
		return config{Type: "local", Command: []string{"/bin/sh", "-c", `echo "$(pwd) $GIVEN" > "$0"`, filepath.Join(dir, file)}}
	}
	placed, off := noting("placed"), noting("off")
	placed.Cwd, placed.Environment = dir, map[string]string{"GIVEN": "a value"}
	off.Disabled = true
	t.Equal("status of the disabled server", lend(t, "off", off), "disabled")
	lend(t, "plain", noting("plain"))
	lend(t, "placed", placed)
	t.Equal("folder and variable by default", t.ReadFile(filepath.Join(dir, "plain")), t.Dir()+" \n")
	t.True(t.ReadFile(filepath.Join(dir, "placed")) == dir+" a value\n", "the command lacks the folder or the variable that it was given")
	t.True(!t.Exists(filepath.Join(dir, "off")), "the disabled server was started")
	t.Shows(addOp, "config.command", "config.cwd", "config.environment", "config.disabled")
}

func ofLocation(t *runner.T) {
	here, elsewhere := runner.In(t.Dir()), scene.Elsewhere(t)
	for name, in := range map[string][2]runner.Option{"near": {here, elsewhere}, "far": {elsewhere, here}} {
		put(t, name, config{Type: "local", Command: []string{"./absent"}, Disabled: true}, in[0])
		t.Equal("status of "+name+" where it was added", status(t, name, in[0]), "disabled")
		t.Equal("status of "+name+" in another Location", status(t, name, in[1]), "")
		t.Call(http.StatusNoContent, "DELETE "+serverPath, runner.Path(name), in[0])
	}
	t.Shows(addOp, "server", "location")
}
