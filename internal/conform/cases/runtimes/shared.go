package runtimes

import (
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// companion is the 2.x release that shares a home with the 1.x under test. Every home is a new folder in the seal.
const companion = "2.2.5"

var sharedDataCases = []runner.Case{{
	ID:      "runtimes/shared-data/2.x-first",
	Claim:   "1.x refuses to start on a database that 2.x made, and says why.",
	Runtime: runner.V1,
	Server:  runner.NoServer,
	Slow:    true,
	Run:     newerFirst,
}, {
	ID:      "runtimes/shared-data/1.x-first",
	Claim:   "2.x migrates the sessions of 1.x at its first start, and 1.x still keeps its document afterwards.",
	Runtime: runner.V1,
	Server:  runner.NoServer,
	Slow:    true,
	Run:     olderFirst,
}, {
	ID:      "runtimes/shared-data/own-database",
	Claim:   "The runtimes can share a home once OPENCODE_DB gives 2.x a database of its own.",
	Runtime: runner.V1,
	Server:  runner.NoServer,
	Slow:    true,
	Run:     ownDatabase,
}}

// newer is a running 2.x. The run's document is that of 1.x, so its answers are not checked against one.
type newer struct {
	t      *runner.T
	server *launcher.Server
}

func startNewer(t *runner.T, home string, env map[string]string) newer {
	program, err := launcher.Resolve(t.Context(), companion)
	t.Must(err)
	options := launcher.Options{Program: program, Config: mockmodel.Config(t.ModelURL()), Home: home, Env: env}
	server, err := launcher.Start(t.Context(), t.Seal(), options)
	t.Must(err)
	n := newer{t.At(server.URL, server.Password), server}
	t.Eventually("2.x has prepared its database", func() bool {
		var migration struct{ Status string }
		n.t.Raw(http.MethodGet, "/api/experimental/migration/v1").Decode(&migration)
		return migration.Status == "completed"
	})
	return n
}

func (n newer) has(sessionID string) bool {
	return n.t.Raw(http.MethodGet, "/api/session/"+sessionID).Status == http.StatusOK
}

func (n newer) createSession() string {
	var created struct{ Data identified }
	n.t.Raw(http.MethodPost, "/api/session", runner.JSON(struct{}{})).Decode(&created)
	if created.Data.ID == "" {
		n.t.Fatalf("2.x cannot create a session")
	}
	return created.Data.ID
}

func stop(t *runner.T, server *launcher.Server) {
	_, err := server.Stop()
	t.Must(err)
}

func on(home string) func(*launcher.Options) {
	return func(o *launcher.Options) { o.Home = home }
}

func createSession(older *runner.T) string {
	return runner.Body[identified](older, "POST /session", runner.JSON(struct{}{})).ID
}

func newerFirst(t *runner.T) {
	n := startNewer(t, "", nil)
	stop(t, n.server)

	options := t.LaunchOptions(nil)
	options.Home = n.server.Home
	_, err := launcher.Start(t.Context(), t.Seal(), options)
	if t.TrueOfProcess(err != nil, "1.x starts on a database of 2.x") && !strings.Contains(err.Error(), "has no session table") {
		t.Must(err)
	}
}

func olderFirst(t *runner.T) {
	older := t.Launch(nil)
	home, early := older.Home(), createSession(older)
	t.Equal("status of a preview prompt before", parkPrompt(older), http.StatusOK)
	stop(t, older.Server())

	n := startNewer(t, home, nil)
	t.True(n.has(early), "2.x has not migrated the session of 1.x")
	foreign := n.createSession()
	stop(t, n.server)

	older = t.Launch(nil, on(home))
	older.Call(http.StatusOK, "GET /session/{sessionID}", runner.Path(early))
	older.Call(http.StatusNotFound, "GET /session/{sessionID}", runner.Path(foreign))
	checkTurn(older, early)
	t.Equal("status of a preview prompt afterwards", parkPrompt(older), http.StatusOK)
}

// checkTurn runs a turn through the stable API of 1.x.
func checkTurn(older *runner.T, sessionID string) {
	type part struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	type message struct {
		Parts []part `json:"parts"`
	}
	prompt := runner.JSON(message{[]part{{"text", "Still there?"}}})
	answer := runner.Body[message](older, "POST /session/{sessionID}/message", runner.Path(sessionID), prompt)
	older.True(slices.Contains(answer.Parts, part{"text", mockmodel.DefaultText}), "1.x cannot run a turn")
}

// parkPrompt submits a prompt to the /api routes of 1.x without running it, and returns the status.
func parkPrompt(older *runner.T) int {
	path := "/api/session/" + createSession(older) + "/prompt"
	body := runner.Bytes("application/json", []byte(`{"prompt": {"text": "Parked."}, "resume": false}`))
	return older.Raw(http.MethodPost, path, body).Status
}

func ownDatabase(t *runner.T) {
	n := startNewer(t, "", map[string]string{"OPENCODE_DB": "opencode2.db"})
	foreign := n.createSession()
	older := t.Launch(nil, on(n.server.Home))
	own := createSession(older)
	checkTurn(older, own)
	t.True(n.has(foreign) && !n.has(own), "2.x does not have exactly its own sessions")
	older.Call(http.StatusNotFound, "GET /session/{sessionID}", runner.Path(foreign))
}
