package report

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// GitHub refuses a pull request body over 65,536 characters and a step summary
// over 1 MiB. These leave room for what a workflow adds.
const (
	pullRequestLimit = 60_000
	stepSummaryLimit = 900_000
)

// Markdown writes the report in the room that GitHub gives it, and says what it left out.
func (r Report) Markdown(w io.Writer) error {
	var m mdPage
	m.block("# " + mdText(clip(r.Title, 300)))
	parts{r.Summary, r.Body}.markdown(&m)
	_, err := io.WriteString(w, plain.Output(strings.TrimRight(m.fitted(cmp.Or(r.room, stepSummaryLimit)), "\n")+"\n"))
	return err
}

// An mdPage is markdown in pieces, some of which can be left out to make it fit.
type mdPage struct {
	pieces []mdPiece
	folds  int  // how many are open at this point
	inItem bool // the page is the body of a list item
}

type mdPiece struct {
	fixed    string
	optional []string
	// minor pieces get only the room that the others leave.
	minor bool
}

func (m *mdPage) add(fixed string, optional ...string) {
	m.pieces = append(m.pieces, mdPiece{fixed, optional, m.folds > 0})
}

// fitted gives each list an equal share of the room, and what a short one
// leaves goes to the longer ones.
func (m *mdPage) fitted(room int) string {
	const omission = "\n**%d more did not fit.** The other formats have everything.\n"
	sizes, ranks := make([]int, len(m.pieces)), map[bool][]int{}
	for i, p := range m.pieces {
		if room -= len(p.fixed); len(p.optional) > 0 {
			room -= len(omission) + 10
			sizes[i], ranks[p.minor] = len(strings.Join(p.optional, "")), append(ranks[p.minor], i)
		}
	}
	for _, rank := range [][]int{ranks[false], ranks[true]} {
		slices.SortStableFunc(rank, func(a, b int) int { return cmp.Compare(sizes[a], sizes[b]) })
		for done, i := range rank {
			sizes[i] = min(sizes[i], max(room, 0)/(len(rank)-done))
			room -= sizes[i]
		}
	}
	var out strings.Builder
	for i, p := range m.pieces {
		out.WriteString(p.fixed)
		omitted := 0
		for _, s := range p.optional {
			if len(s) > sizes[i] {
				omitted++
				continue
			}
			sizes[i] -= len(s)
			out.WriteString(s)
		}
		if omitted > 0 {
			fmt.Fprintf(&out, omission, omitted)
		}
		if len(p.optional) > 0 && !m.inItem {
			out.WriteString("\n")
		}
	}
	return out.String()
}

// block adds a paragraph or the like, which in an item must not join the line above.
func (m *mdPage) block(s string) {
	if m.inItem {
		s = "\n" + s
	}
	m.add(s + "\n\n")
}

func (p parts) markdown(m *mdPage) {
	for _, part := range p {
		part.markdown(m)
	}
}

func (v verdict) markdown(m *mdPage) { m.block("**" + mdText(clip(v.Label, 2000)) + "**") }
func (l lead) markdown(m *mdPage)    { m.block(string(l)) }
func (p prose) markdown(m *mdPage)   { m.block(mdText(clip(p.Text, 2000))) }
func (o only) markdown(m *mdPage)    { when(o.In&markdown != 0, o.Body).markdown(m) }
func (exchange) markdown(*mdPage)    {}

func (c code) markdown(m *mdPage) {
	if c.Language != "sh" { // half a command is no use
		c.Text = clip(c.Text, 8000)
	}
	m.block(mdBlock(c.Language, c.Text))
}

func (s section) markdown(m *mdPage) {
	m.block("## " + mdText(s.Title))
	parts{when(s.Aside != "", sayf("%s.", s.Aside)), s.Body}.markdown(m)
}

func (f fold) markdown(m *mdPage) {
	if f.Open&markdown != 0 {
		f.Body.markdown(m)
		return
	}
	// Markdown is not read inside a summary.
	m.block("<details><summary>" + template.HTMLEscapeString(plain.Line(strings.TrimSuffix(f.Title+": "+f.Aside, ": "))) + "</summary>")
	m.folds++
	f.Body.markdown(m)
	m.folds--
	m.block("</details>")
}

func (list items) markdown(m *mdPage) {
	m.add("", each(list, func(it item) string {
		var label, subject string
		if it.Label != "" {
			label = "**" + mdText(it.Label) + "**"
		}
		if it.Subject != "" {
			subject = mdCode(clip(it.Subject, 1000))
		}
		body := mdPage{inItem: true}
		it.Body.markdown(&body)
		s := "- " + spaced(label, subject, mdText(clip(it.Title, 1000))) + "\n"
		for line := range strings.Lines(body.fitted(pullRequestLimit / 4)) {
			s += "  " + line
		}
		return s
	})...)
}

func (f facts) markdown(m *mdPage) {
	m.add("", each(f.Stated(), func(f fact) string {
		spell, start, between := mdText, " ", ", "
		if f.Code {
			spell = mdCode
		} else if len(f.Values) > 1 {
			start, between = "\n  - ", "\n  - "
		}
		values := few(each(f.Values, func(s string) string { return spell(clip(s, 1000)) }), valuesShown)
		return "- " + mdText(capitalised(f.Label)) + ":" + start + strings.Join(values, between) + "\n"
	})...)
}

func (t table) markdown(m *mdPage) {
	line := func(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }
	m.add(line(each(t.Head, mdText))+"|"+strings.Repeat("---|", len(t.Head))+"\n", each(t.Rows, func(r row) string {
		return line(each(r.Cells, func(c cell) string {
			switch {
			case c.Code:
				return mdCodeCell(c.Label)
			case c.Note != "" && m.folds == 0:
				return "**" + mdText(c.Label) + "**: " + mdText(c.Note)
			}
			return mdText(c.Label)
		}))
	})...)
}
