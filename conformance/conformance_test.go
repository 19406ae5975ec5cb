package conformance_test

import (
	"encoding/json"
	"flag"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/conformance"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// An example cannot skip itself, and this one launches a server.
func TestMain(m *testing.M) {
	flag.Parse()
	if testing.Short() && flag.Lookup("test.skip").Value.String() == "" {
		_ = flag.Set("test.skip", "^Example")
	}
	os.Exit(m.Run())
}

func turnWithTool(t *conformance.T) {
	var created struct{ Data struct{ ID string } }
	t.Call(200, "POST /api/session", conformance.Request{
		Body: map[string]any{"title": "t", "location": map[string]string{"directory": t.Dir()}},
	}).Decode(&created)
	id := created.Data.ID
	t.ModelCalls(id, "read", map[string]string{"path": "note.txt"})
	t.ModelSays(id, "done")
	t.Call(200, "POST /api/session/{sessionID}/prompt", conformance.Request{Path: []string{id}, Body: map[string]string{"text": "go"}})
	if e := t.Await("session.tool.success", id); !strings.Contains(string(e.Data), "from the fixture") {
		t.Errorf("the tool did not read the file")
	}
	var ended struct{ Text string }
	t.Must(json.Unmarshal(t.Await("session.text.ended", id).Data, &ended))
	t.Equal("answer", ended.Text, "done")
}

func TestOwnCasesAndTolerances(t *testing.T) {
	testenv.Live(t)
	tolerances := filepath.Join(t.TempDir(), "tolerances.json")
	row := `{"tolerances":[{"case":"own/known","mismatch":"version: got \"2.1.2\", want \"3\"","servers":["2.1.2"],"reason":"it is 2"}]}`
	if err := os.WriteFile(tolerances, []byte(row), 0o600); err != nil {
		t.Fatal(err)
	}
	result, err := conformance.Run(t.Context(), conformance.Options{Run: []string{"own"}, Tolerances: tolerances, Cases: []conformance.Case{
		{ID: "own/turn", Claim: "c", Files: map[string]string{"note.txt": "from the fixture"}, Run: turnWithTool},
		{ID: "own/known", Claim: "c", Run: func(t *conformance.T) { t.Equal("version", t.Version(), "3") }},
		{ID: "own/absent", Claim: "c", Run: func(t *conformance.T) { t.Call(200, "GET /api/absent", conformance.Request{}) }},
		{ID: "own/wrong", Claim: "c", Run: func(t *conformance.T) {
			t.Call(200, "GET /api/session", conformance.Request{Query: url.Values{"order": {"sideways"}}, Invalid: true})
		}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	want := []conformance.CaseResult{
		{ID: "own/absent", Outcome: conformance.Skipped, Reason: "the document has no GET /api/absent"},
		{ID: "own/known", Outcome: conformance.Tolerated, Mismatches: []string{`version: got "2.1.2", want "3"`}},
		{ID: "own/turn", Outcome: conformance.Pass},
		{ID: "own/wrong", Outcome: conformance.Fail, Mismatches: []string{"GET /api/session: status 400 (InvalidRequestError), want 200"}},
	}
	if diff := cmp.Diff(want, result.Cases); diff != "" || result.Outcome != conformance.Fail {
		t.Errorf("outcome %s, cases (-want +got):\n%s", result.Outcome, diff)
	}
	var text, saved strings.Builder
	if result.WriteText(&text) != nil || result.WriteJSON(&saved) != nil ||
		!strings.Contains(text.String(), "FAIL  own/wrong") || !strings.Contains(saved.String(), `"ocsnap/run"`) {
		t.Errorf("the result is written as:\n%s", &text)
	}
}

func TestBadOptionsLaunchNothing(t *testing.T) {
	for want, options := range map[string]conformance.Options{
		"matches no case":       {Run: []string{"absent"}},
		"two cases have the id": {Cases: []conformance.Case{{ID: "identity/info", Claim: "c", Run: func(*conformance.T) {}}}},
		"needs both":            {Cases: []conformance.Case{{ID: "own/empty", Claim: "c"}}},
	} {
		options.Server = "/no/such/program"
		if _, err := conformance.Run(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error that says %q", err, want)
		}
	}
}
