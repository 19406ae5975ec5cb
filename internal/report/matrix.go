package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Matrix sets runs side by side. Each row has one cell for each run.
type Matrix struct {
	Runs       []matrixRun `json:"runs"`
	Cases      []matrixRow `json:"cases"`
	Operations []matrixRow `json:"operations"`
	Events     []matrixRow `json:"events"`
}

// matrixRun is one column.
type matrixRun struct {
	Label   string `json:"label"`
	Version string `json:"version"`
	// Verdict is the gate's for a gate's run, unless Gate is "unrecorded".
	Verdict runfile.Outcome `json:"verdict"`
	Gate    string          `json:"gate,omitempty"`
	Summary runfile.Summary `json:"summary"`
	cases   string
}

// matrixRow is one case, operation or event type.
type matrixRow struct {
	Name   string `json:"name"`
	note   string
	Change change       `json:"change"`
	Cells  []matrixCell `json:"cells"`
}

// matrixCell is what one run saw.
type matrixCell struct {
	Label string `json:"state"`
	tone  string
	Note  string `json:"note,omitempty"`
	// key differs between cells that saw different things.
	key string
}

// A change is how a row's cells compare.
type change string

// Behaviour differs among the runs that tested the row; presence differs when
// they agree and some other run lacks it or did not test it.
const (
	behaviourDiffers change = "behaviour"
	presenceDiffers  change = "presence"
	nothingDiffers   change = "same"
)

var changeOrder = []change{behaviourDiffers, presenceDiffers, nothingDiffers}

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
		column := matrixRun{label, run.Server.Version, outcome(run), "", run.Count(), view.CaseCounts()}
		if run.Gate != nil {
			column.Gate = string(run.Gate.Outcome)
		} else if run.GateUnrecorded() {
			column.Gate = "unrecorded"
		}
		m.Runs = append(m.Runs, column)
		for _, c := range run.Cases {
			cases.set(c.ID, c.ID, c.Claim, i, caseCell(c))
		}
		for _, op := range view.OperationRows {
			name := route(op.Operation)
			operations.set(openapi.Shape(name), name, "", i, operationCell(op))
		}
		for _, e := range view.EventRows {
			events.set(e.Type, e.Type, "", i, eventCell(e))
		}
	}
	m.Cases, m.Operations, m.Events = cases.sorted(), operations.sorted(), events.sorted()
	return m
}

func newCell(s state, note, key string) matrixCell {
	if s.Tone == untested.Tone {
		key = ""
	}
	return matrixCell{s.Label, s.Tone, note, key}
}

func caseCell(c runfile.Case) matrixCell {
	var messages []string
	for _, m := range c.Mismatches {
		messages = appendNew(messages, m.Message)
	}
	slices.Sort(messages)
	note := cmp.Or(firstFew(messages, 2), c.Reason)
	return newCell(caseState(c), note, string(c.Outcome)+strings.Join(messages, "\n"))
}

func operationCell(op operationRow) matrixCell {
	var statuses []string
	for _, status := range op.Statuses {
		statuses = append(statuses, strconv.Itoa(status))
	}
	return newCell(op.state, strings.TrimSpace(op.ID+" "+strings.Join(statuses, " ")), op.Label)
}

func eventCell(e eventRow) matrixCell {
	// Whether an event could be checked is a fact about the document, not the server.
	return newCell(e.state, "", strconv.FormatBool(e.state == failed))
}

type grid struct {
	width int
	rows  map[string]*matrixRow
}

func newGrid(width int) grid { return grid{width, map[string]*matrixRow{}} }

func (g grid) set(key, name, note string, column int, cell matrixCell) {
	if g.rows[key] == nil {
		g.rows[key] = &matrixRow{Cells: slices.Repeat([]matrixCell{newCell(absent, "", "")}, g.width)}
	}
	row := g.rows[key]
	row.Name, row.note, row.Cells[column] = name, note, cell
}

func (g grid) sorted() []matrixRow {
	rows := []matrixRow{}
	for _, key := range slices.Sorted(maps.Keys(g.rows)) {
		row := *g.rows[key]
		row.Change = compareCells(row.Cells)
		rows = append(rows, row)
	}
	slices.SortStableFunc(rows, func(a, b matrixRow) int {
		return cmp.Compare(slices.Index(changeOrder, a.Change), slices.Index(changeOrder, b.Change))
	})
	return rows
}

func compareCells(cells []matrixCell) change {
	keys := map[string]bool{}
	for _, c := range cells {
		keys[c.key] = true
	}
	lacking := keys[""]
	delete(keys, "")
	switch {
	case len(keys) > 1:
		return behaviourDiffers
	case len(keys) == 1 && lacking:
		return presenceDiffers
	default:
		return nothingDiffers
	}
}
