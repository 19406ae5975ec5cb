package suite_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suitetest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

func TestFaultsOfATurnAreCaught(t *testing.T) {
	testenv.Live(t)
	o := options(t, turnFaults[0].caseID)
	o.Front = proxytest.Front(t, "", func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		f := turnFaults[0]
		if r.Method == http.MethodGet {
			f = turnFaults[1]
		}
		proxytest.Proxy(real, f.route, f.apply).ServeHTTP(w, r)
	})
	result := run(t, o)
	for _, f := range turnFaults {
		requireCaught(t, f, result)
	}
	for _, c := range result.Cases {
		if c.ID == runner.InvariantsCase && !strings.Contains(c.Mismatches[0].Reproduce, " --run turn/text ") {
			t.Errorf("the command does not repeat the run's selection: %s", c.Mismatches[0].Reproduce)
		}
	}
}

func TestAnEventThatBreaksABorrowedSchemaIsCaught(t *testing.T) {
	testenv.Live(t)
	f := fault{apply: proxytest.ReplaceInEvent("session.created", `"slug":"[^"]*"`, `"slug":7`), mismatch: `^event session.created: /data/slug: got (a )?number`}
	o := options(t, delivers)
	o.Server, o.Document, o.Front = "2.2.5", nil, proxytest.Front(t, liveStream, f.apply)
	result := run(t, o)
	requireCaught(t, f, result)
	if s := result.Summary; !slices.Equal(result.BorrowedFrom, []string{"2.1.4", "2.3.0"}) || s.EventTypesBorrowed == 0 || s.EventTypesValidated > 0 {
		t.Errorf("borrowed from %v: %+v", result.BorrowedFrom, s)
	}
}

func TestABreachKeepsToScopeAndWithholdsValues(t *testing.T) {
	testenv.Live(t)
	const private = "somebodysproject"
	real := realServer(t)
	faulty := proxytest.Proxy(real, getSession, proxytest.ReplaceInBody(`"projectID":"\w+"`, `"projectID":"`+private+`"`))
	o := attachedTo(t, real, faulty, options(t, "event/log/marker-alone"))
	o.Writes, o.Disposable = true, false
	result := run(t, o)
	requireCaught(t, fault{mismatch: `^GET /api/session/\{sessionID\}: status 200 body /data/projectID: differs from the event session.created$`}, result)
	if strings.Contains(string(suitetest.Saved(t, result)), private) {
		t.Error("the run holds a value of the server's")
	}

	// Only a read-back meets the fault.
	o.Declined = []string{"GET /api/session/{sessionID}"}
	if result := run(t, o); result.Verdict() != runfile.Pass {
		t.Errorf("with the operation declined:\n%s", suitetest.Text(result))
	}
}
