package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// Matrix sets runs side by side. Each row has one cell for each run.
type Matrix struct {
	Runs []matrixRun `json:"runs"`
	// Steps says what changes from each run to the next.
	Steps      []step      `json:"steps"`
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
	view    *runView
}

// matrixRow is one case, operation or event type, under its latest name.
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
	// ID is that of a case or operation in this run, and Route the operation's.
	ID    string `json:"id,omitempty"`
	Route string `json:"route,omitempty"`
	Note  string `json:"note,omitempty"`

	run *runView
	// At most one of these is set: what the run has of the row.
	result    *runfile.Case
	operation *recorded.Operation
	event     *recorded.Event
}

// A change is how a row's cells compare.
type change string

// Only the first two are changes of the server or its document.
const (
	behaviourDiffers change = "behaviour"
	apiDiffers       change = "api"
	testingDiffers   change = "testing"
	nothingDiffers   change = "same"
)

var changeOrder = []change{behaviourDiffers, apiDiffers, testingDiffers, nothingDiffers}

// NewMatrix compares runs in the order given. A column is headed by its server
// version, and by its label too where another run has that version.
func NewMatrix(runs []*runfile.Run, labels []string) Matrix {
	var m Matrix
	for i, run := range runs {
		label := run.Server.Version
		if slices.ContainsFunc(runs, func(other *runfile.Run) bool { return other != run && other.Server.Version == label }) {
			label = fmt.Sprintf("%s (%s)", label, labels[i])
		}
		column := matrixRun{label, run.Server.Version, outcome(run), "", run.Count(), newRunView(run)}
		if run.Gate != nil {
			column.Gate = string(run.Gate.Outcome)
		} else if run.GateUnrecorded() {
			column.Gate = "unrecorded"
		}
		m.Runs = append(m.Runs, column)
	}
	m.Operations, m.Events = m.pairOperations(), m.pairEvents()
	m.Cases = m.pairCases()
	m.classify()
	for i := 1; i < len(runs); i++ {
		m.Steps = append(m.Steps, m.step(i))
	}
	return m
}

// A grid gathers rows by key.
type grid struct {
	runs  []matrixRun
	rows  []matrixRow
	index map[string]int
}

func (m Matrix) newGrid() *grid { return &grid{m.Runs, []matrixRow{}, map[string]int{}} }

func (g *grid) set(key, name, note string, column int, s state, c matrixCell) {
	if _, ok := g.index[key]; !ok {
		g.index[key] = len(g.rows)
		g.rows = append(g.rows, matrixRow{Cells: each(g.runs, func(r matrixRun) matrixCell {
			return matrixCell{Label: absent.Label, tone: absent.Tone, run: r.view}
		})})
	}
	row := &g.rows[g.index[key]]
	c.Label, c.tone, c.run = s.Label, s.Tone, g.runs[column].view
	row.Name, row.note, row.Cells[column] = name, note, c
}

// pairOperations follows an operation by its route, since that is what a
// request names, and by its id where the route has gone.
func (m Matrix) pairOperations() []matrixRow {
	g := m.newGrid()
	for i, run := range m.Runs {
		routes := map[string]bool{}
		for _, op := range run.view.Operations {
			routes[openapi.Shape(route(op))] = true
		}
		vacated := map[string]string{}
		for _, row := range g.rows {
			if was := row.Cells[i-1]; was.ID != "" && !routes[openapi.Shape(was.Route)] {
				vacated[was.ID] = openapi.Shape(was.Route)
			}
		}
		for _, op := range run.view.OperationRows {
			name := route(op.Operation)
			key := openapi.Shape(name)
			if _, paired := g.index[key]; !paired && vacated[op.ID] != "" {
				g.index[key] = g.index[vacated[op.ID]]
				delete(g.index, vacated[op.ID])
				delete(vacated, op.ID)
			}
			g.set(key, name, "", i, op.state, matrixCell{ID: op.ID, Route: name, operation: &op.Operation})
		}
	}
	return g.rows
}

