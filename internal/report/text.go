package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// How much short text and markdown show of a list, and short text of a body.
const (
	valuesShown = 8
	bodyShown   = 200
)

// Text writes the report for a terminal.
func (r Report) Text(w io.Writer) error {
	t := &terminal{form: shortText, colour: r.Colour}
	if r.Verbose {
		t.form = longText
	}
	r.Body.text(t)
	t.gap = true
	r.Summary.text(t)
	_, err := io.WriteString(w, t.out.String())
	return err
}

type terminal struct {
	out    strings.Builder
	form   forms
	colour bool
	indent string
	gap    bool // an empty line is due before the next
}

var colours = map[string]string{
	"bold": "1", "fail": "31", "removed": "31", "error": "35", "pass": "32", "added": "32", "tolerated": "33", "partial": "36", "hunk": "36",
}

// line writes cells, each padded to its width. All text passes through it.
func (t *terminal) line(widths []int, cells ...state) {
	if t.gap && t.out.Len() > 0 {
		t.out.WriteByte('\n')
	}
	line := t.indent
	for i, c := range cells {
		label := plain.Output(c.Label)
		if code := colours[c.Tone]; code != "" && t.colour {
			label = "\x1b[" + code + "m" + label + "\x1b[0m"
		}
		if line += label; i < len(widths) && widths[i] > 0 {
			line += strings.Repeat(" ", widths[i]-utf8.RuneCountInString(c.Label)+2)
		}
	}
	t.out.WriteString(strings.TrimRight(line, " ") + "\n")
	t.gap = false
}

func (t *terminal) say(s, tone string) {
	for line := range strings.Lines(s) {
		t.line(nil, state{strings.TrimSuffix(line, "\n"), tone})
	}
}

// columns keeps each cell on one line, and returns how wide each column is.
func columns(rows [][]state) (widths []int) {
	for _, cells := range rows {
		for i := range cells {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			cells[i].Label = plain.Line(cells[i].Label)
			widths[i] = max(widths[i], utf8.RuneCountInString(cells[i].Label))
		}
	}
	return widths
}

func (t *terminal) aligned(rows [][]state) {
	widths := columns(rows)
	for _, cells := range rows {
		t.line(widths, cells...)
	}
}

func (t *terminal) beneath(body parts) {
	t.indent += "  "
	body.text(t)
	t.indent = t.indent[2:]
}

// apart leaves an empty line, except deep inside an item.
func (t *terminal) apart() { t.gap = t.gap || t.indent == "" }

func (p parts) text(t *terminal) {
	for _, part := range p {
		part.text(t)
	}
}

func (v verdict) text(t *terminal) { t.say(v.Label, v.Tone) }
func (p prose) text(t *terminal)   { t.say(p.Text, p.Tone) }
func (l lead) text(t *terminal)    { t.say(string(l), "") }
func (o only) text(t *terminal)    { when(o.In&t.form != 0, o.Body).text(t) }

func (s section) text(t *terminal) {
	t.apart()
	t.say(spaced(plain.Line(s.Title)+":", plain.Line(s.Aside)), "bold")
	t.beneath(s.Body)
	t.apart()
}

func (f fold) text(t *terminal) {
	if (f.Open|longText)&t.form == 0 {
		t.say(plain.Line(f.Title+": "+cmp.Or(f.Aside, "folded")), "")
		return
	}
	section{Title: f.Title, Aside: f.Aside, Body: f.Body}.text(t)
}

func (list items) text(t *terminal) {
	rows := each(list, func(it item) []state {
		if it.Label == "fail" || it.Label == "error" {
			it.Label = strings.ToUpper(it.Label)
		}
		if it.Label == "" && it.Subject != "" && it.Title != "" {
			it.Subject, it.Title = "", it.Subject+": "+it.Title
		}
		return []state{it.state, {Label: it.Subject}, {Label: spaced(it.Title, it.Aside)}}
	})
	widths := columns(rows)
	for i, it := range list {
		if i == 0 && it.Label != "" {
			t.apart()
		}
		own := slices.Clone(widths)
		// Long subjects, or those of only some items, make no column.
		if own[1] > 24 || it.Subject == "" {
			own[1] = utf8.RuneCountInString(rows[i][1].Label)
		}
		t.line(own, rows[i]...)
		before := t.out.Len()
		t.beneath(it.Body)
		t.gap = t.out.Len() > before && len(t.indent) <= 2 && (t.indent == "" || i < len(list)-1 && it.Open)
	}
}

func (f facts) text(t *terminal) {
	var rows [][]state
	for _, f := range f.Stated() {
		if t.form == shortText {
			f.Values = few(f.Values, valuesShown)
		}
		if f.Code {
			f.Values = []string{strings.Join(f.Values, ", ")}
		}
		for _, value := range f.Values {
			rows, f.Label = append(rows, []state{{Label: f.Label}, {Label: value}}), ""
		}
	}
	t.aligned(rows)
}

func (tb table) text(t *terminal) {
	if len(tb.Rows) == 0 {
		return
	}
	var rows [][]state
	if tb.Head != nil {
		rows = append(rows, each(tb.Head, func(s string) state { return state{s, "bold"} }))
	}
	for _, r := range tb.Rows {
		rows = append(rows, each(r.Cells, func(c cell) state { return state{cmp.Or(c.Label, "-"), c.Tone} }))
	}
	for i, cells := range rows {
		if tb.NameLast {
			rows[i] = append(cells[1:], cells[0])
		}
	}
	t.aligned(rows)
	t.gap = true
}

func (c code) text(t *terminal) {
	if c.Language != "diff" {
		t.apart()
		t.say(c.Text, "")
		t.apart()
		return
	}
	all := c.Diff()
	shown := all
	if t.form == shortText && len(all) > longDiff {
		shown = nearAnchors(all)
	}
	for _, line := range shown {
		t.line(nil, line.state)
	}
	if len(shown) < len(all) {
		t.say(fmt.Sprintf("(%d of the diff's %d lines, those around its anchors; --all shows it whole)", len(shown), len(all)), "")
	}
}

// nearAnchors keeps the lines of a long diff that a reviewer needs first.
func nearAnchors(lines []diffLine) []diffLine {
	const reach = 4
	var kept []diffLine
	gap := false
	for i, line := range lines {
		if !slices.ContainsFunc(lines[max(0, i-reach):min(len(lines), i+reach+1)], func(l diffLine) bool { return l.Anchored }) {
			gap = len(kept) > 0
			continue
		}
		if gap {
			kept = append(kept, diffLine{state: state{"...", "hunk"}})
		}
		kept, gap = append(kept, line), false
	}
	return kept
}

func (x exchange) text(t *terminal) {
	width, frames := 10*bodyShown, x.Frames
	if t.form == shortText {
		width, frames = bodyShown, frames[max(0, len(frames)-valuesShown):]
	}
	message := func(start string, b *recorded.Body) {
		if b != nil && b.Base64 {
			start += " base64:"
		}
		t.say(plain.Line(spaced(start, clip(cmp.Or(b, new(recorded.Body)).Text, width))), "")
	}
	message("> "+x.Request.Method+" "+clip(x.Request.URL, width), x.Request.Body)
	if x.Response != nil {
		message(fmt.Sprint("< ", x.Response.Status), x.Response.Body)
	}
	for _, frame := range frames {
		start := map[bool]string{false: "  < ", true: "  > "}[frame.Sent] + string(frame.Kind)
		if frame.Code != 0 {
			start = fmt.Sprint(start, " ", frame.Code)
		}
		message(start, &frame.Data)
	}
	if x.Error != "" {
		message("! "+x.Error, nil)
	}
}
