package suite_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// using declines every operation but some.
func using(o runner.Options, operations ...string) runner.Options {
	o.Declined = suitetest.AllBut(o.Document.Document, operations)
	return o
}

func kept(t *testing.T, o runner.Options) (ids []string) {
	t.Helper()
	cases, err := runner.List(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestASmallClientKeepsItsCases(t *testing.T) {
	ids := kept(t, using(options(t), suitetest.SmallClient...))
	for id, want := range map[string]bool{
		"auth/challenge": true, "document/matches-snapshot": true, runner.FramesCase: true, "derived/unknown-id/session.get": true,
		"turn/text": true, "event/durable/classes": true, "pagination/messages/walk": true, "permission/turn/rejected": true,
		"turn/failure/retry-succeeds": true, // slow
		"standalone/readiness":        true, "standalone/busy-port": false, "service/lifecycle": false,

		"derived/unknown-id/session.update": false, "pty/round-trip": false, "pty/upgrade/ticket-expiry": false,
		"persistent-pty/attach": false, "session/diff": false, // these only begin with a session or a turn
	} {
		if slices.Contains(ids, id) != want {
			t.Errorf("%s is kept: %t", id, !want)
		}
	}
}

func TestDecliningOneOperationLeavesOutLittle(t *testing.T) {
	o := options(t)
	whole := kept(t, o)
	o.Declined = []string{"GET /api/session/{sessionID}/diff"}
	ids := kept(t, o)
	for _, id := range whole {
		if slices.Contains(ids, id) == (id == "session/diff" || strings.HasSuffix(id, "/session.diff")) {
			t.Errorf("%s is kept: %t", id, slices.Contains(ids, id))
		}
	}
}

// A client of nothing but the faulty operation has the fewest cases to catch it with.
func TestNoScopeLeavesOutTheCaseThatCatchesAFault(t *testing.T) {
	o := options(t)
	checked := 0
	for _, op := range api.Of(o.Document.Document).Operations() {
		if !slices.Contains(suitetest.SmallClient, op.String()) && op.Transport != api.WebSocket {
			continue
		}
		ids := kept(t, using(o, op.String()))
		for _, f := range slices.Concat(bodyFaults, statusFaults, streamFaults, socketFaults) {
			if aimed, _ := path.Match(strings.ReplaceAll(f.route, "ses_*", "*"), op.String()); !aimed {
				continue
			}
			// The stream's faults are in the events of a new session.
			if checked++; !slices.Contains(ids, f.caseID) && (f.route != liveStream || !slices.Contains(kept(t, using(o, liveStream, "POST /api/session")), f.caseID)) {
				t.Errorf("%s: a client of %s does not run %s", f.name, op, f.caseID)
			}
		}
	}
	if checked < 55 {
		t.Errorf("only %d faults were checked", checked)
	}
}

func TestAScopedRunFailsOnlyForItsOwnOperations(t *testing.T) {
	testenv.Live(t)
	real := realServer(t)
	scoped := func(f fault) runner.Options {
		o := using(options(t, f.caseID), suitetest.SmallClient...)
		o.Writes = true
		return attachedTo(t, real, proxytest.Proxy(real, f.route, f.apply), o)
	}
	for _, f := range slices.Concat(bodyFaults, statusFaults, streamFaults) {
		// The last two are of a declined operation: its event, and its effect on a check of the stream.
		if slices.Contains([]string{"field dropped", "event field dropped", "event type unknown", "write lost"}, f.name) {
			requireCaught(t, f, run(t, scoped(f)))
		}
	}
	// An event belongs to the operation that caused it, too.
	event := streamFaults[0]
	deaf := using(scoped(event), "POST /api/session")
	requireCaught(t, event, run(t, deaf))

	drift := fault{route: "GET /openapi.json", apply: proxytest.ReplaceInBody(`("operationId":"project.list","parameters":\[)`,
		`${1}{"name":"needed","in":"query","required":true,"schema":{}},`), caseID: "document/matches-snapshot", mismatch: `needed`}
	o := scoped(drift)
	if result := run(t, o); result.Summary.Fail > 0 || len(result.Scope.SetAside) != 1 {
		t.Errorf("a declined operation drifted:\n%s", suitetest.Text(result))
	} else {
		suitetest.RequireSchema(t, result)
	}
	o.Declined = nil
	requireCaught(t, drift, run(t, o))
}

func TestConcerns(t *testing.T) {
	doc := options(t).Document.Document
	for patterns, want := range map[string][]string{
		"session/diff":                          {"GET /api/session/{sessionID}/diff"},
		"session/diff derived/*/agent.list":     {"GET /api/agent", "GET /api/session/{sessionID}/diff"},
		"session/diff auth/challenge":           nil,
		"session/diff a/case/of/the/user's/own": nil,
	} {
		if diff := cmp.Diff(want, suite.Concerns(doc, strings.Fields(patterns))); diff != "" {
			t.Errorf("%s (-want +got):\n%s", patterns, diff)
		}
	}
}
