package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// shiftsShown is how many changes of one kind short text lists.
const shiftsShown = 15

// stepCards is the first screen of a matrix: for each step, how much of what changed.
type stepCards struct {
	picture
	Cards []stepCard
}

type stepCard struct {
	ID, Title       string
	Demands, Offers []stepLine
	Unknown         []string
}

type stepLine struct {
	ID, Tone, Words string
	Count           int
}

func (l stepLine) String() string { return fmt.Sprint(l.Count, " ", l.Words) }

func (m Matrix) outline() outline {
	var cards []stepCard
	var answers, steps parts
	for i, s := range m.Steps {
		card, section := s.outline(fmt.Sprint("step-", i+1))
		cards, steps = append(cards, card), append(steps, section)
		answers = append(answers, verdict{card.Title + ": " + cmp.Or(strings.Join(each(card.Demands, stepLine.String), ", "), "nothing found that a client must change") + ".", ""})
	}
	const bodies = lead("Changes inside requests and responses are not here: `ocsnap diff` finds those in two documents.")
	ids := map[string]bool{}
	title := fmt.Sprintf("What changes from opencode %s to %s", m.Runs[0].Label, m.Runs[len(m.Runs)-1].Label)
	return outline{title, parts{in(^html, answers), stepCards{Cards: cards}, bodies}, parts{
		steps,
		section{ID: "runs", Nav: "Runs", Title: "The runs, side by side", Body: parts{m.runTable(), in(^shortText, m.legend())}},
		m.section(ids, section{ID: "changed", Nav: "Changed", Title: "What the server or its document changed"}, "", behaviourDiffers, apiDiffers),
		m.section(ids, section{ID: "tested", Nav: "Tested differently", Title: "What was only tested differently"},
			"These are no evidence of a change: a run did not try the row, could not check it, or had other tolerances.", testingDiffers),
		m.section(ids, section{ID: "same", Nav: "The same", Title: "What is the same in all"}, "A row that no run tested is here too.", nothingDiffers),
		in(text, lead("For every row, use `--format html` or `json`.")),
	}}
}

func (s step) outline(id string) (stepCard, section) {
	card := stepCard{ID: id, Title: s.From + " → " + s.To, Unknown: s.Unknown}
	whole := section{ID: id, Nav: "To " + s.To, Title: "From " + s.From + " to " + s.To}
	for _, guide := range shiftGuides {
		list := where(s.Changes, func(c shift) bool { return c.Kind == guide.kind })
		if len(list) == 0 {
			continue
		}
		_, noun, _ := strings.Cut(counted(len(list), guide.noun), " ")
		line := stepLine{id + "-" + string(guide.kind), guide.tone, noun + " " + guide.verb, len(list)}
		shown := min(len(list), shiftsShown)
		f := fold{ID: line.ID, Title: line.String(), Body: parts{
			guide.advice, in(^shortText, s.list(list)),
			in(shortText, s.list(list[:shown]), when(shown < len(list), sayf("and %d more", len(list)-shown))),
		}}
		if !guide.demands() {
			card.Offers, whole.Body = append(card.Offers, line), append(whole.Body, in(^shortText, f), in(shortText, sayf("%s", line)))
			continue
		}
		// In markdown an open fold has no title, and a long list would hide the next.
		if f.Open = text; len(list) <= shiftsShown {
			f.Open |= html
		}
		card.Demands, whole.Body = append(card.Demands, line), append(whole.Body, f)
	}
	whole.Body = append(whole.Body, when(len(s.Changes) == 0, lead("These runs show no change.")), in(^html, labelled(state{"unknown", "untested"}, lines(s.Unknown...))))
	return card, whole
}

