package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// runView is a run, arranged for reading.
type runView struct {
	*runfile.Run
	Differences []*difference
	Errors      []runfile.Case

	OperationRows []operationRow
	EventRows     []eventRow

	OperationTally, StatusTally, EventTally tally
}

type operationRow struct {
	recorded.Operation
	state
	Name        string // unique within the run
	StatusMarks []mark
	Inputs      []runfile.Input
	Differences []*difference
}

type eventRow struct {
	recorded.Event
	state
}

func newRunView(run *runfile.Run) *runView {
	v := &runView{Run: run, Differences: differences(run)}
	var operations, statuses, events []state
	failing, taken := failingRoutes(run), map[string]bool{"": true}
	inputs := map[string][]runfile.Input{}
	for _, in := range run.Inputs {
		inputs[in.Operation] = append(inputs[in.Operation], in)
	}
	for _, op := range run.Operations {
		row := operationRow{Operation: op, state: operationState(op, failing[route(op)]), Name: op.ID, StatusMarks: statusMarks(op), Inputs: inputs[route(op)]}
		if taken[row.Name] {
			row.Name = route(op)
		}
		taken[row.Name] = true
		row.Differences = where(v.Differences, func(d *difference) bool { return slices.Contains(d.Operations, route(op)) })
		for _, m := range row.StatusMarks {
			statuses = append(statuses, m.state)
		}
		v.OperationRows, operations = append(v.OperationRows, row), append(operations, row.state)
	}
	for _, e := range run.Events {
		v.EventRows, events = append(v.EventRows, eventRow{e, eventState(e)}), append(events, eventState(e))
	}
	v.Errors = where(run.Cases, func(c runfile.Case) bool { return c.Outcome == runfile.Error })
	v.OperationTally = newTally(operations, succeeded, failed, noSuccess, untested)
	v.StatusTally = newTally(statuses, seen, undeclared, untested)
	kept := []state{validated, borrowed}
	if v.BorrowedFrom != nil {
		slices.Reverse(kept) // the first is shown even if there are none
	}
	v.EventTally = newTally(events, kept[0], kept[1], mixed, invalid, undeclared, unchecked, untested)
	return v
}

// headline answers "does the server keep its document?" in one sentence.
func (v *runView) headline() string {
	failing := len(where(v.Differences, (*difference).fails))
	switch verdict := v.Verdict(); {
	case verdict == runfile.Error:
		return "Could not decide: " + cmp.Or(v.Aborted, v.whyUndecided())
	case verdict == runfile.Fail:
		return fmt.Sprintf("Fails: %s unaccounted for, beside %d known.", counted(failing, "difference"), len(v.Differences)-failing)
	case len(v.Differences) > 0:
		return fmt.Sprintf("Holds, apart from %s.", counted(len(v.Differences), "known difference"))
	default:
		return "Holds: no difference was found."
	}
}

func (v *runView) whyUndecided() string {
	if len(v.Errors) == 0 {
		return "no case ran."
	}
	return counted(len(v.Errors), "case") + " could not be set up."
}

// CaseCounts is "3 pass, 1 fail", leaving out what did not occur.
func (v *runView) CaseCounts() string { return outcomeCounts(v.Cases) }

func outcomeCounts(cases []runfile.Case) string {
	order := []runfile.Case{{Outcome: runfile.Pass}, {Outcome: runfile.Tolerated}, {Outcome: runfile.Fail}, {Outcome: runfile.Error}, {Outcome: runfile.Skipped}}
	return newTally(each(cases, caseState), each(order, caseState)...).String()
}

func (t tally) String() string {
	var parts []string
	for _, s := range t.Shares {
		if s.Count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", s.Count, s.Label))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// scope says what the run was limited to, if anything.
func (v *runView) scope() string {
	var limits []string
	if s := v.Selection; len(s.Run) > 0 {
		limits = append(limits, "only "+strings.Join(s.Run, ", "))
	}
	if s := v.Selection; len(s.Skip) > 0 {
		limits = append(limits, "without "+strings.Join(s.Skip, ", "))
	}
	if v.Selection.ReadOnly {
		limits = append(limits, "read-only")
	}
	return strings.Join(limits, "; ")
}

// OperationGroups and EventGroups divide the rows by family.
func (v *runView) OperationGroups() []group[operationRow] {
	return groupBy(v.OperationRows, func(r operationRow) string { return family(r.Path) })
}

func (v *runView) EventGroups() []group[eventRow] {
	return groupBy(v.EventRows, func(r eventRow) string { return family(r.Type) })
}
