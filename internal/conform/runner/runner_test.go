package runner_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

const (
	version  = "2.9.0"
	password = "the-fake-password"
	getThing = "GET /api/thing/{id}"

	document = `{"openapi":"3.1.0","info":{"title":"fake","version":"1"},"paths":{
		"/api/thing/{thingID}":{
			"parameters":[{"name":"thingID","in":"path","required":true,"schema":{"type":"string","pattern":"^[a-z]+$"}}],
			"get":{"operationId":"thing.get","responses":{"200":{"description":"","content":{"application/json":{"schema":{
				"type":"object","required":["size"],"properties":{"size":{"type":"number"}}}}}}}},
			"delete":{"operationId":"thing.remove","responses":{"204":{"description":""}}}},
		"/api/session/x/prompt":{"post":{"operationId":"prompt","responses":{"204":{"description":""}}}}}}`
)

// fake is enough of a 2.x server to attach to.
func fake(t *testing.T, cases ...runner.Case) runner.Options {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		bodies := map[string]string{
			"/api/info":           `{"version":"` + version + `","pid":1}`,
			"/openapi.json":       document,
			"/api/debug/location": `[{"directory":"/open"}]`,
			"/api/location":       `{}`,
			"/api/thing/good":     `{"size":1}`,
			"/api/thing/bad":      `{"size":"big"}`,
		}
		if r.Method != http.MethodGet {
			w.WriteHeader(http.StatusNoContent)
		} else if body, ok := bodies[r.URL.Path]; ok {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, body)
		} else {
			w.WriteHeader(http.StatusNotFound)
		}
	}))
	t.Cleanup(server.Close)
	return runner.Options{
		URL: server.URL, Password: password, Disposable: true, Skip: []string{runner.FramesCase, runner.InvariantsCase},
		Cases: func(*api.Model, uint64) []runner.Case { return cases },
	}
}

func reading(id string, run func(*runner.T)) runner.Case {
	return runner.Case{ID: id, Claim: "A claim.", ReadOnly: true, Run: run}
}

func get(thing string) func(*runner.T) {
	return func(t *runner.T) { t.Call(http.StatusOK, getThing, runner.Path(thing)) }
}

