package suite_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/withhold"
)

// The steps share one server, and each builds on the one before.
func TestOnAUsersServer(t *testing.T) {
	u := startUserServer(t)
	t.Run("reading opens no folder", func(t *testing.T) {
		requirePass(t, run(t, u.options()), 150)
		if loaded := u.call("GET", "/api/debug/location", ""); loaded != "[]" {
			t.Errorf("the server has opened %s", loaded)
		}
	})
	u.work()
	t.Run("reading changes nothing and keeps no value", func(t *testing.T) {
		before := u.state()
		if strings.Count(before["/api/project"], "canonical") != 1 {
			t.Errorf("the user has one project, the server has %s", before["/api/project"])
		}
		result := run(t, u.options())
		requirePass(t, result, 200)
		requireNoCanary(t, result, u.Password)
		if diff := cmp.Diff(before, u.state()); diff != "" || result.LeftBehind != nil {
			t.Errorf("left %v, and the state changed (-before +after):\n%s", result.LeftBehind, diff)
		}
	})
	t.Run("nor does a case that quotes everything", func(t *testing.T) { testNosyCases(t, u) })
	t.Run("writing holds and is undone", func(t *testing.T) { testWrites(t, u) })
	t.Run("after an interrupt too", func(t *testing.T) { testInterruptedWrites(t, u) })
}

// requireOnlyProjectsLeft compares two states, between which a run named what it left.
func requireOnlyProjectsLeft(t *testing.T, before, after map[string]string, named string) {
	t.Helper()
	var projects []struct{ ID, Canonical string }
	if err := json.Unmarshal([]byte(after["/api/project"]), &projects); err != nil {
		t.Fatal(err)
	}
	for _, p := range projects {
		if isNew := !strings.Contains(before["/api/project"], p.ID); isNew != (strings.Contains(named, p.Canonical+",") || strings.Contains(named, p.ID)) {
			t.Errorf("the project %s is new: %t, but the run says:\n%s", p.Canonical, isNew, named)
		}
	}
	if strings.Contains(named, "removal failed") {
		t.Errorf("a removal failed:\n%s", named)
	}
	before["/api/project"] = after["/api/project"]
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("the state changed (-before +after):\n%s", diff)
	}
}

func testWrites(t *testing.T, u *userServer) {
	before := u.state()
	o := u.options()
	// These are many, and make nothing that the others do not.
	o.Writes, o.Skip = true, []string{"derived/*-credential", "derived/malformed-body", "derived/missing-field", "pty/cursor", "pty/upgrade"}
	result := run(t, o)
	requirePass(t, result, 300)
	requireNoCanary(t, result, u.Password)
	requireOnlyProjectsLeft(t, before, u.state(), fmt.Sprint(result.LeftBehind))
}

func testInterruptedWrites(t *testing.T, u *userServer) {
	var stderr strings.Builder
	ctx, interrupt := context.WithCancel(progress.To(t.Context(), &stderr))
	defer interrupt()
	var meanwhile string
	busy := runner.Case{ID: "busy", Claim: "It makes things.", Run: func(c *runner.T) {
		create := func(op, body string) *runner.Response {
			return c.Call(http.StatusOK, op, runner.Bytes("application/json", []byte(body)))
		}
		// The user's own session: one made in the run's folder, and one that the run asks for by its id.
		meanwhile = u.newSession(c.Dir())
		create("POST /api/session", `{"id": "`+u.session+`"}`)
		create("POST /api/session", `{"title": "in the server's own folder"}`)
		create("POST /api/pty", `{"command": "cat"}`)
		project := runner.Body[struct{ Project struct{ ID string } }](c, "GET /api/location").Project.ID
		var worktree struct{ Directory string }
		create("POST /api/worktree", `{"projectID": "`+project+`"}`).Decode(&worktree)
		t.Cleanup(func() {
			if _, err := os.Stat(worktree.Directory); err == nil {
				t.Errorf("the worktree %s is still there", worktree.Directory)
			}
		})
		// The interrupt comes while the others wait for their answers.
		c.Parallel(8, func(i int) {
			for scene.New(c); i > 0; {
				scene.New(c)
			}
			interrupt()
		})
	}}
	before := u.state()
	o := u.options()
	o.Writes, o.Tolerances, o.Cases = true, tolerance.Set{}, func(*api.Model, uint64) []runner.Case { return []runner.Case{busy} }
	if result, err := runner.Run(ctx, o); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v:\n%s", err, suitetest.Text(result))
	}
	if loaded := u.call("GET", "/api/debug/location", ""); loaded != before["/api/debug/location"] {
		t.Errorf("the server has %s open", loaded)
	}
	u.call("DELETE", "/api/session/"+meanwhile, "") // fails if the run removed it
	requireOnlyProjectsLeft(t, before, u.state(), stderr.String())
}

func requirePass(t *testing.T, result *runfile.Run, passes int) {
	t.Helper()
	if result.Verdict() != runfile.Pass || result.Summary.Pass < passes || result.Seal != "none" {
		t.Errorf("want at least %d passes and no seal:\n%s", passes, suitetest.Text(result))
	}
	suitetest.RequireSchema(t, result)
}

