package suite_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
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
