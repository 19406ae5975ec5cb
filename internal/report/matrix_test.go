package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// sampleMatrix has three versions. The second breaks a case and adds two
// operations; the third renames one, moves one and removes one.
func sampleMatrix(x string) Matrix {
	first, last := sampleRun(x), sampleRun(x)
	first.Server.Version, first.Document.SHA256 = "1.0"+x, "1"
	first.Operations, first.Cases[3] = first.Operations[:4], runfile.Case{ID: "misc/fail", Outcome: runfile.Pass}
	last.Server.Version, last.Document.SHA256 = "3.0"+x, "3"
	last.Operations[0].ID, last.Operations[2].Path, last.Operations = "server.info"+x, "/api/speech"+x, last.Operations[:5]
	return NewMatrix([]*runfile.Run{first, sampleRun(x), last}, nil)
}

func TestMatrixTellsChangesFromTesting(t *testing.T) {
	operations := func(list ...string) runfile.Run {
		return runfile.Run{Operations: each(list, func(s string) recorded.Operation {
			f := strings.Fields(s)
			return recorded.Operation{ID: f[0], Method: "GET", Path: f[1], Declared: f[2:]}
		})}
	}
	events := func(list ...recorded.Event) runfile.Run { return runfile.Run{Events: list} }
	valid := func(name string) recorded.Event {
		return recorded.Event{Type: name, Declared: true, Seen: 1, Validated: 1}
	}
	bare := func(name string) recorded.Event { return recorded.Event{Type: name, Seen: 1, Unchecked: 1} }
	ended := func(o runfile.Outcome, list ...runfile.Mismatch) runfile.Run {
		return runfile.Run{Cases: []runfile.Case{{ID: "c", Outcome: o, Mismatches: list}}}
	}
	derived := func(id, path string, list ...runfile.Mismatch) runfile.Run {
		run := operations(id + " " + path)
		run.Cases = []runfile.Case{{ID: "derived/rule/" + id, Outcome: runfile.Pass, Mismatches: list}}
		return run
	}
	bad, known := runfile.Mismatch{Message: "bad"}, runfile.Mismatch{Message: "bad", Tolerance: &tolerance.Tolerance{Reason: "Known."}}
	aside := ended(runfile.Pass)
	aside.Scope = &runfile.Scope{SetAside: []runfile.Aside{{Case: "c", Mismatch: "bad"}}}

	for _, test := range []struct {
		name          string
		a, b          runfile.Run
		changes, rows string
	}{
		{"a new id", operations("a /x/{id}"), operations("b /x/{key}"), "operation-renamed GET /x/{key} a b", "api"},
		{"a new route", operations("a /x"), operations("a /y"), "operation-moved a GET /x GET /y", "api"},
		{"a route given to another", operations("a /x", "b /y"), operations("a /y"),
			"operation-removed GET /x a Beware: a now names GET /y.; operation-renamed GET /y b a", "api api"},
		{"an id given to another", operations("a /x"), operations("a /y", "old /x"),
			"operation-added GET /y a; operation-renamed GET /x a old Beware: a now names GET /y.", "api api"},
		{"statuses", operations("a /x 200 404"), operations("a /x 503 200"), "statuses-changed GET /x 200 404 200 503 New: 503. Gone: 404.", "api"},
		{"an event comes and goes", events(valid("a")), events(valid("b")), "event-added b; event-removed a", "api api"},
		{"an event that nobody saw", events(valid("a"), recorded.Event{Type: "b", Declared: true}), events(valid("a")), "", "testing same"},
		{"a document without events", events(valid("a"), valid("b")), events(bare("a")), "", "testing testing"},
		{"types under a prefix", events(valid("rpc.*")), events(bare("rpc.a"), bare("rpc.b")), "", "testing"},
		{"an event goes bad", events(valid("a")), events(recorded.Event{Type: "a", Declared: true, Seen: 1, Invalid: 1}), "event-invalid a", "behaviour"},
		{"a new mismatch", ended(runfile.Pass), ended(runfile.Fail, bad), "difference-began bad", "behaviour"},
		{"a stale tolerance", ended(runfile.Tolerated, known), ended(runfile.Fail), "difference-ended Known.", "behaviour"},
		{"other tolerances", ended(runfile.Fail, bad), ended(runfile.Tolerated, known), "", "testing"},
		{"set aside", ended(runfile.Fail, bad), aside, "", "testing"},
		{"skipped", ended(runfile.Skipped), ended(runfile.Tolerated, known), "", "testing"},
		{"not set up", ended(runfile.Tolerated, known), ended(runfile.Error), "", "testing"},
		{"stopped before it", ended(runfile.Tolerated, known), ended(runfile.Fail, runfile.Mismatch{Message: "stop", Ends: true}), "difference-began stop", "behaviour"},
		{"a derived case follows its operation", derived("a", "/x"), derived("b", "/x", bad), "difference-began bad; operation-renamed GET /x a b", "behaviour api"},
	} {
		m := NewMatrix([]*runfile.Run{&test.a, &test.b}, []string{"a", "b"})
		changes := each(m.Steps[0].Changes, func(s shift) string { return spaced(string(s.Kind), s.Subject, s.Before, s.After, s.Note) })
		rows := each(slices.Concat(m.Cases, m.Operations, m.Events), func(r matrixRow) string { return string(r.Change) })
		if diff := cmp.Diff([]string{test.changes, test.rows}, []string{strings.Join(changes, "; "), strings.Join(rows, " ")}); diff != "" {
			t.Errorf("%s: %s", test.name, diff)
		}
	}
}

func TestMatrixAnswersFirst(t *testing.T) {
	wantInOrder(t, render(t, Of(sampleMatrix("")).Markdown),
		"1.0 → 2.1.2: 1 new difference in behaviour.", "2.1.2 → 3.0: 1 operation removed, 1 operation moved to another route, 1 operation id renamed.",
		"| `GET /api/info` | `info` | `server.info` |", "Legend", "What the server or its document changed", "`misc/fail` | pass | fail | fail")
}

func TestMatrixSaysWhatItCannotShow(t *testing.T) {
	a, b := sampleRun(""), sampleRun("")
	a.Document.Name, b.Server.Version, b.Events, b.Selection.Run = "embedded", "3.0", nil, []string{"misc"}
	a.Cases = a.Cases[1:]
	wantInOrder(t, render(t, Of(NewMatrix([]*runfile.Run{a, b}, nil)).Text),
		"against one document", "3.0 describes no events", "3.0 was partial: only misc", "differences in 1 case that did not run on 2.1.2")
}

func TestAPageCountsAsTheTerminalDoes(t *testing.T) {
	run := sampleRun("")
	run.Events = append(run.Events, recorded.Event{Type: "a.mixed", Declared: true, Seen: 2, Validated: 1, Invalid: 1})
	run.Operations[1].Succeeded = true
	wantInOrder(t, render(t, Of(run).Text), "4 of 6 succeeded", "2 of 3 validated")
	wantInOrder(t, render(t, Of(run).HTML), "4<small> of 6</small></b>operations succeeded, of which 1 also failed",
		"2<small> of 3</small></b>event types validated, 1 of them only partly")
	run.Events = []recorded.Event{{Type: "a.bare", Seen: 1, Unchecked: 1}}
	wantInOrder(t, render(t, Of(run).HTML), "seen but unchecked: the document has no schema", "Restore patch")
}
