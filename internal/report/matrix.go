package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
)

// Matrix sets runs side by side. Each row has one cell for each run.
type Matrix struct {
	Runs       []MatrixRun `json:"runs"`
	Cases      []MatrixRow `json:"cases"`
	Operations []MatrixRow `json:"operations"`
	Events     []MatrixRow `json:"events"`
}

// MatrixRun is one column.
type MatrixRun struct {
	Label   string `json:"label"`
	Version string `json:"version"`
	// Verdict is the gate's for a gate's run, unless Gate is "unrecorded".
	Verdict runfile.Outcome `json:"verdict"`
	Gate    string          `json:"gate,omitempty"`
	Summary runfile.Summary `json:"summary"`
	Cases   string          `json:"-"`
}

// MatrixRow is one case, operation or event type.
type MatrixRow struct {
	Name   string       `json:"name"`
	Note   string       `json:"-"`
	Change Change       `json:"change"`
	Cells  []MatrixCell `json:"cells"`
}

// MatrixCell is what one run saw.
type MatrixCell struct {
	Label string `json:"state"`
	Tone  string `json:"-"`
	Note  string `json:"note,omitempty"`
	// key differs between cells that saw different things.
	key string
}

// Change is how a row's cells compare.
type Change string

// Behaviour differs among the runs that tested the row; presence differs when
// they agree and some other run lacks it or did not test it.
const (
	BehaviourDiffers Change = "behaviour"
	PresenceDiffers  Change = "presence"
	NothingDiffers   Change = "same"
)

var changeOrder = []Change{BehaviourDiffers, PresenceDiffers, NothingDiffers}

// NewMatrix compares runs in the order given. A column is headed by its server
// version, and by its label too where another run has that version.
func NewMatrix(runs []*runfile.Run, labels []string) Matrix {
	var m Matrix
	cases, operations, events := newGrid(len(runs)), newGrid(len(runs)), newGrid(len(runs))
	for i, run := range runs {
		view := newRunView(run)
		label := run.Server.Version
		if slices.ContainsFunc(runs, func(other *runfile.Run) bool { return other != run && other.Server.Version == label }) {
			label = fmt.Sprintf("%s (%s)", label, labels[i])
		}
		column := MatrixRun{label, run.Server.Version, outcome(run), "", run.Count(), view.CaseCounts()}
		if run.Gate != nil {
			column.Gate = string(run.Gate.Outcome)
		} else if run.GateUnrecorded() {
			column.Gate = "unrecorded"
		}
		if column.Gate != "" {
			column.Cases += "; gate: " + column.Gate
		}
		m.Runs = append(m.Runs, column)
		for _, c := range view.CaseRows {
			cases.set(c.ID, c.ID, c.Claim, i, caseCell(c))
		}
		for _, op := range view.OperationRows {
			name := route(op.Operation)
			operations.set(pathParameter.ReplaceAllString(name, "{}"), name, "", i, operationCell(op))
		}
		for _, e := range view.EventRows {
			events.set(e.Type, e.Type, "", i, eventCell(e))
		}
	}
	m.Cases, m.Operations, m.Events = cases.sorted(), operations.sorted(), events.sorted()
	return m
}

var pathParameter = regexp.MustCompile(`\{[^{}]*\}`)

func newCell(s state, note, key string) MatrixCell {
	if s.Tone == untested.Tone {
		key = ""
	}
	return MatrixCell{s.Label, s.Tone, note, key}
}

func caseCell(c caseRow) MatrixCell {
	var messages []string
	for _, m := range c.Mismatches {
		messages = appendNew(messages, m.Message)
	}
	slices.Sort(messages)
	note := cmp.Or(firstFew(messages, 2, func(s string) string { return s }), c.Reason)
	return newCell(c.state, note, c.Label+strings.Join(messages, "\n"))
}

func operationCell(op operationRow) MatrixCell {
	var statuses []string
	for _, status := range op.Statuses {
		statuses = append(statuses, strconv.Itoa(status))
	}
	return newCell(op.state, strings.TrimSpace(op.ID+" "+strings.Join(statuses, " ")), op.Label)
}

func eventCell(e eventRow) MatrixCell {
	// Whether an event could be checked is a fact about the document, not the server.
	return newCell(e.state, "", strconv.FormatBool(e.state == failed))
}

type grid struct {
	width int
	rows  map[string]*MatrixRow
}

func newGrid(width int) grid { return grid{width, map[string]*MatrixRow{}} }

func (g grid) set(key, name, note string, column int, cell MatrixCell) {
	if g.rows[key] == nil {
		g.rows[key] = &MatrixRow{Cells: slices.Repeat([]MatrixCell{newCell(absent, "", "")}, g.width)}
	}
	row := g.rows[key]
	row.Name, row.Note, row.Cells[column] = name, note, cell
}

func (g grid) sorted() []MatrixRow {
	rows := []MatrixRow{}
	for _, key := range slices.Sorted(maps.Keys(g.rows)) {
		row := *g.rows[key]
		row.Change = compareCells(row.Cells)
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b MatrixRow) int {
		return cmp.Compare(slices.Index(changeOrder, a.Change), slices.Index(changeOrder, b.Change))
	})
	return rows
}

func compareCells(cells []MatrixCell) Change {
	keys := map[string]bool{}
	for _, c := range cells {
		keys[c.key] = true
	}
	lacking := keys[""]
	delete(keys, "")
	switch {
	case len(keys) > 1:
		return BehaviourDiffers
	case len(keys) == 1 && lacking:
		return PresenceDiffers
	default:
		return NothingDiffers
	}
}

type matrixSection struct {
	ID, Short, Title string
	Open             bool
	Tables           []matrixTable
}

type matrixTable struct {
	Subject string
	Columns []string
	Rows    []MatrixRow
}

// Sections divides the rows by how they compare, changes first.
func (m Matrix) Sections() []matrixSection {
	return []matrixSection{
		{"changed", "Changed", "What behaves differently", true, m.tables(BehaviourDiffers)},
		{"some", "In some", "What only some versions have, or were tested for", false, m.tables(PresenceDiffers)},
		{"same", "The same", "What is the same in all", false, m.tables(NothingDiffers)},
	}
}

func (m Matrix) tables(change Change) []matrixTable {
	var columns []string
	for _, run := range m.Runs {
		columns = append(columns, run.Label)
	}
	var tables []matrixTable
	var written, derived []MatrixRow
	for _, row := range m.Cases {
		if strings.HasPrefix(row.Name, "derived/") {
			derived = append(derived, row)
		} else {
			written = append(written, row)
		}
	}
	// Derived cases go last: one habit of a server fills dozens of their rows.
	for _, t := range []matrixTable{
		{"case", columns, written}, {"operation", columns, m.Operations}, {"event", columns, m.Events}, {"derived case", columns, derived},
	} {
		t.Rows = slices.DeleteFunc(slices.Clone(t.Rows), func(row MatrixRow) bool { return row.Change != change })
		if len(t.Rows) > 0 {
			tables = append(tables, t)
		}
	}
	return tables
}
