package report

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// ReviewHTML writes a review as one page.
func ReviewHTML(w io.Writer, r gate.Review) error {
	return writePage(w, "review.html", newOutline(r))
}

// How much of a list the terminal and markdown show.
const (
	namesShown = 6
	proseShown = 8
)

// TextOptions say how a review looks on a terminal.
type TextOptions struct {
	// All unfolds what a reviewer can decide without, and whole lists.
	All    bool
	Colour bool
}

// Review writes a review for a terminal.
func (t TextOptions) Review(w io.Writer, r gate.Review) error {
	o, out := newOutline(r), bufio.NewWriter(w)
	fmt.Fprintf(out, "%s\n%s\n", t.paint("bold", o.Title), t.paint(o.Tone, o.Verdict))
	for _, note := range o.Notes {
		fmt.Fprintf(out, "Note: %s\n", plain.Line(note))
	}
	if o.Apply != "" {
		fmt.Fprintf(out, "\n  %s\n", plain.Line(o.Apply))
	}
	var folded []string
	for _, s := range o.Sections {
		if s.Folded && !t.All {
			folded = append(folded, fmt.Sprintf("  %4d  %s\n", len(s.Entries), s.Title))
			continue
		}
		fmt.Fprintf(out, "\n%s\n", t.paint("bold", s.Title))
		if s.Lead != "" {
			fmt.Fprintf(out, "  %s\n", plain.Line(s.Lead))
		}
		for _, f := range s.Facts {
			fmt.Fprintf(out, "  %-18s  %s\n", f.Label, plain.Line(f.Value))
		}
		for _, e := range s.Entries {
			t.entry(out, e)
		}
	}
	if len(folded) > 0 {
		fmt.Fprintf(out, "\n%s\n%s", t.paint("bold", "Folded; --all shows them"), strings.Join(folded, ""))
	}
	return out.Flush()
}

func (t TextOptions) entry(w io.Writer, e entry) {
	const indent = "      "
	fmt.Fprintf(w, "  %s  %s\n", t.paint(e.Tone, e.Label), plain.Line(strings.TrimSpace(e.Subject+" "+e.Title)))
	for _, f := range e.Facts {
		fmt.Fprintf(w, "%s%s: %s\n", indent, f.Label, plain.Line(f.Value))
	}
	for _, l := range e.Lists {
		most := l.shown()
		if t.All {
			most = len(l.Items)
		}
		if l.Prose {
			fmt.Fprintf(w, "%s%s:\n%s", indent, l.Label, bullets(l.Items, most, indent+"  ", plain.Line))
		} else {
			fmt.Fprintf(w, "%s%s: %s\n", indent, l.Label, firstFew(l.Items, most, plain.Line))
		}
	}
	for _, b := range e.Blocks {
		lines := diffLines(b.Text)
		shown := lines
		if !t.All && b.Long() {
			shown = nearAnchors(lines)
		}
		for _, line := range shown {
			fmt.Fprintf(w, "%s%s\n", indent, t.colour(line.Tone, line.Text))
		}
		if len(shown) < len(lines) {
			fmt.Fprintf(w, "%s(%d of the diff's %d lines, those around its anchors; --all shows it whole)\n", indent, len(shown), len(lines))
		}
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
			kept = append(kept, diffLine{Tone: "hunk", Text: "..."})
		}
		kept, gap = append(kept, line), false
	}
	return kept
}

func (l list) shown() int {
	if l.Prose {
		return proseShown
	}
	return namesShown
}

func bullets(items []string, most int, indent string, spell func(string) string) string {
	var b strings.Builder
	for _, item := range items[:min(most, len(items))] {
		fmt.Fprintf(&b, "%s- %s\n", indent, spell(item))
	}
	if len(items) > most {
		fmt.Fprintf(&b, "%s- and %d more\n", indent, len(items)-most)
	}
	return b.String()
}

var colours = map[string]string{
	"bold": "1", "fail": "31", "removed": "31", "pass": "32", "added": "32", "tolerated": "33", "partial": "36", "hunk": "36",
}

func (t TextOptions) paint(tone, foreign string) string { return t.colour(tone, plain.Line(foreign)) }

func (t TextOptions) colour(tone, text string) string {
	if code, ok := colours[tone]; ok && t.Colour {
		return "\x1b[" + code + "m" + text + "\x1b[0m"
	}
	return text
}

// ReviewMarkdown writes a review that fits the body of a pull request.
func ReviewMarkdown(w io.Writer, r gate.Review) error { return newOutline(r).writeMarkdown(w) }

func (o outline) writeMarkdown(w io.Writer) error {
	head := mdSection{head: fmt.Sprintf("# %s\n\n**%s**\n\n", mdText(clip(o.Title, 300)), mdText(o.Verdict))}
	if o.Apply != "" {
		head.head += mdBlock("sh", o.Apply) + "\n"
	}
	for _, note := range o.Notes {
		head.items = append(head.items, "> "+mdText(clip(note, 1000))+"\n\n")
	}
	sections := []mdSection{head}
	for _, s := range o.Sections {
		sections = append(sections, s.markdown())
	}
	return writeFitted(w, pullRequestLimit, sections)
}

func (s section) markdown() mdSection {
	m := mdSection{head: "## " + s.Title + "\n\n"}
	if s.Folded {
		m = mdSection{fold: fmt.Sprintf("%s (%d)", s.Title, len(s.Entries)), minor: true}
	}
	if s.Lead != "" {
		m.head += mdText(s.Lead) + "\n\n"
	}
	for _, f := range s.Facts {
		m.items = append(m.items, f.markdown(""))
	}
	for _, e := range s.Entries {
		if s.Folded {
			e = entry{state: e.state, Subject: e.Subject, Title: e.Title}
		}
		m.items = append(m.items, e.markdown())
	}
	return m
}

func (f fact) markdown(indent string) string {
	spell := mdText
	if f.Code {
		spell = mdCode
	}
	return fmt.Sprintf("%s- %s: %s\n", indent, f.Label, spell(clip(f.Value, 1000)))
}

func (e entry) markdown() string {
	const longestBlock = 8000
	var b strings.Builder
	fmt.Fprintf(&b, "- **%s**", mdText(e.Label))
	if e.Subject != "" {
		b.WriteString(" " + mdCode(e.Subject))
	}
	b.WriteString(strings.TrimRight(" "+mdText(clip(e.Title, 1000)), " ") + "\n")
	for _, f := range e.Facts {
		b.WriteString(f.markdown("  "))
	}
	for _, l := range e.Lists {
		if l.Prose {
			fmt.Fprintf(&b, "  - %s:\n%s", l.Label, bullets(l.Items, l.shown(), "    ", mdText))
		} else {
			fmt.Fprintf(&b, "  - %s: %s\n", l.Label, firstFew(l.Items, l.shown(), mdCode))
		}
	}
	for _, block := range e.Blocks {
		b.WriteString("\n" + mdFold(block.Label, mdBlock(block.Language, clip(block.Text, longestBlock))) + "\n")
	}
	return b.String()
}
