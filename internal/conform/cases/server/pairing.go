package server

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const redeem = "GET /auth/connect/{code}"

var pairingCases = []runner.Case{{
	ID:    "server/pairing/token",
	Claim: "A pairing code is good for one token, which then serves as the password.",
	Run:   pairForToken,
}, {
	ID:    "server/pairing/browser",
	Claim: "A browser that redeems a pairing code is sent to the web app with a cookie that authenticates it.",
	Run:   pairBrowser,
}}

func pair(t *runner.T) runner.Option {
	pairing := runner.Body[struct {
		Code      string
		ExpiresIn int `json:"expires_in"`
	}](t, "POST /api/pair")
	t.Secret(pairing.Code)
	t.True(pairing.ExpiresIn > 0, "the pairing code has expired already")
	return runner.Path(pairing.Code)
}

func pairForToken(t *runner.T) {
	code := pair(t)
	asJSON := runner.Header("Accept", "application/json")
	session := runner.Body[struct{ Token string }](t, redeem, code, asJSON, runner.NoAuth())
	t.Secret(session.Token)
	t.True(session.Token != t.Password(), "the token is the server's password")
	t.Call(http.StatusOK, "GET /api/info", runner.Auth("opencode", session.Token))
	t.Call(http.StatusUnauthorized, redeem, code, asJSON, runner.NoAuth())
	t.Shows(redeem, "code")
}

func pairBrowser(t *runner.T) {
	code := pair(t)
	asHTML := runner.Header("Accept", "text/html")
	res := t.Call(http.StatusFound, redeem, code, asHTML, runner.NoAuth())
	t.Equal("redirect", res.Header.Get("Location"), "/")
	cookie, err := http.ParseSetCookie(res.Header.Get("Set-Cookie"))
	if err != nil {
		t.Fatalf("the redirect sets no cookie")
	}
	t.Secret(cookie.Value)
	t.True(cookie.HttpOnly, "scripts can read the cookie")
	t.Call(http.StatusOK, "GET /api/info", runner.NoAuth(), runner.Header("Cookie", cookie.Name+"="+cookie.Value))
	t.Call(http.StatusUnauthorized, redeem, code, asHTML, runner.NoAuth())
}
