package mutanttest

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/spec"
)

const (
	getSession = "GET /api/session/{sessionID}"
	prompt     = "POST /api/session/{sessionID}/prompt"
	one, two   = "ses_11111111111111111111", "ses_22222222222222222222"
)

var snapshot = sync.OnceValues(func() (*contract.Document, error) { return contract.Parse("snapshot", spec.Document()) })

func populationOf(t *testing.T, r *Recording) (all, idle []Mutant) {
	doc, err := snapshot()
	if err != nil {
		t.Fatal(err)
	}
	return Population(api.Of(doc), r)
}

func find(t *testing.T, population []Mutant, name string) Mutant {
	t.Helper()
	i := slices.IndexFunc(population, func(m Mutant) bool { return m.String() == name })
	if i < 0 {
		t.Fatalf("there is no mutant %s", name)
	}
	return population[i]
}

func read(asked byte, status int, body string) message {
	return message{Side: answer, Source: getSession, Asked: [32]byte{asked}, Status: status, Body: body}
}

func session(id, project string) string {
	return `{"data":{"id":"` + id + `","projectID":"` + project + `"}}`
}

func happening(eventType, data string) message {
	return message{Side: event, Source: eventType, Body: `{"id":"evt_11111111111111111111","data":` + data + `}`}
}

