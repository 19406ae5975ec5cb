package derived

import (
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

func specOf(t *testing.T, source []byte) *api.Model {
	t.Helper()
	doc, err := contract.Parse("document", source)
	if err != nil {
		t.Fatal(err)
	}
	return api.Of(doc)
}

// hazards are ids of operations that run commands, write files or dial out.
var hazards = regexp.MustCompile(`(?i)shell|pty|prompt|command|skill|synthetic|compact|summarize|generate|voice|mcp|plugin|rpc|` +
	`worktree|workspace|vcs|git|copy|fs\.|revert|import|move$|integration|oauth|auth\.|config|websearch|upgrade|share|dispose|reload|heap|schedule|artifact|sync`)

func TestHazardousWritesAreNotInert(t *testing.T) {
	for _, name := range []string{"served-2.2.5", "served-1.18.29", "npm-2.3.0"} {
		for _, op := range specOf(t, testdocs.Read(t, name)).Operations() {
			if op.Method != http.MethodGet && inert(op) && hazards.MatchString(strings.TrimSuffix(op.ID, "remove")) {
				t.Errorf("%s: %s (%s) would get generated values", name, op, op.ID)
			}
		}
	}
}

// A read and a write that ocsnap has never heard of.
const newOperations = `{"openapi":"3.1.0","info":{"title":"","version":""},"paths":{
	"/api/widget/{id}":{"parameters":[{"name":"id","in":"path","required":true,"schema":{"type":"string","pattern":"^wid_"}}],
		"get":{"operationId":"widget.get","responses":{"404":{"description":""}},"parameters":[
			{"name":"sort","in":"query","schema":{"anyOf":[{"type":"array","items":{"type":"string"}},{"type":"string"}]}},
			{"name":"limit","in":"query","schema":{"type":"integer"}}]},
		"post":{"responses":{"404":{"description":""}},"requestBody":{"content":{"application/json":{"schema":{
			"type":"object","required":["command"],"properties":{"command":{"type":"string"}}}}}}}}}}`

// sent runs the derived cases against a server that records what it gets.
func sent(t *testing.T, seed uint64) []string {
	var mu sync.Mutex
	var requests []string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch body, _ := io.ReadAll(r.Body); r.URL.Path {
		case "/api/info":
			_, _ = io.WriteString(w, `{"version":"2.9.0","pid":1}`)
		case "/openapi.json":
			_, _ = io.WriteString(w, newOperations)
		default:
			mu.Lock()
			defer mu.Unlock()
			requests = append(requests, strings.TrimSpace(r.Method+" "+r.RequestURI+" "+string(body)))
		}
	}))
	defer server.Close()
	if _, err := runner.Run(t.Context(), runner.Options{URL: server.URL, Password: "password", Writes: true, Seed: seed, Cases: Cases}); err != nil {
		t.Fatal(err)
	}
	slices.Sort(requests)
	return slices.Compact(requests)
}

func TestValuesFollowTheSeedButNeverReachAnUnknownWrite(t *testing.T) {
	first, again, other := sent(t, 1), sent(t, 1), sent(t, 2)
	if !slices.Equal(first, again) || slices.Equal(first, other) {
		t.Errorf("seed 1 gave\n%q\nand\n%q\nseed 2 gave\n%q", first, again, other)
	}
	const post = "POST /api/widget/wid_" + fixedWord
	for _, requests := range [][]string{first, other} {
		writes := slices.DeleteFunc(slices.Clone(requests), func(r string) bool { return !strings.HasPrefix(r, "POST") })
		if want := []string{"POST /api/widget/-", post, post + " 7", post + ` {"`, post + " {}"}; !slices.Equal(writes, want) {
			t.Errorf("the write got %q, want %q", writes, want)
		}
	}
	// No text is a wrong value for a parameter that may be a string.
	if all := strings.Join(first, "\n"); strings.Contains(all, "sort=") || !strings.Contains(all, "limit="+fixedWord) {
		t.Errorf("the read got:\n%s", all)
	}
}

func TestGeneratedBodiesAreValid(t *testing.T) {
	for _, name := range []string{"served-2.2.5", "served-1.18.29", "npm-2.3.0"} {
		spec := specOf(t, testdocs.Read(t, name))
		for _, op := range spec.Operations() {
			if !inert(op) {
				continue
			}
			for seed := range uint64(3) {
				d := newProbe(nil, op, seed, op.ID).whole()
				req := &traffic.Request{Operation: op, Values: d.path, Query: d.query, Body: d.body}
				if d.body != nil {
					req.MediaType = jsonType
				}
				if problems := req.Check(spec); problems != nil {
					t.Errorf("%s: %s with %q %s: %+v", name, op, d.path, d.body, problems)
				}
			}
		}
	}
}
