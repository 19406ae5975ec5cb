package location

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var instanceCases = []runner.Case{{
	ID:       "location/instance/own-configuration",
	Claim:    "Configuration belongs to the Instance: one Location's agent does not exist in another of the same server.",
	Location: fixture.Stocked,
	Run:      ownConfiguration,
}, {
	ID:       "location/instance/evict",
	Claim:    "Evicting a Location shuts its Instance down and runs its plugins' cleanup; the next use sets them up again.",
	Location: &runner.Location{Files: fixture.Cleanup},
	Run:      evict,
}, {
	ID:       "location/instance/reload",
	Claim:    "Reloading shuts every loaded Location down and builds it anew.",
	Server:   runner.OwnServer,
	Location: &runner.Location{Files: fixture.Cleanup},
	Run:      reload,
}}

func ownConfiguration(t *runner.T) {
	const op = "GET /api/agent/{agentID}"
	elsewhere := runner.In(t.Server().Dir)
	scene.Activated(t)
	scene.Activated(t, elsewhere)
	t.Call(http.StatusOK, op, runner.Path("critic"))
	t.Call(http.StatusNotFound, op, runner.Path("critic"), elsewhere)
	t.True(loaded(t, t.Dir()) && loaded(t, t.Server().Dir), "the two Instances are not both loaded")
	t.Shows(op, "location")
}

func loaded(t *runner.T, dir string) bool {
	return slices.Contains(runner.Body[[]place](t, "GET /api/debug/location"), place{dir})
}

func evict(t *runner.T) {
	scene.Activated(t)
	t.Call(http.StatusNoContent, "DELETE /api/debug/location", runner.In(t.NewDir(runner.Location{})))
	t.True(loaded(t, t.Dir()), "a Location in use is not listed as loaded")

	t.Call(http.StatusNoContent, "DELETE /api/debug/location")
	t.Events().Await("location.shutdown", runner.InDir(t.Dir()))
	t.True(!loaded(t, t.Dir()), "the evicted Location is still listed as loaded")
	t.Equal("the plugin's journal after eviction", t.ReadFile("journal"), "setup\ncleanup\n")

	scene.Activated(t)
	t.Equal("the plugin's journal after the next use", t.ReadFile("journal"), "setup\ncleanup\nsetup\n")
	t.Shows("DELETE /api/debug/location", "location")
}

func reload(t *runner.T) {
	events := t.Events()
	scene.Activated(t)
	t.Call(http.StatusNoContent, "POST /api/location/reload")
	events.Await("location.shutdown", runner.InDir(t.Dir()))
	t.True(loaded(t, t.Dir()), "the Location is not loaded again")
	scene.Activated(t)
	t.Equal("the plugin's journal", t.ReadFile("journal"), "setup\ncleanup\nsetup\n")
}
