package integration

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const connectKey = "POST /api/integration/{integrationID}/connect/key"

var methodCases = []runner.Case{{
	ID:    "integration/methods",
	Claim: "An Integration offers methods of five kinds: API key, OAuth, command, environment and external.",
	Run:   methodKinds,
}, {
	ID:    "integration/environment",
	Claim: "A variable that an Integration names is a connection once it is set.",
	Run:   environment,
}, {
	ID:    "integration/key",
	Claim: "Connecting with a key needs no attempt: the connection is there once the call returns.",
	Run:   key,
}, {
	ID:    "integration/external",
	Claim: "Connecting to an external credential source leaves a connection that holds no secret.",
	Run:   external,
}, {
	ID:     "integration/well-known",
	Claim:  "A host that publishes /.well-known/opencode becomes an Integration with a command method.",
	Server: runner.OwnServer, // The server would ask the host again after the case has closed it.
	Run:    wellKnown,
}}

type keyInput struct {
	Key    string `json:"key"`
	Label  string `json:"label"`
	Answer region `json:"answer,omitzero"`
}

func methodKinds(t *runner.T) {
	scene.Activated(t)
	all := runner.Data[[]info](t, "GET /api/integration")
	found := fixture.Find(t, "vault", all, func(i info) bool { return i.ID == "vault" })
	t.Equal("name", found.Name, "Vault")
	var kinds []string
	for _, m := range found.Methods {
		kinds = append(kinds, m.Type)
	}
	slices.Sort(kinds)
	t.Equal("kinds of method", slices.Compact(kinds), []string{"command", "env", "external", "key", "oauth"})
	external := slices.DeleteFunc(slices.Clone(found.Methods), func(m method) bool { return m.Type != "external" })
	t.Equal("external methods", scene.Sorted(scene.Each(external, func(m method) string { return m.ID })...), []string{"agent", "keychain"})
	t.Equal("methods when it is read alone", get(t, "vault").Methods, found.Methods)
}

func environment(t *runner.T) {
	connected := slices.Contains(get(t, "vault").Connections, connection{Type: "env", Name: "VAULT_KEY"})
	t.True(connected, "the variable is not among the connections")
	t.Call(http.StatusNotFound, "GET /api/integration/{integrationID}", runner.Path("vault"), elsewhere)
	t.Shows("GET /api/integration/{integrationID}", "location")
}

func key(t *runner.T) {
	scene.Activated(t)
	t.Call(http.StatusNoContent, connectKey, runner.Path("vault"), runner.JSON(keyInput{Key: "typed-in-key", Label: "key"}))
	checkConnected(t, "key", "key", secret{Type: "key", Key: "typed-in-key"})
	t.Events().Await("credential.updated")
	second := runner.JSON(keyInput{"regional-key", "key with an answer", region{"north"}})
	t.Call(http.StatusNotFound, connectKey, runner.Path("vault"), second, elsewhere)
	t.Call(http.StatusNoContent, connectKey, runner.Path("vault"), second)
	checkConnected(t, "key with an answer", "key", secret{Type: "key", Key: "regional-key", Metadata: region{"north"}})
	t.Shows(connectKey, "key", "label", "answer", "location")
}

func external(t *runner.T) {
	const op = "POST /api/integration/{integrationID}/connect/external"
	scene.Activated(t)
	t.Call(http.StatusNoContent, op, runner.Path("vault"), runner.JSON(methodInput{MethodID: "keychain", Label: "external"}))
	checkConnected(t, "external", "external", secret{Type: "external"})
	// Only this method has a form, so the other would refuse the answer.
	second := runner.JSON(methodInput{"agent", "external with an answer", region{"south"}})
	t.Call(http.StatusNotFound, op, runner.Path("vault"), second, elsewhere)
	t.Call(http.StatusNoContent, op, runner.Path("vault"), second)
	checkConnected(t, "external with an answer", "external", secret{Type: "external", Metadata: region{"south"}})
	t.Shows(op, "methodID", "label", "answer", "location")
}

func wellKnown(t *runner.T) {
	type source struct {
		URL string `json:"url"`
	}
	host := http.NewServeMux()
	host.HandleFunc("GET /.well-known/opencode", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"auth": {"command": ["git", "version"], "env": "HOST_TOKEN"}}`)
	})
	url := fixture.Serve(t, host)

	scene.Activated(t)
	const op = "POST /api/experimental/integration/wellknown"
	t.Call(http.StatusBadRequest, op, runner.JSON(source{fixture.Serve(t, http.NotFoundHandler())}))
	t.Call(http.StatusNotFound, op, runner.JSON(source{url}), runner.In(filepath.Join(t.Dir(), "absent")))
	t.Call(http.StatusNoContent, op, runner.JSON(source{url}))
	all := runner.Data[[]info](t, "GET /api/integration")
	found := fixture.Find(t, "the host", all, func(i info) bool { return i.ID == url })
	fixture.Find(t, "its command method", found.Methods, func(m method) bool { return m.Type == "command" })
	t.Shows(op, "url", "location")
}