// list shows shifts of one kind: behaviour as sentences, and the rest as a table.
func (s step) list(list []shift) part {
	first := list[0]
	if first.Cases != nil {
		return items(each(list, func(c shift) item {
			advice := when(c.Note != "" && c.Kind == differenceBegan, prose{"What to do: " + c.Note, "tolerated"})
			seen := facts{words("claim", c.Claim), words("seen", few(c.Mismatches, 5)...), names("cases", c.Cases...)}
			return item{Title: c.Subject, Body: parts{advice, in(^shortText, seen)}}
		}))
	}
	t := table{Head: []string{first.Kind.about().noun}}
	switch first.Kind {
	case operationAdded, operationRemoved:
		t.Head = append(t.Head, "id")
	case operationMoved, operationRenamed, statusesChanged:
		t.Head = []string{"operation", s.From, s.To}
	}
	for _, c := range list {
		labels := []string{c.Subject, c.Before, c.After}
		if len(t.Head) == 2 {
			labels[1] += c.After
		}
		cells := each(labels[:len(t.Head)], func(s string) cell { return cell{state: state{Label: s}, Code: true} })
		cells[len(cells)-1].Note = c.Note
		t.Rows = append(t.Rows, row{Cells: cells})
	}
	warnings := each(where(list, func(c shift) bool { return c.Kind == operationRenamed && c.Note != "" }), func(c shift) string { return c.Note })
	return parts{t, in(^html, lines(warnings...))}
}

func (m Matrix) runTable() table {
	t := table{Head: []string{"Server", "Verdict", "Document", "Operations", "Cases"}}
	for _, r := range m.Runs {
		document := r.view.Document.Name
		if lenders := r.view.Lenders(); lenders != "" {
			document += ", with event schemas borrowed from " + lenders
		}
		t.add(r.Label, string(r.Verdict), document, fmt.Sprintf("%d of %d succeeded", r.Summary.OperationsSucceeded, r.Summary.Operations), r.view.CaseCounts())
		verdict := &t.Rows[len(t.Rows)-1].Cells[1]
		if verdict.Tone = string(r.Verdict); r.Gate != "" {
			verdict.Label += " (gate: " + r.Gate + ")"
		}
	}
	return t
}

// legend explains the states that occur.
func (m Matrix) legend() legend {
	occurs := map[string]bool{}
	for _, row := range slices.Concat(m.Cases, m.Operations, m.Events) {
		for _, c := range row.Cells {
			occurs[c.Label] = true
		}
	}
	return where(stateMeanings, func(s stateMeaning) bool { return occurs[s.Label] })
}

func (m Matrix) section(taken map[string]bool, s section, about lead, changes ...change) section {
	var counts []string
	add := func(subject string, rows []matrixRow) {
		t := table{Head: append([]string{subject}, each(m.Runs, func(r matrixRun) string { return r.Label })...), NameLast: true}
		for _, r := range where(rows, func(r matrixRow) bool { return slices.Contains(changes, r.Change) }) {
			t.Rows = append(t.Rows, r.row(subject, taken))
		}
		if len(t.Rows) == 0 {
			return
		}
		f := fold{ID: anchor(s.ID, subject), Title: counted(len(t.Rows), subject), Body: parts{t}}
		// A terminal has had the operations and events above, and has no room for the rest.
		listed := when(subject == "case" && changes[0] == behaviourDiffers, in(text, t))
		s.Body, counts = append(s.Body, listed, in(^text, f)), append(counts, f.Title)
	}
	s.Body = when(about != "", in(^text, about))
	add("case", where(m.Cases, func(r matrixRow) bool { return !isDerived(r.Name) }))
	add("operation", m.Operations)
	add("event type", m.Events)
	// Derived cases go last: one habit of a server fills dozens of their rows.
	add("derived case", where(m.Cases, func(r matrixRow) bool { return isDerived(r.Name) }))
	s.Aside = cmp.Or(strings.Join(counts, ", "), "nothing")
	return s
}

// row names in each cell what the run called the row, where that is not its heading.
func (r matrixRow) row(subject string, taken map[string]bool) row {
	cells := []cell{{state{Label: r.Name}, true, r.note}}
	for i, c := range r.Cells {
		note := c.Note
		if i > 0 && note != "" && note == r.Cells[i-1].Note {
			note = "The same."
		}
		switch {
		case c.Route != "" && c.Route != r.Name:
			note = c.ID + " at " + c.Route
		case c.Route != "":
			note = c.ID
		case c.ID != "" && c.ID != r.Name:
			note = spaced(note, "As "+c.ID+".")
		}
		cells = append(cells, cell{state: state{c.Label, c.tone}, Note: note})
	}
	// An id can pass from one operation to another, and with it a derived case's name.
	id := anchor(strings.Fields(subject)[0], r.Name)
	for taken[id] {
		id += "-"
	}
	taken[id] = true
	return row{id, cells}
}
