package report

import (
	"fmt"
	"strings"
)

type matrixFigures struct {
	picture
	Matrix
}

// Counts sums up a column.
func (r matrixRun) Counts() string {
	s := fmt.Sprintf("%d of %d operations succeeded; %s", r.Summary.OperationsSucceeded, r.Summary.Operations, r.cases)
	if r.Gate != "" {
		s += "; gate: " + r.Gate
	}
	return s
}

// outline divides the rows by how they compare, changes first.
func (m Matrix) outline() outline {
	servers := table{Head: []string{"Server", "Verdict", "Counts"}}
	for _, run := range m.Runs {
		servers.add(run.Label, string(run.Verdict), run.Counts())
	}
	return outline{"opencode, version by version", parts{matrixFigures{Matrix: m}, in(markdown, servers)}, parts{
		in(text, servers),
		m.section(behaviourDiffers, section{ID: "changed", Nav: "Changed", Title: "What behaves differently"}),
		m.section(presenceDiffers, section{ID: "some", Nav: "In some", Title: "What only some versions have, or were tested for"}),
		m.section(nothingDiffers, section{ID: "same", Nav: "The same", Title: "What is the same in all"}),
		in(text, lead("For every row, use `--format html` or `json`.")),
	}}
}

func (m Matrix) section(c change, s section) section {
	var counts []string
	add := func(subject string, rows []matrixRow) {
		t := table{Head: append([]string{subject}, each(m.Runs, func(r matrixRun) string { return r.Label })...), NameLast: true}
		for _, r := range where(rows, func(r matrixRow) bool { return r.Change == c }) {
			cells := each(r.Cells, func(c matrixCell) cell { return cell{state: state{c.Label, c.tone}, Note: c.Note} })
			t.Rows = append(t.Rows, row{anchor(subject, r.Name), append([]cell{{state{Label: r.Name}, true, r.note}}, cells...)})
		}
		if len(t.Rows) == 0 {
			return
		}
		f := fold{ID: anchor(s.ID, subject), Title: counted(len(t.Rows), subject), Body: parts{t}}
		if c == behaviourDiffers {
			f.Open = everywhere
		} else if c == presenceDiffers && subject == "operation" {
			f.Open = text // they come and go with versions, and are few enough to list
		}
		s.Body, counts = append(s.Body, in(f.Open&text, t), in(^text, f)), append(counts, f.Title)
	}
	derived := func(r matrixRow) bool { return strings.HasPrefix(r.Name, "derived/") }
	add("case", where(m.Cases, func(r matrixRow) bool { return !derived(r) }))
	add("operation", m.Operations)
	add("event", m.Events)
	// Derived cases go last: one habit of a server fills dozens of their rows.
	add("derived case", where(m.Cases, derived))
	if s.Aside = strings.Join(counts, ", "); s.Aside == "" {
		s.Aside = "nothing"
	}
	return s
}
