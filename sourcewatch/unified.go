package sourcewatch

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// AnchorMark ends each line of a diff that holds an anchor.
const AnchorMark = "  <== anchor"

const contextLines = 3

type diffLine struct {
	sign     byte // ' ', '-' or '+'
	text     string
	old, new int // the lines of each side that come before it
	anchor   bool
}

func unified(o Observation, before, after []byte) string {
	from, to := "a/"+o.Path, "b/"+o.CurrentPath()
	if o.Status == Deleted {
		to = "/dev/null"
	}
	if binary(before) || binary(after) {
		return fmt.Sprintf("Binary files %s and %s differ\n", from, to)
	}
	all := diffLines(string(before), string(after))
	oldAnchors, newAnchors := anchorLines(o, before), anchorLines(o, after)
	shown := make([]bool, len(all))
	for i := range all {
		l := &all[i]
		l.anchor = (l.sign != '+' && oldAnchors[l.old+1]) || (l.sign != '-' && newAnchors[l.new+1])
		if l.sign == ' ' && !l.anchor {
			continue
		}
		for j := max(i-contextLines, 0); j <= min(i+contextLines, len(all)-1); j++ {
			shown[j] = true
		}
	}
	var b strings.Builder
	fmt.Fprintf(&b, "--- %s\n+++ %s\n", from, to)
	for start := 0; start < len(all); start++ {
		end := start
		for end < len(all) && shown[end] {
			end++
		}
		if end > start {
			writeHunk(&b, all[start:end])
			start = end
		}
	}
	return b.String()
}

func binary(content []byte) bool {
	return bytes.IndexByte(content, 0) >= 0 || !utf8.Valid(content)
}

func anchorLines(o Observation, content []byte) map[int]bool {
	marked := map[int]bool{}
	for _, m := range o.Anchors {
		span := strings.Count(strings.TrimSuffix(m.Text, "\n"), "\n")
		for _, first := range lines(content, m.Text) {
			for line := first; line <= first+span; line++ {
				marked[line] = true
			}
		}
	}
	return marked
}

func diffLines(before, after string) []diffLine {
	differ := diffmatchpatch.New()
	// With a time limit, the result would depend on the machine's load.
	differ.DiffTimeout = 0
	a, b, texts := differ.DiffLinesToRunes(before, after)
	var all []diffLine
	var old, new int
	for _, d := range differ.DiffCharsToLines(differ.DiffMainRunes(a, b, false), texts) {
		for text := range strings.Lines(d.Text) {
			l := diffLine{text: text, old: old, new: new}
			switch d.Type {
			case diffmatchpatch.DiffDelete:
				l.sign, old = '-', old+1
			case diffmatchpatch.DiffInsert:
				l.sign, new = '+', new+1
			default:
				l.sign, old, new = ' ', old+1, new+1
			}
			all = append(all, l)
		}
	}
	return all
}

func writeHunk(b *strings.Builder, hunk []diffLine) {
	var oldCount, newCount int
	for _, l := range hunk {
		if l.sign != '+' {
			oldCount++
		}
		if l.sign != '-' {
			newCount++
		}
	}
	// An empty range is named by the line before it.
	fmt.Fprintf(b, "@@ -%d,%d +%d,%d @@\n", hunk[0].old+min(oldCount, 1), oldCount, hunk[0].new+min(newCount, 1), newCount)
	for _, l := range hunk {
		text, ended := strings.CutSuffix(l.text, "\n")
		b.WriteByte(l.sign)
		b.WriteString(text)
		if l.anchor {
			b.WriteString(AnchorMark)
		}
		b.WriteByte('\n')
		if !ended {
			b.WriteString("\\ No newline at end of file\n")
		}
	}
}
