package casefile_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func parse(t *testing.T, text string) []*casefile.Case {
	t.Helper()
	cases, err := casefile.Parse("c.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

// play runs the cases of a file, unvetted, and returns the run with its cases by id.
func play(t *testing.T, o runner.Options, text string) (*runfile.Run, map[string]runfile.Case) {
	t.Helper()
	var cases []runner.Case
	for _, c := range parse(t, text) {
		cases = append(cases, c.Runnable())
	}
	o.Cases, o.Skip = func(*api.Model, uint64) []runner.Case { return cases }, []string{runner.FramesCase, runner.InvariantsCase}
	o, err := suite.Complete(o, suite.Sources{})
	if err != nil {
		t.Fatal(err)
	}
	o.Tolerances = tolerance.Set{}
	run, err := runner.Run(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	byID := map[string]runfile.Case{}
	for _, c := range run.Cases {
		byID[c.ID] = c
	}
	return run, byID
}

func testdata(t *testing.T, names ...string) string {
	t.Helper()
	var texts []string
	for _, name := range names {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return strings.Join(texts, "---\n")
}

func needConfinement(t *testing.T) {
	t.Helper()
	s, err := seal.OpenConfined(t.Context(), "/bin/sh")
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if !s.Isolation().Files {
		testenv.Missing(t, "a system that grants a confined seal")
	}
}

const get = "GET /api/session/{sessionID}: "

var differences = map[string][]string{
	"differs/answer": {
		get + `header Content-Type: is not "text/plain"`,
		get + `/data/title: got "old", want "new"`,
		get + `/data/id: got "ses_*", want "other"`,
		get + `/data/location/directory: got "<location>", want "/elsewhere"`,
		get + `/data/time/created: got <time>, want 0`,
		get + `/data/time: got an object, want 0`,
		get + `/data/projectID: is not $sessionID`,
		get + `/data/nothing: is missing, want 1`,
		get + `/data/metadata/a: got 1, want 2`,
		get + `/data/metadata/c: is missing, want null`,
		get + `/data/metadata/b: is present`,
		get + `/data/metadata/a: is 1.0, and should differ`,
		get + `/data/metadata/b: lacks "z"`,
		get + `/data/absent: is missing`,
		get + `/data/title (check 2): contains "ol"`,
		get + `/data/metadata/b (check 2): has 1 items, want 2`,
		get + `/data/cost: is not a list`,
		get + `/data/parentID: is missing`,
		get + `/data/metadata/b/*/x: is missing`,
		get + `/data/time/updated: is present`,
		get + `/data/lost: is missing, and later steps need it`,
	},
	"differs/open":    {get + `/data/title: got "old", want "new"`},
	"differs/status":  {get + "status 404 (SessionNotFoundError), want 200"},
	"differs/request": {"POST /api/session: the document does not allow the case's request: body /title: got number, want string or null"},
	"differs/events": {
		`event session.deleted: /data/sessionID: got "ses_*", want "x"`,
		"event session.renamed came before session.deleted, and should be absent",
		"events in order: got [session.created, session.renamed, session.deleted], want [session.renamed, session.created, session.deleted]",
	},
	"differs/turn": {
		"what the model was asked: /count: got 0, want 1",
		"the execution ended with session.execution.failed, want session.execution.succeeded",
	},
	"differs/gone": {"the document has no GET /api/session/{sessionID}/todo", "the document has no event session.retitled"},
	"differs/socket": {
		`the binary frame is not "other"`,
		"output came before the close that no step received",
		"the close code: got 1000, want 4000",
		`the reason of the close is not "why"`,
		`the output is not "b"`,
	},
}

// One run serves all, since each costs two servers.
func TestOnTheRealServer(t *testing.T) {
	testenv.Live(t)
	needConfinement(t)
	const secret = "a text that only the user's file holds"
	outside := t.TempDir()
	if err := os.WriteFile(filepath.Join(outside, "secret.txt"), []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	text := strings.ReplaceAll(testdata(t, "holds.yaml", "differs.yaml", "outside.yaml"), "OUTSIDE", outside)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(testdata(t, "../../../../docs/writing-cases.md"), -1)
	if len(examples) < 2 {
		t.Fatal("the guide has lost its examples")
	}
	for _, example := range examples {
		text += "---\n" + example[1]
	}
	run, cases := play(t, runner.Options{Transcripts: true}, text)

	for id, c := range cases {
		var lines []string
		for _, m := range c.Mismatches {
			lines = append(lines, m.Message)
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(differences[id])), slices.Sorted(slices.Values(lines))); diff != "" {
			t.Errorf("%s: %s", id, diff)
		}
		family, _, _ := strings.Cut(id, "/")
		if want := map[string]runfile.Outcome{"holds": runfile.Pass, "myclient": runfile.Pass, "differs": runfile.Fail, "outside": runfile.Error}[family]; c.Outcome != want {
			t.Errorf("%s: %s (%s), want %s", id, c.Outcome, c.Reason, want)
		}
	}
	for id, pointer := range map[string]string{"differs/answer": "/data/id", "differs/events": "/data/sessionID"} {
		if !slices.ContainsFunc(cases[id].Mismatches, func(m runfile.Mismatch) bool {
			return m.Pointer == pointer && m.Rule == "claim" && strings.HasPrefix(m.Operation, "GET /api/")
		}) {
			t.Errorf("%s: no mismatch has a rule, an operation and the pointer %s", id, pointer)
		}
	}

	for _, m := range slices.Concat(cases["differs/gone"].Mismatches, cases["differs/request"].Mismatches) {
		if m.Rule != runner.RuleRelied || m.Operation == "" {
			t.Errorf("%s: has the rule %q and the operation %q", m.Message, m.Rule, m.Operation)
		}
	}

	for id, want := range map[string]string{"outside/reaches": "escapes", "outside/reads-link": "escapes", "outside/dots": `".." cannot be a value in a path`} {
		if !strings.Contains(cases[id].Reason, want) {
			t.Errorf("%s ended with %q, want %q", id, cases[id].Reason, want)
		}
	}
	entries, _ := os.ReadDir(outside)
	if kept, _ := os.ReadFile(filepath.Join(outside, "secret.txt")); len(entries) != 1 || string(kept) != secret {
		t.Errorf("the folder outside now has %v, and its file %q", entries, kept)
	}
	if saved, err := json.Marshal(run); err != nil || strings.Contains(string(saved), secret) {
		t.Errorf("the run holds the file outside (%v)", err)
	}
}

func TestWeakSealRunsOnlyPlainCases(t *testing.T) {
	testenv.Live(t)
	t.Setenv(seal.Variable, "proxy")
	made := filepath.Join(t.TempDir(), "made")
	text := `{id: plain, claim: c, steps: [call: GET /api/info]}
---
{id: shell, claim: c, steps: [{session: {}}, {call: "POST /api/session/{sessionID}/shell", body: {command: "echo > ` + made + `"}}, await: session.shell.ended]}`
	_, cases := play(t, runner.Options{}, text)
	if _, err := os.Stat(made); err == nil || cases["plain"].Outcome != runfile.Pass ||
		cases["shell"].Outcome != runfile.Error || !strings.Contains(cases["shell"].Reason, "OCSNAP_TRUST_CASES=1") {
		t.Errorf("the command ran: %t; the cases: %+v", err == nil, cases)
	}
}
