package mockmodel

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

func load(t *testing.T, text string) (*Model, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "script.json")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestScriptInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/mock-model.md")
	if err != nil {
		t.Fatal(err)
	}
	script := regexp.MustCompile("(?s)```json\r?\n(.*?)```").FindSubmatch(manual)[1]
	m, err := load(t, string(script))
	if err != nil {
		t.Fatal(err)
	}
	url := serve(t, m)
	expect(t, url, `read{"path":"README.md"} tool_calls`, user("summarise the readme"))
	expect(t, url, "It is short. stop", user("summarise the readme"), toolStep)
	expect(t, url, "500 Internal Server Error", user("flaky"))
	expect(t, url, "Recovered. stop", user("flaky"))
	expect(t, url, "ok stop", user("flaky"))

	res := ask(t.Context(), t, url, "", user("slow"))
	heard(t, res, "Working")
	for _, c := range []struct {
		method, url string
		status      int
		body        string
	}{
		{"GET", "http://127.0.0.1/mock/holds/slow/reached", http.StatusNoContent, ""},
		{"POST", "http://localhost:1/mock/holds/slow/release", http.StatusNoContent, ""},
		{"POST", "http://[::1]:1/mock/holds/fast/release", http.StatusNotFound, `it has [\"slow\"]`},
		{"GET", "http://127.0.0.1/mock/requests", http.StatusOK, `{"role":"user","text":"flaky"}`},
		{"GET", "http://rebound.invalid/mock/requests", http.StatusForbidden, "127.0.0.1"},
	} {
		got := httptest.NewRecorder()
		m.ServeHTTP(got, httptest.NewRequest(c.method, c.url, nil))
		if got.Code != c.status || !strings.Contains(got.Body.String(), c.body) {
			t.Errorf("%s %s: got %d %s", c.method, c.url, got.Code, got.Body)
		}
	}
	if got := heard(t, res, ""); got != "on it. stop" {
		t.Errorf("after the release: %q", got)
	}
}

func TestArguments(t *testing.T) {
	m, err := load(t, `{"rules": [{"replies": [{"calls": [{"name": "a"}, {"name": "b", "arguments": "}{"}]}]}]}`)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, serve(t, m), "a{} b}{ tool_calls", user("hi"))
}

func TestBadScripts(t *testing.T) {
	for _, c := range []struct {
		rule, want string
	}{
		{`{"replies": []}`, "at least one reply"},
		{`{"when": {"kind": "titel"}, "replies": [{}]}`, "title"},
		{`{"replies": [{"txet": "x"}]}`, "txet"},
		{`{"replies": [{"calls": [{}]}]}`, "name"},
		{`{"replies": [{"status": 200}]}`, "400 to 599"},
		{`{"replies": [{"hold": "a/b"}]}`, "letters, digits"},
		{`{"replies": [{"usage": {"input": -1}}]}`, "zero or more"},
		{`{"replies": [{"usage": {"input": 1, "cached": 2}}]}`, `includes "cached"`},
		{`{"replies": [{"status": 500, "rest": "x"}]}`, "an error reply takes only"},
		{`{"replies": [{"cut": true, "finish": "stop"}]}`, "a cut stream"},
		{`{"replies": [{"text": "a"}, {"text": "b"}]}`, `"once": true`},
		{`{"when": {"kind": "image"}, "replies": [{"text": "x"}]}`, "is fixed"},
	} {
		text := `{"rules": [` + "\n" + c.rule + "]}"
		_, err := load(t, text)
		if !badinput.Is(err) || !strings.Contains(err.Error(), "script.json:2") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want bad input on line 2 with %q", c.rule, err, c.want)
		}
	}
}
