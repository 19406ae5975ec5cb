package runner_test

import (
	"net/http"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

const removeThing = "DELETE /api/thing/{id}"

func concerning(c runner.Case, operations ...string) runner.Case {
	c.Concern = &runner.Concern{Operations: operations}
	return c
}

func TestScope(t *testing.T) {
	remove := func(t *runner.T) { t.Call(http.StatusNoContent, removeThing, runner.Path("good")) }
	then := func(first func(*runner.T)) func(*runner.T) {
		return func(t *runner.T) { first(t); remove(t) }
	}
	o := fake(t,
		concerning(reading("left-out", get("bad")), getThing),
		concerning(reading("left-out-fixed", get("good")), getThing, "GET /api/elsewhere"),
		concerning(reading("in-passing", then(get("bad"))), removeThing, getThing),
		concerning(reading("in-cleanup", then(func(t *runner.T) { t.Cleanup(func() { get("gone")(t) }) })), removeThing),
		concerning(reading("ends", then(get("gone"))), removeThing),
		concerning(reading("returns", get("bad")), removeThing),
		concerning(reading("panics", func(t *runner.T) { remove(t); get("bad")(t); panic("no size") }), removeThing),
		concerning(reading("claim", then(func(t *runner.T) { get("good")(t); t.Errorf("odd") })), removeThing),
		concerning(reading("cross-cutting", func(t *runner.T) {
			t.Reaching([]string{"GET /api/thing/{thingID}"}).Errorf("of one")
			t.Reaching([]string{"GET /api/thing/{thingID}", "DELETE /api/thing/{thingID}"}).Errorf("of both")
		})),
		reading("own", get("bad")))
	o.Writes = true
	o.Tolerances.Tolerances = []tolerance.Tolerance{excuse("left-out-fixed", badSize, version)}
	if whole := mustRun(t, o); whole.Summary.Fail != 10 {
		t.Errorf("with nothing declined: %v", outcomes(whole))
	}

	o.Declined = []string{getThing}
	run := mustRun(t, o)
	want := map[string]string{
		"in-passing": "pass", "in-cleanup": "pass", "ends": "fail | " + gone, "returns": "fail | " + badSize, "panics": "fail | " + badSize,
		"claim": "fail | odd", "cross-cutting": "fail | of both", "own": "fail | " + badSize,
	}
	if diff := cmp.Diff(want, outcomes(run)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	var aside []string
	for _, a := range run.Scope.SetAside {
		aside = append(aside, a.Case)
	}
	if run.Summary.LeftOut != 2 || !cmp.Equal(aside, []string{"in-passing", "in-cleanup", "cross-cutting"}) {
		t.Errorf("got the scope %+v", run.Scope)
	}

	o.Run = []string{"left-out"}
	if _, err := runner.Run(t.Context(), o); !badinput.Is(err) {
		t.Errorf("asking only for what is left out: %v", err)
	}
}
