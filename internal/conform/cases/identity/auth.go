package identity

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

var authCases = []runner.Case{{
	ID:       "auth/challenge",
	Claim:    "A request without a credential gets a typed 401 with a Basic challenge.",
	ReadOnly: true,
	Run:      guarded(challenges),
}, {
	ID:       "auth/exact-credential",
	Claim:    "Only the user opencode with the exact password, sent as Basic, is let in.",
	ReadOnly: true,
	Run:      guarded(exactCredential),
}, {
	ID:       "auth/before-routing",
	Claim:    "Without a credential, neither the document nor which routes exist is revealed.",
	ReadOnly: true,
	Run:      guarded(revealsNothing),
}, {
	ID:       "auth/preflight",
	Claim:    "A browser's preflight needs no credential.",
	ReadOnly: true,
	Run:      preflight,
}, {
	ID:       "auth/declared",
	Claim:    "The document says that the server wants a credential, and of which kind.",
	ReadOnly: true,
	Run:      guarded(declaresSecurity),
}, {
	ID:       "auth/query-token",
	Claim:    "The server takes no credential in a way that the document does not name.",
	ReadOnly: true,
	Run:      guarded(queryToken),
}}

func guarded(run func(*runner.T)) func(*runner.T) {
	return func(t *runner.T) {
		if t.Password() == "" {
			t.Skipf("the server was attached without a password")
		}
		run(t)
	}
}

func challenges(t *runner.T) {
	res := t.Call(http.StatusUnauthorized, getInfo, runner.NoAuth())
	t.Equal("error", res.Tag(), "UnauthorizedError")
	scheme, _, _ := strings.Cut(res.Header.Get("WWW-Authenticate"), " ")
	t.Equal("scheme of the challenge", scheme, "Basic")
}

func exactCredential(t *runner.T) {
	t.Call(http.StatusOK, getInfo, runner.Auth(traffic.User, t.Password()))
	for _, wrong := range []struct {
		what   string
		option runner.Option
	}{
		{"another user", runner.Auth("admin", t.Password())},
		{"an empty password", runner.Auth(traffic.User, "")},
		{"the password and more", runner.Auth(traffic.User, t.Password()+"x")},
		{"the start of the password", runner.Auth(traffic.User, t.Password()[:len(t.Password())-1])},
		{"the password as a Bearer token", runner.Header("Authorization", "Bearer "+t.Password())},
		{"a Basic value that is not base64", runner.Header("Authorization", "Basic !")},
	} {
		t.Equal("status with "+wrong.what, t.Try(getInfo, wrong.option).Status, http.StatusUnauthorized)
	}
}

func revealsNothing(t *runner.T) {
	for _, path := range []string{"/openapi.json", "/api/ocsnap-absent"} {
		t.Equal("status of "+path, t.Raw(http.MethodGet, path, runner.NoAuth()).Status, http.StatusUnauthorized)
	}
}

func preflight(t *runner.T) {
	const origin = "http://localhost:3000"
	res := t.Raw(http.MethodOptions, "/api/info", runner.NoAuth(),
		runner.Header("Origin", origin), runner.Header("Access-Control-Request-Method", http.MethodGet))
	t.Equal("status", res.Status, http.StatusNoContent)
	t.Equal("allowed origin", res.Header.Get("Access-Control-Allow-Origin"), origin)
}

func declaresSecurity(t *runner.T) {
	t.Call(http.StatusUnauthorized, getInfo, runner.NoAuth())
	security := t.Spec().Find(getInfo).Node.Get("security")
	if security == nil {
		security = t.Document().At("/security")
	}
	t.About(getInfo).True(security.Len() > 0, "%s: wants a credential, the document declares no security", getInfo)
}

func queryToken(t *runner.T) {
	const name = "auth_token"
	token := func(password string) runner.Option {
		return runner.Query(name, base64.StdEncoding.EncodeToString([]byte(traffic.User+":"+password)))
	}
	t.Call(http.StatusUnauthorized, getInfo, runner.Invalid(), runner.NoAuth(), token(t.WrongPassword()))
	if t.Attached() {
		t.Skipf("the password in a URL could end up in a proxy's log")
	}
	if t.Try(getInfo, runner.Invalid(), runner.NoAuth(), token(t.Password())).Status != http.StatusOK {
		return
	}
	for _, scheme := range t.Document().At("/components/securitySchemes").Members() {
		if scheme.Resolve().Get("name").Text() == name {
			return
		}
	}
	t.About(getInfo).Errorf("%s: takes the credential from ?%s, which the document does not name", getInfo, name)
}
