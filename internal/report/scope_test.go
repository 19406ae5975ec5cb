package report

import (
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func TestEveryFormatHasTheScopeAndTheServersLog(t *testing.T) {
	run := sampleRun("x")
	run.Scope = &runfile.Scope{Declined: []string{"GET /a", "GET /b"}, LeftOut: 17, SetAside: []runfile.Aside{{Case: "c", Mismatch: "met in passing"}}}
	run.Cases = append(run.Cases, runfile.Case{ID: "z/broken", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{
		Message: "status 500", Exchange: &recorded.Exchange{Curl: "curl z", Log: &recorded.Log{Tie: "route", Entries: []string{"spawn failed"}}},
	}}})
	r := Of(run)
	for _, page := range []string{render(t, verbose(r).Text), render(t, r.Markdown), render(t, r.HTML)} {
		wantInOrder(t, page, "Left out 17 cases, since the project declines 2 operations", "The server logged this about the request", "spawn failed", "met in passing")
	}
	wantInOrder(t, render(t, r.Text), "Left out 17 cases", "spawn failed")
	wantInOrder(t, render(t, r.JUnit), "Left out 17 cases", "spawn failed")
	wantInOrder(t, render(t, r.SARIF), "spawn failed")
}
