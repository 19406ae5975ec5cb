package suite_test

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// These faults keep every schema, and no case was written for one of them alone.
var unwrittenFaults = []fault{
	{"what exists needs no password", "GET /api/session/*/message", openIfFound,
		"derived/unauthorized/session.message.list", `^without a credential: status 200, want 401`, false},
	{"the password in either case", "GET /api/session/*/form/*", admit(func(got, password string) bool { return strings.EqualFold(got, password) }),
		"derived/unauthorized/session.form.get", `^with the password in another case: status 200`, false},
	{"any user", "GET /api/pty/*/connect", admit(func(got, password string) bool { return got == password }),
		"derived/unauthorized/pty.connect", `^as another user: status 101`, false},
	{"a change is refused after it is made", "PUT /api/pty/*", refuseAfterwards,
		"derived/unauthorized/pty.update", `changed the answer of GET /api/pty/\{ptyID\}$`, false},
	{"a thing is refused after it is made", "POST /api/session", refuseAfterwards,
		"derived/unauthorized/session.create", `changed the answer of GET /api/session$`, false},
	{"an id's tail is ignored", "GET /api/session/*/inbox", cutID(3), "derived/damaged-id/session.inbox.list",
		`^sessionID extended: status 200, want 404 \(SessionNotFoundError\)`, false},
	{"a near miss removes the thing", "DELETE /api/shell/*", cutID(3), "derived/damaged-id/shell.remove", `changed the answer of GET /api/shell/\{id\}$`, false},
	{"a bad cursor starts over", "GET /api/session", retryWithout("cursor"), "derived/damaged-cursor/session.list", `^the cursor cut short: status 200`, false},
	{"a malformed id is unknown", "GET /api/session/*/context", proxytest.ChangeStatus(400, 404), "derived/malformed-id/session.context", `^a dash as sessionID: status 404`, false},
	{"a malformed location is none", "GET /api/skill", proxytest.WithoutQuery("location"), "derived/malformed-location/skill.list", `^status 200, want 400`, false},
	{"a file keeps its old content", "GET /api/fs/read/*", freeze(), "reread/file", `^GET /api/fs/read/\*: does not show a write on disk`, false},
	{"an export keeps its old title", "GET /api/experimental/session/*/export", freeze(), "reread/session/title", `export: does not show a new title`, false},
	{"any pairing code", "GET /auth/connect/*", proxytest.Answer(200, jsonType, `{"token":"anything"}`),
		"refusal/damaged-pairing", `^the code cut short: status 200`, false},
	{"too large is only bad", "PUT /api/experimental/session/*/instructions/entries/*", proxytest.ChangeStatus(413, 400), "refusal/large-entry", `want 413`, false},
}

// The faults do not meet, so one server has them all.
func TestFaultsThatNobodyWroteACaseFor(t *testing.T) {
	testenv.Live(t)
	o := options(t)
	all := proxytest.ChangeRequest(func(*http.Request, *proxytest.Upstream) {})
	for _, f := range unwrittenFaults {
		o.Run = append(o.Run, f.caseID)
		all = all.After(func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
			proxytest.Proxy(real, f.route, f.apply).ServeHTTP(w, r)
		})
	}
	result := run(t, launchedBehind(t, "", all, o))
	for _, f := range unwrittenFaults {
		t.Run(f.name, func(t *testing.T) { requireCaught(t, f, result) })
	}
	for _, c := range result.Cases {
		for _, m := range c.Mismatches {
			if strings.Contains(m.Message, " extended: ") && m.Script != "" {
				t.Errorf("%s has a script, which could not extend the id that it gets", c.ID)
			}
		}
	}
}

// tryAsOwner returns the status that a request gets with the right credential.
func tryAsOwner(r *http.Request, real *proxytest.Upstream) int {
	r = r.Clone(r.Context())
	logIn(r, real)
	res := httptest.NewRecorder()
	real.ServeHTTP(res, r)
	return res.Code
}

func openIfFound(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
	if tryAsOwner(r, real) == http.StatusOK {
		logIn(r, real)
	}
	real.ServeHTTP(w, r)
}

func refuseAfterwards(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
	if user, password, _ := r.BasicAuth(); user != launcher.User || password != real.Server.Password {
		tryAsOwner(r, real)
		r.Body, r.ContentLength = http.NoBody, 0
	}
	real.ServeHTTP(w, r)
}

func admit(matches func(got, password string) bool) proxytest.Sabotage {
	return proxytest.ChangeRequest(func(r *http.Request, real *proxytest.Upstream) {
		if _, got, _ := r.BasicAuth(); matches(got, real.Server.Password) {
			logIn(r, real)
		}
	})
}

// cutID keeps of the id in a segment of the path as much as a real one has.
func cutID(segment int) proxytest.Sabotage {
	const afterPrefix = 26
	return proxytest.ChangeRequest(func(r *http.Request, _ *proxytest.Upstream) {
		segments := strings.Split(r.URL.Path, "/")
		id := segments[segment]
		segments[segment] = id[:min(len(id), strings.Index(id, "_")+1+afterPrefix)]
		r.URL.Path = strings.Join(segments, "/")
	})
}

// freeze goes on giving the first answer for each URL.
func freeze() proxytest.Sabotage {
	var first sync.Map
	return func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		proxytest.Tamper(func(res *httptest.ResponseRecorder) {
			body, _ := first.LoadOrStore(r.URL.String(), res.Body.String())
			res.Body = bytes.NewBufferString(body.(string))
		})(w, r, real)
	}
}

func retryWithout(parameter string) proxytest.Sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		if tryAsOwner(r, real) == http.StatusBadRequest {
			proxytest.WithoutQuery(parameter)(w, r, real)
			return
		}
		real.ServeHTTP(w, r)
	}
}
