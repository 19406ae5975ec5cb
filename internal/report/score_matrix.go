package report

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/client/scenario"
)

// ClientMatrix has the scores of several clients side by side.
type ClientMatrix struct {
	Clients   []string      `json:"clients"`
	Scenarios []scenarioRow `json:"scenarios"`

	scores []*scenario.Score
}

type scenarioRow struct {
	ID    string `json:"id"`
	Right string `json:"right"`
	// Cells has one for each client, which is null where the scenario was not played.
	Cells []*scenarioCell `json:"cells"`
}

type scenarioCell struct {
	Outcome  scenario.Outcome `json:"outcome"`
	Observed string           `json:"observed"`
}

// NewClientMatrix compares scores. Clients that share a name go by their paths.
func NewClientMatrix(scores []*scenario.Score, paths []string) ClientMatrix {
	m := ClientMatrix{Scenarios: []scenarioRow{}, scores: scores}
	rows := map[string]int{}
	for i, s := range scores {
		name := s.Client
		if len(where(scores, func(other *scenario.Score) bool { return other.Client == name })) > 1 {
			name = paths[i]
		}
		m.Clients = append(m.Clients, name)
		for _, e := range s.Scenarios {
			if _, has := rows[e.ID]; !has {
				rows[e.ID] = len(m.Scenarios)
				m.Scenarios = append(m.Scenarios, scenarioRow{e.ID, e.Right, make([]*scenarioCell, len(scores))})
			}
			m.Scenarios[rows[e.ID]].Cells[i] = &scenarioCell{e.Outcome, e.Observed}
		}
	}
	return m
}

func (r scenarioRow) allPass() bool {
	return !slices.ContainsFunc(r.Cells, func(c *scenarioCell) bool { return c == nil || c.Outcome != scenario.Pass })
}

func (m ClientMatrix) outline() outline {
	var totals parts
	for i, s := range m.scores {
		totals = append(totals, verdict{m.Clients[i] + ", " + scoreCounts(s) + ".", string(s.Outcome)})
	}
	part := func(nav, title string, allPass bool) parts {
		t := table{Head: append([]string{"Scenario"}, m.Clients...), Named: true}
		for _, r := range where(m.Scenarios, func(r scenarioRow) bool { return r.allPass() == allPass }) {
			cells := each(r.Cells, func(c *scenarioCell) cell {
				if c == nil {
					return cell{state: scoreState("")}
				}
				return cell{state: scoreState(c.Outcome), Note: c.Observed}
			})
			t.Rows = append(t.Rows, row{Cells: append([]cell{{state: state{Label: r.ID}, Code: true, Note: r.Right}}, cells...)})
		}
		return when(len(t.Rows) > 0, section{ID: nav, Nav: capitalised(nav), Title: title, Body: parts{t}})
	}
	return outline{"Clients, side by side", totals, parts{
		part("differences", "What not every client passes", false),
		in(^shortText, part("passed", "What every client passes", true)),
	}}
}
