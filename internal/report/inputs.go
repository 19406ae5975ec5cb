package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

var inputShown = state{"shown", "pass"}

// InputsNote says what the count of inputs is limited to, if anything.
func (v *runView) InputsNote() (note string) {
	if v.Scope != nil {
		note = ", of the operations in scope"
	}
	if v.scope() != "" {
		note += ", in this partial run"
	}
	return note
}

// inputCount is empty for a run from before inputs were counted.
func (v *runView) inputCount() string {
	s := v.Count()
	if s.Inputs == 0 {
		return ""
	}
	return fmt.Sprintf("%d of %d shown to have their effect%s", s.InputsShown, s.Inputs, v.InputsNote())
}

// untestedInputs has an item for each operation and reason. A partial run has
// none, since most of its inputs lack only the cases that were not asked for.
func (v *runView) untestedInputs() (list items) {
	if v.scope() != "" {
		return nil
	}
	type cause struct{ operation, why string }
	var causes []cause
	named := map[cause][]string{}
	for _, in := range where(v.Inputs, func(in runfile.Input) bool { return in.State != runfile.Shown }) {
		c := cause{in.Operation, cmp.Or(in.Why, "No case of this run shows it.")}
		if named[c] == nil {
			causes = append(causes, c)
		}
		named[c] = append(named[c], in.Name)
	}
	return each(causes, func(c cause) item {
		return item{state: untested, Subject: c.operation, Title: strings.Join(named[c], ", ") + ": " + c.why}
	})
}

func (v *runView) inputSection() parts {
	s, list := v.Count(), v.untestedInputs()
	title := counted(s.Inputs-s.InputsShown, "untested input")
	return when(s.Inputs > 0,
		in(longText|markdown, when(len(list) > 0, fold{Title: title, Body: parts{list}})),
		in(html, section{ID: "inputs", Nav: "Inputs", Title: "Inputs", Body: parts{
			lead("An input is a parameter or a request field. It is shown when a case sends two values of it and gets the two right results."),
			sayf("%s. Each operation lists its own.", v.inputCount()),
			when(len(list) > 0, fold{Title: title, Open: html, Body: parts{list}}),
		}}),
	)
}

func inputTable(inputs []runfile.Input) parts {
	t := table{Head: []string{"Input", "In", "State", "Shown by, or why not"}}
	for _, in := range inputs {
		how := untested
		if in.State == runfile.Shown {
			how = inputShown
		}
		t.Rows = append(t.Rows, row{Cells: []cell{
			{state: state{Label: in.Name}, Code: true}, {state: state{Label: string(in.In)}}, {state: how},
			{state: state{Label: cmp.Or(strings.Join(in.Cases, ", "), in.Why)}},
		}})
	}
	return when(len(inputs) > 0, t)
}
