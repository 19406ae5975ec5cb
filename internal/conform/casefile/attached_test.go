package casefile_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/spec"
)

const ofSomebodysServer = `
id: reads
claim: c
steps: [{call: GET /api/session/active, expect: {/data/ses_theirs/type: idle}}]
---
id: deletes-theirs
claim: c
steps:
  - {call: GET /api/session/active, keep: {id: /data/ses_theirs/type}}
  - {call: "DELETE /api/session/{sessionID}", path: [ses_$id]}
---
id: opens-theirs
claim: c
steps: [{call: "GET /api/session/{sessionID}", path: [ses_theirs]}]
---
id: takes-theirs
claim: c
steps: [session: {id: ses_theirs}, call: "DELETE /api/session/{sessionID}"]
---
id: prompts
claim: c
steps: [{session: {}}, {call: "POST /api/session/{sessionID}/prompt", body: {text: hi}, invalid: true}]
---
id: runs
claim: c
steps: [{call: POST /api/shell, body: {command: "true"}}]
---
id: lists-files
claim: c
steps: [{call: GET /api/fs/list, query: {path: ..}}]
`

func TestSomebodysServerIsLeftAlone(t *testing.T) {
	for _, writes := range []bool{false, true} {
		var mu sync.Mutex
		var requests []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			requests = append(requests, r.Method+" "+r.URL.Path)
			mu.Unlock()
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, map[string]string{
				"/api/info": `{"version":"2.1.2","pid":1}`, "/openapi.json": string(spec.Document()),
				"/api/session/active": `{"data":{"ses_theirs":{"type":"running"}}}`,
				"/api/session":        `{"data":{"id":"ses_ours"}}`,
			}[r.URL.Path])
		}))
		_, cases := play(t, runner.Options{URL: server.URL, Writes: writes}, ofSomebodysServer)
		server.Close()

		if got := cases["reads"].Mismatches; len(got) != 1 || !strings.HasSuffix(got[0].Message, `/type: got "running", want "idle"`) {
			t.Errorf("writes %t: the case that reads has %+v", writes, got)
		}
		for _, id := range []string{"deletes-theirs", "opens-theirs", "takes-theirs", "runs", "lists-files"} {
			if cases[id].Outcome != runfile.Skipped {
				t.Errorf("writes %t: %s is %s", writes, id, cases[id].Outcome)
			}
		}
		if slices.ContainsFunc(requests, func(r string) bool {
			return regexp.MustCompile(`/ses_theirs|/ses_running|/fs/|/shell|/prompt`).MatchString(r) || !writes && !strings.HasPrefix(r, "GET")
		}) {
			t.Errorf("writes %t: the server got %q", writes, requests)
		}
	}
}
