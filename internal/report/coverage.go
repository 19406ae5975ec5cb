package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// How far a run got with an operation, a status or an event type.
var (
	succeeded  = state{"succeeded", "pass"}
	validated  = state{"validated", "pass"}
	borrowed   = state{"borrowed", "pass"}
	seen       = state{"seen", "pass"}
	failed     = state{"failed", "fail"}
	mixed      = state{"partly valid", "tolerated"}
	invalid    = state{"invalid", "fail"}
	noSuccess  = state{"no success", "partial"}
	unchecked  = state{"unchecked", "partial"}
	undeclared = state{"undeclared", "tolerated"}
	untested   = state{"untested", "untested"}
	absent     = state{"absent", "absent"}
)

func route(op recorded.Operation) string { return op.Method + " " + op.Path }

// failingRoutes returns the operations that have a mismatch with no tolerance.
func failingRoutes(run *runfile.Run) map[string]bool {
	failing := map[string]bool{}
	for _, c := range run.Cases {
		for _, m := range c.Mismatches {
			if m.Tolerance == nil {
				failing[atFault(m)] = true
			}
		}
	}
	return failing
}

func operationState(op recorded.Operation, failing bool) state {
	switch {
	case failing:
		return failed
	case op.Succeeded:
		return succeeded
	case len(op.Statuses) > 0:
		return noSuccess
	default:
		return untested
	}
}

func eventState(e recorded.Event) state {
	switch {
	case e.Invalid > 0 && !e.Declared && e.Lender == "":
		return undeclared
	case e.Invalid > 0 && e.Validated+e.Borrowed > 0:
		return mixed
	case e.Invalid > 0:
		return invalid
	case e.Validated > 0:
		return validated
	case e.Borrowed > 0:
		return borrowed
	case e.Seen > 0:
		return unchecked
	default:
		return untested
	}
}

// NoEventSchemas explains a run that could validate no event, and is otherwise empty.
func (v *runView) NoEventSchemas() string {
	if s := v.Count(); s.EventTypes > 0 || s.EventTypesSeen == 0 || v.BorrowedFrom != nil {
		return ""
	}
	return "The document gives no schema for an event's payload, so events were seen but none could be validated. " +
		"Upstream's generator drops those schemas; a snapshot with the Restore patch has them."
}

// Lenders names the releases whose event schemas a run borrowed, and is otherwise empty.
func (v *runView) Lenders() string { return strings.Join(v.BorrowedFrom, " and ") }

func (v *runView) borrowing() string {
	how := "."
	if len(v.BorrowedFrom) > 1 {
		how = ", the releases on either side, and fail only where they break both."
	}
	return "The document has no schema for an event's payload, so events are checked against schemas borrowed from " + v.Lenders() + how
}

// AlsoFailed counts the operations that succeeded in one case and failed in another.
func (v *runView) AlsoFailed() int {
	return len(where(v.OperationRows, func(op operationRow) bool { return op.Succeeded && op.state == failed }))
}

// PartlyValid counts the validated event types that also came in a form that the document refuses.
func (v *runView) PartlyValid() int {
	return len(where(v.EventRows, func(e eventRow) bool { return e.state == mixed }))
}

func caseState(c runfile.Case) state {
	tones := map[runfile.Outcome]string{runfile.Skipped: "untested", runfile.Error: "error"}
	if tone, ok := tones[c.Outcome]; ok {
		return state{string(c.Outcome), tone}
	}
	return state{string(c.Outcome), string(c.Outcome)}
}

// A mark is one cell of a coverage picture.
type mark struct {
	Name string
	state
}

// statusMarks lists an operation's declared statuses, then the others seen.
func statusMarks(op recorded.Operation) []mark {
	var marks []mark
	for _, declared := range op.Declared {
		m := mark{declared, untested}
		if !slices.Contains(op.Unseen(), declared) {
			m.state = seen
		}
		marks = append(marks, m)
	}
	for _, status := range op.Statuses {
		if op.Declaration(status) == "" {
			marks = append(marks, mark{strconv.Itoa(status), undeclared})
		}
	}
	return marks
}

// A share is the part of a whole that is in one state.
type share struct {
	state
	Count int
	// Start and Width are percentages.
	Start, Width float64
}

// A tally is a whole, divided by state.
type tally struct {
	Total  int
	Shares []share
}

func newTally(states []state, order ...state) tally {
	t := tally{Total: len(states)}
	start := 0.0
	for i, s := range order {
		n := len(where(states, func(other state) bool { return other == s }))
		if n > 0 || i == 0 {
			width := 100 * float64(n) / float64(max(t.Total, 1))
			t.Shares, start = append(t.Shares, share{s, n, start, width}), start+width
		}
	}
	return t
}

// family returns the first part of a dotted or slashed name that says what it
// is about.
func family(name string) string {
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '/' || r == '.' })
	for _, part := range parts {
		if part != "api" && part != "experimental" {
			return part
		}
	}
	return "other"
}

// A group holds the items of one family.
type group[T any] struct {
	Name  string
	Items []T
}

func groupBy[T any](items []T, name func(T) string) []group[T] {
	var groups []group[T]
	for _, item := range items {
		i := slices.IndexFunc(groups, func(g group[T]) bool { return g.Name == name(item) })
		if i < 0 {
			i, groups = len(groups), append(groups, group[T]{Name: name(item)})
		}
		groups[i].Items = append(groups[i].Items, item)
	}
	slices.SortFunc(groups, func(a, b group[T]) int { return strings.Compare(a.Name, b.Name) })
	return groups
}
