package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// An outline is a report in reading order. Its strings are raw: each renderer
// keeps them text. Fields are exported only for the page's templates.
type outline struct {
	// Title heads markdown and HTML.
	Title string
	// Summary stands where the reader looks first: at the top of a page, and
	// last on a terminal.
	Summary, Body parts
}

// A part renders itself in text.go, in markdown.go, and through the template
// of its name in page/parts.html.
type part interface {
	text(*terminal)
	markdown(*mdPage)
}

// A state is a word for how something stands. Its Tone is a colour and a shape.
type state struct{ Label, Tone string }

type (
	parts []part

	// A verdict is a sentence that answers the report's question.
	verdict state

	// Prose is a paragraph, set off if it has a tone.
	prose struct{ Text, Tone string }

	// A lead explains what follows, in our own words only: `code` in it is markup.
	lead string

	section struct {
		ID, Title, Aside string
		// Nav, if set, lists the section in a page's menu.
		Nav  string
		Body parts
	}

	// A fold holds what a reader can do without. With an ID, it is a group of items.
	fold struct {
		ID, Title, Aside string
		// Open says where it starts open; in long text it always is.
		Open forms
		// Unsearched keeps examples out of a page's search, since nearly all mention a session.
		Unsearched bool
		Body       parts
	}

	items []item
	facts []fact

	table struct {
		Head []string
		Rows []row
		// NameLast moves the first column to the end on a terminal, where long names would push the rest away.
		NameLast bool
		// Named keeps the case of heads that are somebody's names.
		Named bool
	}

	// Code is a block: one to copy if its language is "sh" or "markdown", coloured if "diff".
	code struct{ Language, Text string }

	exchange struct{ *recorded.Exchange }

	// Only keeps parts to some forms.
	only struct {
		In   forms
		Body parts
	}
)

// An item is one line, and what opens beneath it.
type item struct {
	// ID is its place on a page, and Link that of an item that says more.
	ID, Link string
	state
	Subject      string // shown as code
	Title, Aside string
	// Open shows the body on a page without a click.
	Open bool
	Body parts
}

// A fact has a label in lower case. One without a value is left out.
type fact struct {
	Label  string
	Values []string
	Code   bool
}

func words(label string, values ...string) fact { return fact{label, values, false} }
func names(label string, values ...string) fact { return fact{label, values, true} }

// Stated returns the facts that have a value.
func (f facts) Stated() facts {
	return slices.DeleteFunc(slices.Clone(f), func(f fact) bool { return strings.Join(f.Values, "") == "" })
}

type row struct {
	ID    string
	Cells []cell
}

// A cell with a tone is a badge. Its note is left out on a terminal.
type cell struct {
	state
	Code bool
	Note string
}

func (t *table) add(labels ...string) {
	t.Rows = append(t.Rows, row{Cells: each(labels, func(s string) cell { return cell{state: state{Label: s}} })})
}

// forms is a set of the ways in which an outline is rendered.
type forms uint8

const (
	shortText forms = 1 << iota
	longText
	markdown
	html

	text       = shortText | longText
	everywhere = text | markdown | html
)

func in(f forms, body ...part) only { return only{f, body} }

// when returns the parts if there is something to tell of, and otherwise none.
func when(something bool, body ...part) parts {
	if something {
		return body
	}
	return nil
}

func sayf(format string, args ...any) prose { return prose{Text: fmt.Sprintf(format, args...)} }

// lines makes an item of each sentence.
func lines(sentences ...string) items {
	return each(sentences, func(s string) item { return item{Title: s} })
}

// listed is a section that is left out if it has no item.
func listed(title string, list items) parts {
	return when(len(list) > 0, section{Title: title, Body: parts{list}})
}

func each[T, U any](list []T, convert func(T) U) []U {
	converted := make([]U, len(list))
	for i, v := range list {
		converted[i] = convert(v)
	}
	return converted
}

func where[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(v T) bool { return !keep(v) })
}
