package server

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var configCases = []runner.Case{{
	ID:       "server/config/sources",
	Claim:    "A Location's configuration is listed by source: global first, then the project's, then the environment's.",
	Location: fixture.Stocked,
	Run:      configSources,
}, {
	ID:     "server/config/update",
	Claim:  "A shell that the server offers can be made the global default, and loaded Locations pick it up.",
	Server: runner.OwnServer, // It changes the configuration of every Location.
	Run:    configUpdate,
}}

type configEntry struct {
	Type, Path string
	Info       struct{ Username, Shell string }
}

func configSources(t *runner.T) {
	entries := runner.Body[[]configEntry](t, "GET /api/config")
	position := func(path string) int {
		return slices.IndexFunc(entries, func(e configEntry) bool { return e.Path == path })
	}
	global := position(filepath.Join(t.Home(), ".config", "opencode"))
	project := position(filepath.Join(t.Dir(), "opencode.json"))
	if global < 0 || project < 0 {
		t.Fatalf("the global folder and the project's opencode.json are not both listed")
	}
	t.Equal("username in the project's document", entries[project].Info.Username, "stocked")
	t.True(global < project && project < position(""), "the sources are not in order of priority")
	entries = runner.Body[[]configEntry](t, "GET /api/config", scene.Elsewhere(t))
	t.True(position(filepath.Join(t.Dir(), "opencode.json")) < 0, "the project's opencode.json is listed in another Location")
	t.Shows("GET /api/config", "location")
}

func configUpdate(t *runner.T) {
	type option struct {
		Path       string
		Acceptable bool
	}
	type patch struct {
		Shell *string `json:"shell"`
	}
	events := t.Events()
	scene.Activated(t)
	options := runner.Body[[]option](t, "GET /api/config/shell")
	shell := fixture.Find(t, "an acceptable shell", options, func(o option) bool { return o.Acceptable }).Path

	t.Call(http.StatusNoContent, "PATCH /api/experimental/config", runner.JSON(patch{&shell}))
	events.Await("config.updated", runner.InDir(t.Dir()))
	entries := runner.Body[[]configEntry](t, "GET /api/config")
	written := fixture.Find(t, "a document with the new shell", entries, func(e configEntry) bool { return e.Info.Shell == shell })
	t.Equal("folder of that document", filepath.Dir(written.Path), filepath.Join(t.Home(), ".config", "opencode"))
	t.Call(http.StatusNoContent, "PATCH /api/experimental/config", runner.JSON(patch{}))
	t.Eventually("the shell to be unset", func() bool {
		return !slices.ContainsFunc(runner.Body[[]configEntry](t, "GET /api/config"), func(e configEntry) bool { return e.Info.Shell != "" })
	})
	t.Shows("PATCH /api/experimental/config", "shell")
}
