package client

import (
	"net/http"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
)

func TestANegativeTestIsToleratedUntilItGoes(t *testing.T) {
	tolerances := must(ParseTolerances("t.json", []byte(`{"tolerances": [
		{"operation": "session.create", "message": "body /titel: is not a key that the document declares; did you mean \"title\"?", "reason": "pasted"},
		{"operation": "GET /api/session/*", "message": "*is invalid*", "reason": "patterns"},
		{"operation": "*", "message": "*duplicate*", "reason": "too much"}]}`)))
	negative := []string{`POST /api/session {"titel":1}`, "GET /api/session/a", "GET /api/session/b"}

	r := watch(t, opencode(t), tolerances[:2], noContent)
	r.send(negative...)
	if got, _ := saved(t, r.end()); got.Outcome != checks.Pass || len(got.Tolerated) != 2 || got.Tolerated[1].Count != 2 || got.Tolerated[1].Reason != "patterns" {
		t.Errorf("all tolerated: %+v", got)
	}
	r = watch(t, opencode(t), tolerances[:2], noContent)
	r.send(negative[0])
	if got, _ := saved(t, r.end()); got.Outcome != checks.Fail || len(got.Stale) != 1 || got.Stale[0].Line != 3 {
		t.Errorf("one stale: %+v", got)
	}
	r = watch(t, opencode(t), tolerances, noContent)
	r.send(append(negative, `POST /api/session {"title":1}`, `POST /api/session {"id":null,"id":null}`)...)
	want(t, "another fault, and one that is unchecked", len(r.end().Findings), 2)

	_, err := ParseTolerances("t.json", []byte(`{"tolerances": [{"operation": "a", "message": "b", "reason": " "}]}`))
	if !badinput.Is(err) || !strings.Contains(err.Error(), "t.json:1") {
		t.Errorf("a blank reason: %v", err)
	}
}

func TestOnlyTrafficThatGotThroughPasses(t *testing.T) {
	for name, test := range map[string]struct {
		Result
		want checks.Outcome
	}{
		"clean":             {Result{Requests: 1}, checks.Pass},
		"failing":           {Result{Requests: 1, ExitCode: 7}, checks.Fail},
		"silent":            {Result{}, checks.Error},
		"silent, and stale": {Result{Stale: []Stale{{}}}, checks.Error},
		"silent, failing":   {Result{ExitCode: 1}, checks.Fail},
		"interrupted":       {Result{Requests: 1, ExitCode: 130, Undecided: "interrupted"}, checks.Error},
	} {
		test.conclude()
		want(t, name, test.Outcome, test.want)
		want(t, name+" is whole", test.Whole() == nil, name == "clean")
	}
	r := watch(t, opencode(t), nil, answering(http.StatusUnauthorized, "", ""))
	r.send("GET /api/info")
	want(t, "never let in", r.end().Outcome, checks.Error)
}

func TestASelectionKeepsWhatWasDecided(t *testing.T) {
	doc := opencode(t)
	rows := must(curation.Parse("c", must(curation.Initial(doc))))
	edit := func(change func(*curation.Editor) error) {
		_, data, err := rows.Edit(doc, change)
		rows = must(curation.Parse("c", must(data, err)))
	}
	edit(func(ed *curation.Editor) error {
		return ed.SetState([]string{"session.fork", "session.get", "pty.connect"}, curation.Declined, "Mine.", false)
	})
	edit(func(ed *curation.Editor) error {
		return ed.SetState([]string{"event.subscribe"}, curation.TransportOwned, "By hand.", false)
	})
	results := []*Result{
		{Operations: []Operation{{Route: "GET /api/session/{id}"}, {Route: "GET /api/event"}, {Route: "GET /gone"}}},
		{Operations: []Operation{{Route: "GET /api/info"}, {Route: "GET /api/pty/{ptyID}/connect"}}},
	}
	var s Selection
	choose := func(ed *curation.Editor) (err error) {
		s, err = Select(results, doc, rows, ed)
		return err
	}
	edit(choose)
	states := rows.States(doc)
	want(t, "selected", states[curation.Selected], []string{"server.info", "session.get"})
	want(t, "owned", states[curation.TransportOwned], []string{"event.subscribe", "pty.connect"})
	want(t, "counts", []int{s.Used, s.Unused, len(s.Changes), len(s.Unknown), len(states[curation.Declined])}, []int{4, 140, 141, 1, 140})
	if text := string(must(rows.Bytes())); strings.Count(text, "Mine.") != 1 || !strings.Contains(text, "By hand.") {
		t.Errorf("a reason was lost:\n%s", text)
	}
	edit(choose)
	want(t, "again", s.Changes, []StateChange{})
}

func TestWhichChangesHitTheRecordedRequests(t *testing.T) {
	const document = `{"openapi":"3.1.0","paths":{
	"/thing":{"post":{"operationId":"add","requestBody":{"content":{"application/json":{"schema":{"type":"object","additionalProperties":false,"properties":{
		"title":{"type":"string"},"note":{"type":"string"},"mode":{"enum":["a","b","c"]}}}}}},
		"responses":{"200":{"content":{"application/json":{"schema":{"type":"object","properties":{"n":{"type":"number"}}}}}}}}},
	"/thing/recent":{"get":{"operationId":"recent","responses":{"204":{}}}},
	"/thing/{id}":{"get":{"operationId":"get","parameters":[{"name":"id","in":"path","required":true,"schema":{"type":"string"}}],"responses":{"204":{}}}},
	"/other":{"get":{"operationId":"other","responses":{"204":{}}}}}}`
	old := must(contract.Parse("old", []byte(document)))
	r := watch(t, old, nil, noContent)
	r.send(`POST /thing {"title":"x","mode":"a"}`, `POST /thing {"title":"y","mode":"a"}`, `POST /thing {"title":"x","mode":"b"}`, `POST /thing {"title":5}`, "GET /thing/recent")
	result, _ := saved(t, r.end())
	want(t, "shapes", len(result.Operations[0].Requests), 3)

	const title, note = `"title":{"type":"string"},`, `"note":{"type":"string"},`
	for _, test := range []struct {
		edits             []string
		effects           []Effect
		broken, elsewhere int
	}{
		{[]string{title, ""}, []Effect{Breaks}, 1, 0},
		{[]string{note, ""}, []Effect{Spares}, 0, 0},
		{[]string{`"b",`, "", note, ""}, []Effect{Breaks, Spares}, 1, 0},
		{[]string{`,"c"`, ""}, []Effect{Spares}, 0, 0},
		{[]string{`"additionalProperties"`, `"required":["note"],"additionalProperties"`}, []Effect{Breaks}, 1, 0},
		{[]string{`"number"`, `"string"`}, []Effect{Reaches}, 0, 0},
		{[]string{`"/thing/recent":{"get":{"operationId":"recent","responses":{"204":{}}}},`, ""}, []Effect{Breaks}, 1, 0},
		{[]string{`"/other"`, `"/moved"`}, nil, 0, 1},
	} {
		changed := must(contract.Parse("new", []byte(strings.NewReplacer(test.edits...).Replace(document))))
		impact := ImpactOf(result, old, changed, must(changes.Compare(old, changed)).Findings)
		var effects []Effect
		for _, hit := range impact.Hits {
			effects = append(effects, hit.Effect)
		}
		want(t, test.edits[0], effects, test.effects)
		want(t, test.edits[0], []int{len(impact.Broken), impact.Elsewhere}, []int{test.broken, test.elsewhere})
	}
}
