package runner_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

func TestInputsAreShownOnlyWhenClaimedAndVaried(t *testing.T) {
	const (
		remove = "DELETE /api/thing/{id}"
		inputs = `"operationId":"thing.remove","parameters":[{"name":"n","in":"query","schema":{"type":"string"}}],
			"requestBody":{"content":{"application/json":{"schema":{"properties":{"files":{"items":{"properties":{"name":{},"size":{}}}}}}}}}`
	)
	source := []byte(strings.Replace(document, `"operationId":"thing.remove"`, inputs, 1))
	doc, err := contract.Parse("fake", source)
	if err != nil {
		t.Fatal(err)
	}
	send := func(t *runner.T, body string, opts ...runner.Option) {
		t.Call(http.StatusNoContent, remove, append(opts, runner.Path("b"), runner.JSON(json.RawMessage(body)))...)
	}
	varied := func(t *runner.T) {
		send(t, `{}`)
		send(t, `{"files":[{"name":"a"}]}`, runner.Query("n", "1"))
	}
	oneThing := func(t *runner.T) { get("good")(t); t.Shows(getThing, "thingID") }
	for name, test := range map[string]struct {
		run     func(*runner.T)
		outcome runfile.Outcome
		shown   []string
	}{
		"claimed and varied":       {func(t *runner.T) { varied(t); t.Shows(remove, "n") }, runfile.Pass, []string{"n"}},
		"a field and those within": {func(t *runner.T) { t.Shows(remove, "files"); varied(t) }, runfile.Pass, []string{"files", "files[].name"}},
		"not claimed":              {varied, runfile.Pass, nil},
		"not in the document":      {func(t *runner.T) { t.Shows(remove, "gone") }, runfile.Pass, nil},
		"never sent":               {func(t *runner.T) { varied(t); t.Shows(remove, "files[].size") }, runfile.Error, nil},
		"never called":             {func(t *runner.T) { t.Shows(getThing, "thingID") }, runfile.Error, nil},
		"the same value twice": {func(t *runner.T) {
			send(t, `{"files":[]}`, runner.Query("n", "1"))
			send(t, `{}`, runner.Query("n", "1"))
			t.Shows(remove, "n")
		}, runfile.Error, nil},
		"failed":                     {func(t *runner.T) { varied(t); t.Shows(remove, "n"); t.Errorf("wrong") }, runfile.Fail, nil},
		"failed before its requests": {func(t *runner.T) { t.Shows(remove, "n"); t.Fatalf("wrong") }, runfile.Fail, nil},
		"one id in the whole run":    {oneThing, runfile.Pass, nil},
		"another id in the whole run": {func(t *runner.T) {
			send(t, `{}`)
			t.Shows(remove, "thingID")
		}, runfile.Pass, []string{"thingID"}},
	} {
		t.Run(name, func(t *testing.T) {
			o := fake(t, reading("subject", test.run), reading("other", func(t *runner.T) {
				t.Call(http.StatusNoContent, remove, runner.Path("a"))
				send(t, `{}`, runner.Query("n", "2"))
			}))
			o.Document, o.Writes = runner.NewDocument(doc, "fake", source), true
			o.Untested = []runner.Untested{{Operation: remove, Inputs: []string{"files"}, Reason: "A reason."}}
			run := mustRun(t, o)
			if got := run.Cases[1]; got.Outcome != test.outcome {
				t.Errorf("outcome: got %s (%s), want %s", got.Outcome, got.Reason, test.outcome)
			}
			var shown []string
			for _, in := range run.Inputs {
				if in.State == runfile.Shown {
					shown = append(shown, in.Name)
				}
				if reasoned := in.State == runfile.Untested && strings.HasPrefix(in.Name, "files"); reasoned != (in.Why != "") {
					t.Errorf("%s is %s, with the reason %q", in.Name, in.State, in.Why)
				}
			}
			if diff := cmp.Diff(test.shown, shown); diff != "" || run.Summary.Inputs != 6 || run.Summary.InputsShown != len(shown) {
				t.Errorf("shown: %s in %+v", diff, run.Summary)
			}
		})
	}
}
