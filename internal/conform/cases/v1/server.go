package v1

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var serverCases = []runner.Case{{
	ID:       "v1/server/health",
	Claim:    "The health route gives the server's version.",
	ReadOnly: true,
	Run:      health,
}, {
	ID:      "v1/server/password-variable",
	Claim:   "1.x takes its password from OPENCODE_SERVER_PASSWORD, whatever OPENCODE_PASSWORD says.",
	Profile: &runner.Profile{Name: "v1-two-passwords", Env: map[string]string{"OPENCODE_PASSWORD": "password-of-2.x"}},
	Run: func(t *runner.T) {
		t.Call(http.StatusOK, "GET /global/health")
		t.Equal("status with the other password", t.Raw("GET", "/global/health", runner.Auth("opencode", "password-of-2.x")).Status, http.StatusUnauthorized)
	},
}, {
	ID:    "v1/server/log",
	Claim: "A client's log entry reaches the server's log file.",
	Run:   logEntry,
}, {
	ID:    "v1/server/no-account",
	Claim: "Without an account there is no organisation and no managed provider.",
	Run:   noAccount,
}, {
	ID:     "v1/server/global-config",
	Claim:  "A change to the global configuration is stored and disposes of every Instance, as global.dispose does.",
	Server: runner.OwnServer,
	Run:    globalConfig,
}, {
	ID:       "v1/server/project-config",
	Claim:    "A change to a project's configuration takes effect in its next Instance.",
	Location: &runner.Location{},
	Run:      projectConfig,
}}

type settings struct {
	Username string `json:"username"`
}

func health(t *runner.T) {
	type report struct {
		Healthy bool
		Version string
	}
	t.Equal("health", runner.Body[report](t, "GET /global/health"), report{true, t.Version()})
	t.Equal("health of the preview", runner.Body[report](t, "GET /api/health"), report{Healthy: true})
}

func logEntry(t *runner.T) {
	type entry struct {
		Service string `json:"service"`
		Level   string `json:"level"`
		Message string `json:"message"`
	}
	const text = "a line from a client"
	confirm(t, "POST /log", runner.JSON(entry{"ocsnap", "error", text}))
	t.Eventually("the entry is in a log file", func() bool {
		names, err := filepath.Glob(filepath.Join(t.Home(), ".local", "share", "opencode", "log", "*.log"))
		t.Must(err)
		return slices.ContainsFunc(names, func(name string) bool {
			content, err := os.ReadFile(name)
			return err == nil && strings.Contains(string(content), text)
		})
	})
}

func noAccount(t *runner.T) {
	console := runner.Body[struct{ ConsoleManagedProviders []string }](t, "GET /experimental/console")
	t.Equal("managed providers", len(console.ConsoleManagedProviders), 0)
	t.Equal("organisations", len(runner.Body[struct{ Orgs []struct{} }](t, "GET /experimental/console/orgs").Orgs), 0)
}

func globalConfig(t *runner.T) {
	events := t.Events()
	want := settings{"changed"}
	t.Call(http.StatusOK, "GET /config")
	t.Call(http.StatusOK, "PATCH /global/config", runner.JSON(want))
	events.Await("server.instance.disposed", runner.InDir(t.Dir()))
	events.Await("global.disposed")
	t.Equal("global configuration", runner.Body[settings](t, "GET /global/config"), want)
	t.Equal("configuration of the Instance", runner.Body[settings](t, "GET /config"), want)

	confirm(t, "POST /global/dispose")
	events.Await("server.instance.disposed", runner.InDir(t.Dir()))
	events.Await("global.disposed")
}

func projectConfig(t *runner.T) {
	want := settings{"changed"}
	t.Equal("answer", runner.Body[settings](t, "PATCH /config", runner.JSON(want)), want)
	t.Events().Await("server.instance.disposed", runner.InDir(t.Dir()))
	t.About("PATCH /config").True(runner.Body[settings](t, "GET /config") == want, "the change has no effect")
}