func TestEachKindOfMutant(t *testing.T) {
	sent := func(source, query, body string) []message {
		return []message{{Source: source, Query: query, Body: body, Header: http.Header{"X-Opencode-Ticket": {"1"}}}}
	}
	renamed, gone := happening("session.renamed", `{"sessionID":"ses_1","title":"new"}`), happening("session.deleted", `{"sessionID":"ses_1"}`)
	reads := []message{read(1, 200, session(one, "p")), read(2, 200, session(two, "q"))}
	population, _ := populationOf(t, &Recording{Cases: []*recordedCase{{Messages: reads}}})
	for name, test := range map[string]struct {
		in   []message
		want []string // the query and body of each message that is passed on
	}{
		"ignore GET /api/vcs/diff ?context":      {sent("GET /api/vcs/diff", "mode=branch&context=1", ""), []string{"mode=branch"}},
		"ignore GET /api/vcs/diff ?mode":         {sent("GET /api/vcs/diff", "mode=branch&context=1", ""), []string{"mode=working&context=1"}},
		"ignore GET /api/vcs/diff ?location":     {sent("GET /api/vcs/diff", "location%5Bdirectory%5D=/a&mode=branch", ""), []string{"mode=branch"}},
		"ignore GET /api/session ?limit":         {sent("GET /api/fs/find", "limit=1", ""), []string{"limit=1"}},
		"ignore " + prompt + " /resume":          {sent(prompt, "", `{"text":"a","resume":false}`), []string{`{"text":"a"}`}},
		"ignore " + prompt + " /text":            {sent(prompt, "", `{"text":"a"}`), []string{`{"text":""}`}},
		"ignore " + prompt + " /files/*/name":    {sent(prompt, "", `{"text":"a","files":[{"uri":"u","name":"n"}]}`), []string{`{"text":"a","files":[{"uri":"u"}]}`}},
		"ignore PUT /api/pty/{ptyID} /size":      {sent("PUT /api/pty/{ptyID}", "", `{"size":{"rows":5,"cols":5}}`), []string{`{}`}},
		"ignore PUT /api/pty/{ptyID} /size/rows": {sent("PUT /api/pty/{ptyID}", "", `{"size":{"rows":5,"cols":5}}`), []string{`{"size":{"rows":1,"cols":5}}`}},

		"swap " + getSession + " /data/id":        {reads, []string{session(one, "p"), session(one, "q")}},
		"swap " + getSession + " /data/projectID": {reads, []string{session(one, "p"), session(two, "p")}},

		"drop session.renamed":   {[]message{renamed, gone}, []string{gone.Body}},
		"repeat session.renamed": {[]message{renamed, gone}, []string{renamed.Body, renamed.Body, gone.Body}},
		"empty session.renamed":  {[]message{renamed}, []string{strings.Replace(renamed.Body, "new", "", 1)}},
		"empty session.deleted":  {[]message{gone}, []string{happening("", "{}").Body}},

		"freeze " + getSession: {
			[]message{read(1, 404, "none"), read(1, 200, "old"), read(2, 200, "other"), read(1, 200, "new"), read(1, 404, "gone")},
			[]string{"none", "old", "other", "old", "old"},
		},
	} {
		change := find(t, population, name).start()
		var got []string
		for _, m := range test.in {
			for _, out := range change(m) {
				got = append(got, out.Query+out.Body)
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
	const mint = "POST /api/pty/{ptyID}/connect-token"
	if m := sent(mint, "", "")[0]; len(find(t, population, "ignore "+mint+" x-opencode-ticket:").start()(m)[0].Header) > 0 || len(m.Header) == 0 {
		t.Error("the header is passed on, or is gone from the recording")
	}
}

func TestThePopulationHasWhatNoCaseTriggers(t *testing.T) {
	r := &Recording{}
	population, idle := populationOf(t, r)
	for _, name := range []string{"drop tui.toast.show", "ignore GET /api/vcs/diff ?context", "freeze GET /api/info"} {
		if fate, _, err := (Bench{}).Try(r, find(t, population, name), false); fate != Untouched || err != nil {
			t.Errorf("%s: %s, %v", name, fate, err)
		}
	}
	find(t, idle, "empty agent.updated")
	find(t, population, "drop agent.updated")

	names := func(seed uint64) (all []string) {
		for _, m := range r.Sample(population, seed, 4) {
			all = append(all, m.String())
		}
		return all
	}
	if first := names(1); len(first) != 4*(len(Kinds)-1) || !slices.Equal(first, names(1)) || slices.Equal(first, names(2)) {
		t.Errorf("want four of each kind but swap, as the seed says; got %q", first)
	}
}

func TestSureSurvivorsGetTheirShareOfASample(t *testing.T) {
	r := &Recording{Cases: []*recordedCase{{Messages: []message{happening("seen", "{}")}}}}
	var population []Mutant
	for i := range 100 {
		source := map[bool]string{true: "unseen", false: "seen"}[i < 25]
		population = append(population, on("drop", strconv.Itoa(i), event, source, func(message) []message { return nil }))
	}
	const seeds, each = 200, 10
	sum := 0
	for seed := range uint64(seeds) {
		touching, sure := r.divide(r.Sample(population, seed, each), "drop")
		if sum += len(sure); len(touching)+len(sure) != each || len(sure) < 2 || len(sure) > 3 {
			t.Fatalf("seed %d: %d and %d", seed, len(touching), len(sure))
		}
	}
	if mean := float64(sum) / seeds; mean < 2.4 || mean > 2.6 {
		t.Errorf("the mean is %.2f, want a quarter of %d", mean, each)
	}
}

func TestOnlyWhatACaseChecksIsCaught(t *testing.T) {
	testenv.Live(t)
	bench := newBench(t)
	bench.Options.Run = []string{"identity/info", "regression/missing-session"}
	r, err := bench.Record("")
	if err != nil || len(r.Red) > 0 {
		t.Fatal(err, r.Red)
	}
	rewriting := func(old, with string) Mutant {
		return on("edit", old, answer, getSession, func(m message) []message {
			m.Body = strings.ReplaceAll(m.Body, old, with)
			return []message{m}
		})
	}
	for want, m := range map[Fate]Mutant{Caught: rewriting(`"SessionNotFoundError"`, `"Other"`), Survived: rewriting(`"message":"`, `"message":"Alas. `)} {
		if fate, how, err := bench.Try(r, m, false); fate != want || err != nil {
			t.Errorf("%s: %s, want %s: %s %v", m, fate, want, how, err)
		}
	}
}
