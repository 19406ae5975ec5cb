package plugin

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// gated is a repository whose activation cannot settle before the case writes the file "open". That makes
// the window before settling, otherwise a race, as long as the case needs.
var gated = &runner.Location{Git: true, Files: fixture.Gate}

var activationCases = []runner.Case{{
	ID:       "plugin/activation/settles",
	Claim:    "Until a Location's plugins settle, info answers, catalogs are partial and the VCS summary has no provider; then all fill.",
	Location: gated,
	Run:      settles,
}, {
	ID:       "plugin/activation/no-barrier",
	Claim:    "The model catalog waits for plugin activation only so long, and then answers with the declared 503.",
	Location: gated,
	Slow:     true,
	Run: func(t *runner.T) {
		t.Cleanup(func() { t.WriteFile("open", "") })
		t.Equal("error", t.Call(http.StatusServiceUnavailable, "GET /api/model").Tag(), "ServiceUnavailableError")
	},
}}

func settles(t *runner.T) {
	const getProvider = "GET /api/provider/{providerID}"
	mock := runner.Path(mockmodel.ProviderID)
	gateIsActive := func() bool {
		isActiveGate := func(p info) bool { return p.ID == "gate" && p.State.Status == "active" }
		return slices.ContainsFunc(runner.Data[[]info](t, "GET /api/plugin"), isActiveGate)
	}
	vcsProvider := func() string {
		return runner.Data[struct{ Provider string }](t, "GET /api/vcs").Provider
	}

	t.True(!gateIsActive(), "a plugin is active before its setup has ended")
	t.Call(http.StatusOK, "GET /api/info")
	t.Call(http.StatusNotFound, getProvider, mock)
	t.Equal("VCS provider before settling", vcsProvider(), "")

	t.WriteFile("open", "")
	for _, catalog := range []string{"plugin", "provider", "model", "integration", "agent", "command", "skill", "reference", "websearch"} {
		t.Events().Await(catalog+".updated", runner.InDir(t.Dir()))
	}
	t.Eventually("the plugin is active", gateIsActive)
	t.Eventually("the VCS summary has its provider", func() bool { return vcsProvider() == "git" })
	t.Call(http.StatusOK, getProvider, mock)
}
