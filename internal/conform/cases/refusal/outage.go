package refusal

import (
	"crypto/rand"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const unavailable = "ServiceUnavailableError"

var outageCases = []runner.Case{{
	ID:    "refusal/outage/model",
	Claim: "Text that the provider refuses to generate is answered with the declared error, in a session and outside one.",
	Run:   modelRefuses,
}, {
	ID:       "refusal/outage/websearch",
	Claim:    "A web search whose provider fails is answered with 503.",
	Location: scene.Workshop,
	Run: func(t *runner.T) {
		scene.Activated(t)
		scene.Refuses(t, http.StatusServiceUnavailable, unavailable, "POST /api/websearch", body(`{"query": "owls", "providerID": "down"}`))
	},
}, {
	ID:       "refusal/outage/vcs-init",
	Claim:    "Making a repository is refused with 400 for an unknown provider, 501 for one that cannot, and 503 for one that fails.",
	Location: scene.Workshop,
	Run:      initFails,
}, {
	ID:    "refusal/outage/merge-base",
	Claim: "A diff against a base that does not exist is answered with 503.",
	Run: func(t *runner.T) {
		scene.Activated(t)
		scene.Refuses(t, http.StatusServiceUnavailable, unavailable, "GET /api/vcs/diff", runner.Query("mode", "branch"), runner.Query("base", "absent"))
	},
}, {
	ID:       "refusal/outage/command",
	Claim:    "A command whose attachment cannot be read fails with its declared error, and adds nothing to the session.",
	Location: scene.Workshop,
	Run:      commandFails,
}, {
	ID:      "refusal/outage/terminal",
	Claim:   "Where the daemon's program is missing, a new terminal is answered with 503.",
	Profile: scene.NewMachine,
	Unix:    true,
	Run: func(t *runner.T) {
		scene.Refuses(t, http.StatusServiceUnavailable, unavailable, "POST /api/experimental/session/{sessionID}/terminal",
			runner.Path("ses_any"), body(`{"command": "/bin/cat", "args": [], "title": "none", "env": {}}`))
	},
}, {
	ID:       "refusal/outage/default-model",
	Claim:    "The default Model waits for plugin activation only so long, and then answers with 503.",
	Location: &runner.Location{Files: fixture.Gate},
	Slow:     true,
	Run: func(t *runner.T) {
		t.Cleanup(func() { t.WriteFile("open", "") })
		scene.Refuses(t, http.StatusServiceUnavailable, unavailable, "GET /api/model/default")
	},
}}

func modelRefuses(t *runner.T) {
	type request struct {
		Prompt string `json:"prompt"`
	}
	refusal := mockmodel.Reply{Status: http.StatusUnauthorized, Text: "key revoked"}
	s := scene.New(t)
	s.Script(refusal)
	scene.Refuses(t, http.StatusServiceUnavailable, unavailable, "POST /api/session/{sessionID}/generate", s.Path(), runner.JSON(request{"in a session"}))

	match := mockmodel.Match{Prompt: "prompt " + rand.Text()}
	t.Model().Queue(match, refusal)
	const stateless = "POST /api/experimental/generate"
	status, tag := http.StatusServiceUnavailable, unavailable
	if declares(t, stateless, http.StatusBadGateway) {
		status, tag = http.StatusBadGateway, "ProviderRequestError"
	}
	scene.Refuses(t, status, tag, stateless, runner.JSON(request{match.Prompt}))
}

func initFails(t *runner.T) {
	const op = "POST /api/vcs/init"
	scene.Activated(t)
	scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", op, runner.Query("provider", "absent"))
	t.Call(http.StatusNotImplemented, op, runner.Query("provider", "bare"))
	scene.Refuses(t, http.StatusServiceUnavailable, unavailable, op, runner.Query("provider", "down"))
	t.True(!t.Exists(".git"), "a refused request made a repository")
}

func commandFails(t *runner.T) {
	scene.Activated(t)
	s := scene.New(t)
	scene.Refuses(t, http.StatusInternalServerError, "CommandExecutionError", "POST /api/session/{sessionID}/command", s.Path(),
		body(`{"name": "shout", "text": "this", "files": [{"uri": "file:///ocsnap-absent-file"}]}`))
	t.Equal("pending items", len(s.Inbox()), 0)
}