func mustRun(t *testing.T, o runner.Options) *runfile.Run {
	t.Helper()
	run, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// outcomes words each case as its outcome, reason, mismatches and stale tolerances.
func outcomes(run *runfile.Run) map[string]string {
	all := map[string]string{}
	for _, c := range run.Cases {
		parts := []string{strings.TrimSpace(string(c.Outcome) + " " + c.Reason)}
		for _, m := range c.Mismatches {
			parts = append(parts, m.Message)
		}
		for _, stale := range c.Stale {
			parts = append(parts, "stale "+stale.Mismatch)
		}
		all[c.ID] = strings.Join(parts, " | ")
	}
	return all
}

const (
	gone    = "GET /api/thing/{thingID}: status 404 (not declared, empty body, as for a route not served), want 200"
	badSize = "GET /api/thing/{thingID}: status 200 body /size: got string, want number"
)

func TestOutcomes(t *testing.T) {
	never := func(t *runner.T) { t.Errorf("ran") }
	with := func(c runner.Case, change func(*runner.Case)) runner.Case {
		change(&c)
		return c
	}
	tests := []struct {
		c    runner.Case
		want string
	}{
		{reading("pass", get("good")), "pass"},
		{reading("body", get("bad")), "fail | " + badSize},
		{reading("status", func(t *runner.T) { get("none")(t); never(t) }), "fail | " + gone},
		{reading("undeclared", func(t *runner.T) { t.Try(getThing, runner.Path("none")) }), "fail | GET /api/thing/{thingID}: status 404 is not declared"},
		{reading("gathers", func(t *runner.T) { t.Equal("a", 1, 2); t.Contains("b", "x", "y"); t.Equal("a", 1, 2) }), `fail | a: got 1, want 2 | b: lacks "y"`},
		{reading("masked", func(t *runner.T) {
			t.Secret(password)
			t.Errorf("ses_0123456789abcdefABCDEF1234 at 127.0.0.1:41234 with %s\x1b\n", password)
		}), `fail | ses_* at 127.0.0.1:<port> with REDACTED\u001b\n`},
		{reading("parallel", func(t *runner.T) { t.Parallel(3, func(int) { get("none")(t) }); never(t) }), "fail | " + gone},
		{reading("cleanup", func(t *runner.T) { t.Cleanup(func() { get("bad")(t) }); t.Fatalf("first") }), "fail | first | " + badSize},
		{reading("eventually", func(t *runner.T) { t.Within(time.Millisecond).Eventually("never", func() bool { return false }) }), "fail | waited in vain: never"},
		{reading("consequence", func(t *runner.T) { get("bad")(t); panic("oops") }), "fail | " + badSize},

		{reading("setup", func(t *runner.T) { t.Setup(func() { get("none")(t) }) }), "error set-up: " + gone},
		{reading("must", func(t *runner.T) { t.Must(errors.New("no disk")) }), "error no disk"},
		{reading("panic", func(*runner.T) { panic("oops") }), "error the case panicked: oops"},
		{reading("types", func(t *runner.T) { t.Equal("n", int64(1), 1) }), "error n: the case compares a int64 with a int"},
		{reading("own-request", get("UPPER")), "error our request to GET /api/thing/{thingID} breaks the document: path parameter thingID is invalid"},

		{reading("absent", func(t *runner.T) { t.Call(200, "GET /api/other") }), "skipped the document has no GET /api/other"},
		{with(reading("needs", never), func(c *runner.Case) { c.Needs = []string{"PUT /x"} }), "skipped the document has no PUT /x"},
		{with(reading("tool", never), func(c *runner.Case) { c.Tools = []string{"no-such-tool"} }), "skipped needs no-such-tool on PATH"},
		{with(reading("runtime", never), func(c *runner.Case) { c.Runtime = runner.V1 }), "skipped is for opencode 1.x, and the server is 2.x"},
		{with(reading("slow", never), func(c *runner.Case) { c.Slow = true }), "skipped is slow"},
		{with(reading("writes", never), func(c *runner.Case) { c.ReadOnly = false }), "skipped changes the server's state"},
		{with(reading("own-server", never), func(c *runner.Case) { c.Server = runner.OwnServer }), "skipped needs a server that ocsnap launches"},
		{reading("mislabelled", func(t *runner.T) { t.Call(204, "DELETE /api/thing/{id}", runner.Path("good")) }), "skipped changes the server's state"},
		{reading("paid-model", func(t *runner.T) { t.Call(204, "POST /api/session/x/prompt") }), "skipped POST /api/session/x/prompt could start a turn"},
	}
	var cases []runner.Case
	for _, test := range tests {
		cases = append(cases, test.c)
	}
	run := mustRun(t, fake(t, cases...))
	got := outcomes(run)
	for _, test := range tests {
		// A reason may go on; mismatches are exact.
		if got := got[test.c.ID]; !strings.HasPrefix(got, test.want) || strings.Count(got, "|") != strings.Count(test.want, "|") {
			t.Errorf("%s:\n got %s\nwant %s", test.c.ID, got, test.want)
		}
	}
	for _, c := range run.Cases {
		if c.ID == "status" && (len(c.Transcript) != 1 || !strings.HasSuffix(c.Mismatches[0].Reproduce, " --run status --tolerances none")) || c.ID == "pass" && c.Transcript != nil {
			t.Errorf("%s has the transcript %+v", c.ID, c.Transcript)
		}
	}
}

func TestTolerances(t *testing.T) {
	row := func(id, mismatch string, servers ...string) tolerance.Tolerance {
		return tolerance.Tolerance{Case: id, Mismatch: mismatch, Servers: servers, Reason: "known"}
	}
	o := fake(t,
		reading("exact", get("bad")), reading("exact/below", get("bad")),
		reading("other-version", get("bad")), reading("other-mismatch", get("bad")),
		reading("fixed", get("good")), reading("cut-short", get("none")),
		reading("error", func(t *runner.T) { get("bad")(t); t.Must(errors.New("broken")) }),
		reading("skipped", func(t *runner.T) { t.Skipf("no") }), reading("unselected", get("good")),
		reading("derived/a/1", get("good")), reading("derived/a/2", get("bad")),
		reading("derived/b/1", get("good")), reading("derived/b/2", get("good")),
		reading("derived/c/1", get("good")), reading("derived/c/unselected", get("bad")))
	o.Skip = append(o.Skip, "**/unselected")
	o.Tolerances.Tolerances = []tolerance.Tolerance{
		row("exact", badSize, "1.0.0", version), row("other-version", badSize, "2.9.1"), row("other-mismatch", badSize[:40], version),
		row("fixed", badSize, version), row("cut-short", badSize, version), row("error", badSize, version),
		row("skipped", badSize, version), row("unselected", badSize, version), row("renamed", "old", version),
		row("derived/a/**", badSize, version), row("derived/b/**", badSize, version), row("derived/c/**", badSize, version),
	}
	want := map[string]string{
		"exact": "tolerated | " + badSize, "exact/below": "fail | " + badSize,
		"other-version": "fail | " + badSize, "other-mismatch": "fail | " + badSize + " | stale " + badSize[:40],
		"fixed": "fail | stale " + badSize, "cut-short": "fail | " + gone,
		"error": "error broken | " + badSize, "skipped": "skipped no",
		"tolerances/known-cases": "fail | stale old",
		"derived/a/1":            "pass", "derived/a/2": "tolerated | " + badSize,
		"derived/b/1": "fail | stale " + badSize, "derived/b/2": "pass", "derived/c/1": "pass",
	}
	if diff := cmp.Diff(want, outcomes(mustRun(t, o))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestVerdict(t *testing.T) {
	cases := []runner.Case{
		reading("pass", get("good")), reading("fail", get("bad")),
		reading("error", get("UPPER")), reading("skipped", func(t *runner.T) { t.Skipf("no") }),
	}
	for selection, want := range map[string]runfile.Outcome{
		"pass skipped": runfile.Pass, "pass fail error": runfile.Fail, "pass error": runfile.Error, "skipped": runfile.Error,
	} {
		o := fake(t, cases...)
		o.Run = strings.Fields(selection)
		if got := mustRun(t, o).Verdict(); got != want {
			t.Errorf("%s: got %s, want %s", selection, got, want)
		}
	}
}

func TestSelect(t *testing.T) {
	var cases []runner.Case
	for _, id := range []string{"a/x", "a/y/z", "ab/x", "b/x.list"} {
		cases = append(cases, runner.Case{ID: id})
	}
	for pattern, want := range map[string]string{
		"a": "[a/x a/y/z]", "a/": "[a/x a/y/z]", "a/**": "[a/x a/y/z]", "a/*": "[a/x a/y/z]", "a*/x": "[a/x ab/x]",
		"**/z": "[a/y/z]", "*/*.list": "[b/x.list]", "**": "[a/x a/y/z ab/x b/x.list]", "a/**/x": "[a/x]",
		"x": "", "a/x/y": "", "a/?": "", "[a]": "", "": "", "/": "",
	} {
		selected, err := runner.Select(cases, []string{pattern}, nil)
		var ids []string
		for _, c := range selected {
			ids = append(ids, c.ID)
		}
		if want == "" && !badinput.Is(err) || want != "" && fmt.Sprint(ids) != want {
			t.Errorf("%q: got %v and %v, want %s", pattern, ids, err, want)
		}
	}
	if _, err := runner.Select(cases, nil, []string{"c"}); !badinput.Is(err) {
		t.Errorf("a skip pattern that matches nothing gives %v", err)
	}
}

func TestInterruptGivesNoResult(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cleaned := false
	_, err := runner.Run(ctx, fake(t, reading("waits", func(t *runner.T) {
		t.Cleanup(func() { cleaned = true })
		cancel()
		t.Sleep(time.Hour)
	})))
	if !errors.Is(err, context.Canceled) || !cleaned {
		t.Errorf("got %v, cleaned up: %t", err, cleaned)
	}
}
