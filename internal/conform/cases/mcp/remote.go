package mcp

import (
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// beforeTheDefault ends a wait for a timeout before the server's own, of 30 s, would.
const beforeTheDefault = 20 * time.Second

var remoteCases = []runner.Case{{
	ID:       "mcp/remote/settings",
	Claim:    "A remote MCP server is called at its URL, with its headers and in the protocol that is asked for, and fails at its timeouts.",
	Location: fixture.Stocked,
	Run:      remoteSettings,
}, {
	ID:       "mcp/remote/oauth",
	Claim:    "A remote MCP server is an Integration, whose OAuth attempt uses the client, scope, callback and metadata that were given.",
	Location: fixture.Stocked,
	Run:      remoteOAuth,
}}

func remoteSettings(t *runner.T) {
	h := serve(t)
	scene.Activated(t)
	probing := h.config("/probing")
	probing.Protocol, probing.Headers = "auto", map[string]string{greetingHeader: "hello"}
	t.Equal("status by default", lend(t, "remote", h.config("/default")), "connected")
	t.Equal("opening by default", h.opening("/default"), opening{Method: "initialize"})
	t.Equal("status after probing", lend(t, "probing", probing), "connected")
	t.Equal("opening of a probe", h.opening("/probing"), opening{"server/discover", "hello"})

	modern, silent, toolless := h.config("/modern"), h.config("/stall/initialize"), h.config("/stall/tools/list")
	modern.Protocol, silent.Timeout.Startup, toolless.Timeout.Catalog = "2026-07-28", 50, 50
	t.Equal("status without the revision that is required", lend(t, "modern", modern), "failed")
	t.Equal("status past the timeout for starting", lend(t.Within(beforeTheDefault), "silent", silent), "failed")
	t.Equal("status past the timeout for listing", lend(t.Within(beforeTheDefault), "toolless", toolless), "failed")
	t.Equal("status of a local server", lend(t, "local", config{Type: "local", Command: []string{"./absent"}}), "failed")
	t.Shows(addOp, "config")
}

func remoteOAuth(t *runner.T) {
	h := serve(t)
	scene.Activated(t)
	integrationOf := func(name, oauth string) string {
		c := h.config("/" + name)
		c.OAuth, c.Disabled = []byte(oauth), true
		lend(t, name, c)
		type server struct{ Name, IntegrationID string }
		return fixture.Find(t, name, runner.Data[[]server](t, "GET /api/mcp"), func(s server) bool { return s.Name == name }).IntegrationID
	}
	t.True(integrationOf("open", "false") == "", "a server without OAuth is an Integration")

	spare, err := t.Seal().Listen(0)
	t.Must(err)
	port := spare.Addr().(*net.TCPAddr).Port
	// The redirect has no port, so that only callback_port says where the server listens.
	const redirect = "http://localhost/back"
	id := integrationOf("guarded", fmt.Sprintf(
		`{"client_id": "the-client", "client_secret": "known-to-the-client", "scope": "notes", "callback_port": %d, "redirect_uri": %q, "auth_server_metadata_url": %q}`,
		port, redirect, h.url+"/metadata"))
	t.Must(spare.Close())
	attempt := runner.Data[struct{ URL string }](t, "POST /api/integration/{integrationID}/connect/oauth", runner.Path(id), runner.JSON(struct {
		MethodID string `json:"methodID"`
	}{id}))
	page, err := url.Parse(attempt.URL)
	if err != nil {
		t.Fatalf("the attempt has no URL to sign in at")
	}
	query := page.Query()
	t.Equal("page to sign in at", page.Path, "/sign-in")
	t.Equal("client, scope and redirect", []string{query.Get("client_id"), query.Get("scope"), query.Get("redirect_uri")}, []string{"the-client", "notes", redirect})

	t.At(fmt.Sprint("http://127.0.0.1:", port), "").Raw(http.MethodGet, "/back", runner.Query("state", query.Get("state")), runner.Query("code", "granted"))
	t.Eventually("the server asks for a token", func() bool { return h.exchanged() != nil })
	t.True(h.exchanged().Get("client_secret") == "known-to-the-client", "the server asks for a token without the client's secret")
	t.Shows(addOp, "config.oauth")
}