// pairCases follows a derived case through its operation, whose id it is named for.
func (m Matrix) pairCases() []matrixRow {
	g := m.newGrid()
	for i, run := range m.Runs {
		rowOf := map[string]int{}
		for n, row := range m.Operations {
			rowOf[row.Cells[i].ID] = n
		}
		for _, c := range run.view.Cases {
			key := c.ID
			if path := strings.SplitN(c.ID, "/", 3); isDerived(c.ID) && len(path) == 3 {
				if n, ok := rowOf[path[2]]; ok {
					key = fmt.Sprint(path[1], " ", n)
				}
			}
			g.set(key, c.ID, c.Claim, i, caseState(c), matrixCell{ID: c.ID, Note: caseNote(c), result: &c})
		}
	}
	return g.rows
}

func isDerived(caseID string) bool { return strings.HasPrefix(caseID, "derived/") }

// caseNote says why a case did not pass, in sentences that were written to be read.
func caseNote(c runfile.Case) string {
	var said []string
	if n := len(where(c.Mismatches, func(m runfile.Mismatch) bool { return m.Tolerance == nil })); n > 0 {
		said = append(said, "Differs in "+counted(n, "way")+" that no tolerance explains.")
	}
	if len(c.Stale) > 0 {
		said = append(said, "A difference that was tolerated is gone.")
	}
	for _, m := range c.Mismatches {
		if m.Tolerance != nil {
			said = appendNew(said, m.Tolerance.Reason)
		}
	}
	if c.Outcome == runfile.Skipped {
		return c.Reason
	}
	return strings.Join(said, " ")
}

// pairEvents counts a type under the prefix by which any of the documents declares it.
func (m Matrix) pairEvents() []matrixRow {
	var prefixes []string
	for _, run := range m.Runs {
		for _, e := range run.view.Events {
			if prefix, ok := strings.CutSuffix(e.Type, "*"); ok && e.Declared {
				prefixes = appendNew(prefixes, prefix)
			}
		}
	}
	g := m.newGrid()
	for i, run := range m.Runs {
		for _, e := range run.view.Events {
			if n := slices.IndexFunc(prefixes, func(p string) bool { return strings.HasPrefix(e.Type, p) }); n >= 0 && !e.Declared {
				e.Type = prefixes[n] + "*"
			}
			if n, ok := g.index[e.Type]; ok && g.rows[n].Cells[i].event != nil {
				sum := g.rows[n].Cells[i].event
				e.Declared, e.Seen, e.Validated, e.Invalid = e.Declared || sum.Declared, e.Seen+sum.Seen, e.Validated+sum.Validated, e.Invalid+sum.Invalid
				e.Borrowed += sum.Borrowed
			}
			g.set(e.Type, e.Type, "", i, eventState(e), matrixCell{event: &e})
		}
	}
	// A document that describes no event does not say that one is absent.
	for _, row := range g.rows {
		for i, c := range row.Cells {
			if c.event == nil && m.Runs[i].Summary.EventTypes == 0 {
				row.Cells[i].Label, row.Cells[i].tone = untested.Label, untested.Tone
			}
		}
	}
	return g.rows
}

// classify compares every two cells of a row, since a run between them may not have tested it.
func (m Matrix) classify() {
	atIssue := map[string]bool{}
	for _, rows := range [][]matrixRow{m.Cases, m.Operations, m.Events} {
		for n, row := range rows {
			found := map[change]bool{nothingDiffers: true}
			for i, a := range row.Cells {
				for _, b := range row.Cells[i+1:] {
					for _, s := range shifts(a, b) {
						found[s.Kind.about().change], atIssue[s.operation] = true, true
					}
					if a.Label != b.Label {
						found[testingDiffers] = true
						found[behaviourDiffers] = found[behaviourDiffers] || a.Route != "" && b.Route != "" && (atIssue[a.Route] || atIssue[b.Route])
					}
				}
			}
			rows[n].Change = changeOrder[slices.IndexFunc(changeOrder, func(c change) bool { return found[c] })]
		}
		slices.SortFunc(rows, func(a, b matrixRow) int {
			return cmp.Or(cmp.Compare(slices.Index(changeOrder, a.Change), slices.Index(changeOrder, b.Change)), cmp.Compare(a.Name, b.Name))
		})
	}
}
