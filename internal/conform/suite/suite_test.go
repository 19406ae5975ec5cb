package suite_test

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

const voiceSession = "POST /api/experimental/voice/session"

// The families have no tests of their own: this one runs every case of 2.x.
func TestWholeSuite(t *testing.T) {
	testenv.Live(t)
	for _, test := range []struct {
		version    string
		served     bool
		operations int
		eventTypes int // validated, at least
		skip       []string
	}{
		{version: "2.1.2", operations: 144, eventTypes: 70},
		// These launch many more processes, and have run on 2.1.2.
		{version: "2.2.5", served: true, operations: 169, skip: []string{
			"standalone", "service", "session/survives-restart", "event/stream/overflow",
			"persistent-pty/handoff/single-use", "persistent-pty/handoff/wrong-ticket", "persistent-pty/handoff/none",
			// derived/unauthorized sends what these do.
			"derived/no-credential", "derived/wrong-credential",
		}},
	} {
		t.Run(test.version, func(t *testing.T) {
			result := suitetest.RunDefault(t, test.version, test.served, test.skip...)
			if got := len(result.Operations); got != test.operations {
				t.Errorf("the run lists %d operations, want %d", got, test.operations)
			}
			if s := result.Summary; s.EventTypesValidated < test.eventTypes || test.served && (s.EventTypesValidated > 0 || s.EventTypesBorrowed < 70) {
				t.Errorf("event types: %d validated and %d borrowed", s.EventTypesValidated, s.EventTypesBorrowed)
			}
			requireExportAgrees(t, result)
			if !test.served {
				requireReasons(t, result)
			}
			for _, op := range result.Operations {
				if name := op.Method + " " + op.Path; !op.Succeeded && (name != voiceSession || !strings.Contains(op.Why, "voice")) {
					t.Errorf("%s did not succeed: %s", name, op.Why)
				}
			}
		})
	}
}

func TestNewerServerDriftsFromTheSnapshot(t *testing.T) {
	testenv.Live(t)
	o := options(t, "identity/info", "document/matches-snapshot")
	o.Server = "2.2.5"
	result := run(t, o)
	requireCaught(t, fault{mismatch: `GET /api/info: status 200 body /hostname: is not a property`}, result)
	requireCaught(t, fault{mismatch: `schedule`}, result)
}
