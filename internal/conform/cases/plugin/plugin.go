// Package plugin holds the cases about local plugins on 2.x: how they load, how their activation settles,
// and the RPC methods and tools that they register.
package plugin

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(loadCases, activationCases, rpcCases, toolCases)
}

var loadCases = []runner.Case{{
	ID:       "plugin/load/discovery",
	Claim:    "Plugins load from plugin/ and plugins/, as JavaScript, TypeScript or a folder, and import @opencode/plugin without an install.",
	Location: fixture.Stocked,
	Run:      discovery,
}, {
	ID:       "plugin/load/failures",
	Claim:    "A plugin that throws, has the shape of 1.x or imports the package of 1.x is listed as failed, with the cause.",
	Location: fixture.Stocked,
	Run:      failures,
}, {
	ID:       "plugin/updates",
	Claim:    "Local plugins are never outdated, and only a package in the inventory can be updated.",
	Location: fixture.Stocked,
	Run:      updates,
}, {
	ID:       "plugin/gui",
	Claim:    "A plugin's desktop bundle is served as it is on disk.",
	Needs:    []string{"GET /api/plugin/gui"},
	Location: fixture.Stocked,
	Run:      gui,
}}

type info struct {
	ID     string
	Source struct {
		Type, Path string
		Outdated   bool
	}
	State struct{ Status, Error string }
}

// inFile finds a plugin by its path below .opencode, since one that failed to load has no id.
// For a folder, 2.1 gives the path of its index file and 2.2 that of the folder.
func inFile(t *runner.T, plugins []info, name string) info {
	path := filepath.Join(t.Dir(), ".opencode", name)
	return fixture.Find(t, name, plugins, func(p info) bool {
		return p.Source.Path == path || filepath.Dir(p.Source.Path) == path
	})
}

func settled(t *runner.T) []info {
	scene.Activated(t)
	return runner.Data[[]info](t, "GET /api/plugin")
}

func discovery(t *runner.T) {
	plugins := settled(t)
	for _, name := range []string{"plugin/singular.js", "plugins/typescript.ts", "plugins/folder", "plugins/bundled.js"} {
		t.Equal("state of "+name, inFile(t, plugins, name).State.Status, "active")
	}
	t.Equal("files that loading added", t.Git(t.Dir(), "status", "--porcelain", "--ignored"), "")
}

func failures(t *runner.T) {
	plugins := settled(t)
	for _, want := range []struct{ name, cause string }{
		{"plugins/throws.js", "setup failed on purpose"},
		{"plugins/legacy.js", "default definition"},
		{"plugins/uninstalled.js", "failed to load"},
	} {
		state := inFile(t, plugins, want.name).State
		t.Equal("state of "+want.name, state.Status, "failed")
		t.Contains("error of "+want.name, state.Error, want.cause)
	}
}

func updates(t *runner.T) {
	const check, upgrade = "POST /api/plugin/check", "POST /api/plugin/update"
	type update struct {
		Targets []string `json:"targets"`
	}
	before := settled(t)
	checked := runner.Data[[]info](t, check, runner.JSON(struct{}{}))
	t.True(!inFile(t, checked, "plugins/probe.js").Source.Outdated, "a local plugin is outdated")

	t.Call(http.StatusBadRequest, upgrade, runner.JSON(update{[]string{"probe"}}))
	t.Call(http.StatusNoContent, upgrade, runner.JSON(update{[]string{}}))
	t.True(slices.Equal(settled(t), before), "updating nothing changed the plugins")
	t.Call(http.StatusBadRequest, check, runner.JSON(struct {
		Target string `json:"target"`
	}{"probe"}))
	elsewhere := runner.Data[[]info](t, check, runner.JSON(struct{}{}), scene.Elsewhere(t))
	t.True(!slices.ContainsFunc(elsewhere, func(p info) bool { return p.ID == "probe" }), "the check of another Location has this one's plugin")
	t.Call(http.StatusNotFound, upgrade, runner.JSON(update{[]string{}}), runner.In(filepath.Join(t.Dir(), "absent")))
	t.Shows(check, "target", "location")
	t.Shows(upgrade, "targets", "location")
}

func gui(t *runner.T) {
	const op = "GET /api/plugin/gui"
	scene.Activated(t)
	bundle := runner.Data[struct{ Code string }](t, op, runner.Query("id", "folder"))
	t.Equal("code", bundle.Code, t.ReadFile(".opencode/plugins/folder/gui-experimental.js"))
	t.Call(http.StatusNotFound, op, runner.Query("id", "singular"))
	t.Call(http.StatusNotFound, op, runner.Query("id", "folder"), scene.Elsewhere(t))
	t.Shows(op, "id", "location")
}