// requireNoCanary looks through every rendering of a run.
func requireNoCanary(t *testing.T, result *runfile.Run, password string) {
	t.Helper()
	suitetest.RequireNoSecret(t, result, password)
	r := report.Of(result)
	r.Verbose = true
	files := report.Files{"json": r.JSON, "text": r.Text, "html": r.HTML, "markdown": r.Markdown, "junit": r.JUnit, "sarif": r.SARIF, "annotations": r.Annotations}
	if _, err := files.AddFixtures("fixtures", "test", []*runfile.Run{result}); err != nil {
		t.Fatal(err)
	}
	outputs := map[string]string{}
	for name, render := range files {
		var content strings.Builder
		if err := render(&content); err != nil {
			t.Fatal(err)
		}
		outputs[name] = name + content.String()
	}
	// URL-encoding leaves the canary as it is. In base64 it has three forms, by its offset; %v gives its bytes.
	forms := []string{canary, strings.ToUpper(canary), canary[1:], canaryNumber, "113 99 97"}
	for offset := range 3 {
		forms = append(forms, base64.StdEncoding.EncodeToString([]byte(canary[offset:offset+6])))
	}
	for name, output := range outputs {
		for _, form := range forms {
			if i := strings.Index(output, form); i >= 0 {
				t.Errorf("%s holds …%s…", name, output[max(0, i-80):min(len(output), i+40)])
				break
			}
		}
	}
}

// testNosyCases reads what the built-in cases never ask for, and puts it into every kind of line.
func testNosyCases(t *testing.T, u *userServer) {
	inSession := []runner.Option{runner.Path(u.session)}
	reads := map[string][]runner.Option{
		"/api/config": nil, "/api/mcp": nil, "/api/agent": nil, "/api/command": nil, "/api/provider": nil, "/api/model": nil,
		"/api/credential": nil, "/api/project": nil, "/api/vcs": nil, "/api/pty": nil, "/api/shell": nil, "/api/fs/list": nil,
		"/api/vcs/diff": {runner.Query("mode", "working")}, "/api/fs/read/*": {runner.Path(canary + ".txt")},
		"/api/agent/{agentID}":     {runner.Path(canary + "-agent")},
		"/api/session/{sessionID}": inSession, "/api/session/{sessionID}/message": inSession,
	}
	var cases []runner.Case
	add := func(id string, run func(*runner.T)) {
		cases = append(cases, runner.Case{ID: "nosy/" + id, Claim: "It is quoted.", ReadOnly: true, Run: run})
	}
	for path, opts := range reads {
		add(strings.Trim(strings.NewReplacer("/", "-", "{", "", "}", "", "*", "").Replace(path), "-"), func(c *runner.T) {
			body := c.Try("GET "+path, opts...).Body
			if !strings.Contains(string(body), canary) {
				t.Errorf("GET %s holds no canary: %s", path, body)
			}
			c.Logf("%s", body)
			c.Errorf("%s", body)
			c.Errorf("%s", base64.StdEncoding.EncodeToString(body))
			c.Equal(string(body), json.RawMessage(body), json.RawMessage("1"))
			c.Contains("the body", string(body), "nothing")
			c.Must(errors.New(string(body)))
		})
	}
	add("event", func(c *runner.T) {
		stream := c.Stream("GET /api/event")
		stream.Next()
		u.call("PATCH", "/api/session/"+u.session, `{"title": "zqcanary renamed"}`)
		c.Skipf("%s", stream.Await("session.renamed").Raw)
	})
	o := u.options()
	o.Tolerances, o.Cases = tolerance.Set{}, func(*api.Model, uint64) []runner.Case { return cases }
	result := run(t, o)
	requireNoCanary(t, result, u.Password)
	suitetest.RequireSchema(t, result)
	if shape := `\"command\":[\"WITHHELD\"],\"environment\":{\"WITHHELD-1\":\"WITHHELD\"}`; !strings.Contains(string(suitetest.Saved(t, result)), shape) {
		t.Errorf("the run lacks the shape %s", shape)
	}
	if result.Summary.Error != len(reads) {
		t.Errorf("not every case got to its end:\n%s", suitetest.Text(result))
	}
}

// Withholding is of use only if a real difference can still be read.
func TestKnownMismatchesLoseNoWord(t *testing.T) {
	o, v := options(t), withhold.New()
	v.AllowDocument(o.Document.Document)
	if err := errors.Join(v.AllowSource(o.Source), v.AllowSource(traffic.Source)); err != nil {
		t.Fatal(err)
	}
	for _, known := range o.Tolerances.Tolerances {
		if strings.HasPrefix(known.Case, "document/") || !slices.Contains(known.Servers, o.Server) {
			continue
		}
		if shown := v.Line(known.Mismatch); shown != known.Mismatch {
			t.Errorf("%s\nis shown as\n%s", known.Mismatch, shown)
		}
	}
}
