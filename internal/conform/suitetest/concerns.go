package suitetest

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

var update = flag.Bool("update-concerns", false, "rewrite suite/concerns from what the cases call")

// crossCutting holds the cases whose claims are about every operation, or about
// the process. What they call is only a probe.
var crossCutting = []string{
	"auth", "protocol", "document", "runtimes", "standalone", "service",
	"location/targeting/header-is-escaped", "location/targeting/precedence", "v1/server/password-variable",
}

// A role is what an operation mostly is to the cases that call it. Of its calls,
// a case concerns those of the first role that it has.
type role int

const (
	subject role = iota // any operation that is not listed
	turn                // runs a turn
	reading             // shows what became of something, so it goes with turn and making
	making
	waiting
)

// means holds the operations that many cases call on the way to another, and the
// cases that are about them all the same.
var means = map[string]struct {
	role  role
	about []string
}{
	"POST /api/session/{sessionID}/prompt": {turn, []string{"turn", "inbox/queue", "inbox/steer", "inbox/same-id", "v1/preview/turn"}},
	"GET /api/session/{sessionID}":         {reading, []string{"v1/preview/switch"}},
	"GET /api/session/{sessionID}/message": {reading, []string{"message", "pagination", "v1/preview/turn"}},
	"GET /api/info":                        {reading, nil},
	"POST /api/session":                    {making, []string{"location/project/scopes-sessions", "location/targeting/session-create", "v1/preview/switch"}},
	"GET /api/model":                       {waiting, []string{"catalog/model", "v1/preview/catalogs"}},
	"GET /api/provider/{providerID}":       {waiting, []string{"catalog/provider", "integration/provider", "v1/preview/catalogs"}},

	"POST /api/experimental/session/{sessionID}/wait": {waiting, []string{"turn/text", "session/active"}},

	"POST /session/{sessionID}/message":      {turn, nil},
	"POST /session/{sessionID}/prompt_async": {turn, []string{"v1/prompt"}},
	"GET /session/{sessionID}":               {reading, []string{"v1/session/lifecycle"}},
	"GET /session/{sessionID}/message":       {reading, []string{"v1/prompt/sync"}},
	"POST /session":                          {making, []string{"v1/session/lifecycle", "v1/session/children"}},
	"POST /tui/show-toast":                   {waiting, []string{"v1/tui"}},
}

// ofTheStream holds the cases about the live stream that read the run's own, and so do not call it.
var ofTheStream = []string{"event/durable", "event/identified"}

func among(patterns []string, id string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return caseid.Matches(pattern, id) })
}

// concernedBy returns the operations that a case concerns, given those that it called.
func concernedBy(id string, called []string) []string {
	concerned := []string{}
	if among(crossCutting, id) {
		return concerned
	}
	first := waiting
	for _, operation := range called {
		first = min(first, means[operation].role)
	}
	for _, operation := range called {
		m := means[operation]
		if m.role == first || first == turn && m.role == reading || first == reading && m.role == making || among(m.about, id) {
			concerned = append(concerned, operation)
		}
	}
	if among(ofTheStream, id) {
		concerned = append(concerned, "GET /api/event")
	}
	slices.Sort(concerned)
	return concerned
}

// requireConcerns fails unless the suite's table says of each written case what
// a run's calls do, and each operation that was called is some case's concern.
func requireConcerns(t *testing.T, result *runfile.Run) {
	t.Helper()
	path := filepath.Join(moduleRoot(t), "internal", "conform", "suite", "concerns", result.Server.Runtime+".json")
	data, err := limit.Edited.ReadFile(path)
	table := map[string][]string{}
	if err == nil {
		err = json.Unmarshal(data, &table)
	}
	if err != nil {
		t.Fatal(err)
	}
	outdated := func(format string, args ...any) {
		if !*update {
			t.Errorf("suite/concerns is out of date: "+format+"; run this test with -update-concerns", args...)
		}
	}
	for id := range table {
		if !among(result.Selection.Skip, id) && !slices.ContainsFunc(result.Cases, func(c runfile.Case) bool { return c.ID == id }) {
			outdated("there is no case %s", id)
			delete(table, id)
		}
	}
	var called, concerned []string
	for _, c := range result.Cases {
		if strings.HasPrefix(c.ID, "derived/") || c.Outcome == runfile.Skipped {
			continue
		}
		want := concernedBy(c.ID, c.Operations)
		if got, ok := table[c.ID]; !ok || !slices.Equal(got, want) {
			outdated("%s concerns %q, not %q", c.ID, want, got)
		}
		table[c.ID] = want
		if len(want) > 0 {
			called, concerned = append(called, c.Operations...), append(concerned, want...)
		}
	}
	for _, operation := range slices.Compact(slices.Sorted(slices.Values(called))) {
		if !slices.Contains(concerned, operation) {
			t.Errorf("no case concerns %s, so a client of it would get none; name one in means", operation)
		}
	}
	if *update {
		writeConcerns(t, path, table)
	}
}

// writeConcerns gives each case a line.
func writeConcerns(t *testing.T, path string, table map[string][]string) {
	t.Helper()
	data, err := json.Marshal(table)
	if err == nil {
		data = bytes.ReplaceAll(data[1:len(data)-1], []byte("],"), []byte("],\n"))
		err = os.WriteFile(path, slices.Concat([]byte("{\n"), data, []byte("\n}\n")), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
}
