// Package plain keeps text from a server or a document from acting on the
// terminal or the CI runner that shows it.
package plain

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Text spells out control and direction-changing characters, and keeps line
// breaks and tabs.
func Text(s string) string {
	return escape(s, func(r rune) bool { return r == '\n' || r == '\t' })
}

// Line is Text for a value that must stay on one line.
func Line(s string) string {
	return escape(s, func(rune) bool { return false })
}

func escape(s string, keep func(rune) bool) string {
	var b strings.Builder
	for _, r := range s {
		switch {
		case keep(r) || !acts(r):
			b.WriteRune(r)
		case r == '\n':
			b.WriteString(`\n`)
		case r == '\r':
			b.WriteString(`\r`)
		case r == '\t':
			b.WriteString(`\t`)
		default:
			fmt.Fprintf(&b, `\u%04x`, r)
		}
	}
	return b.String()
}

func acts(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxASCII && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

var bareWord = regexp.MustCompile(`^[\w./-][\w./:@+=-]*$`)

// Word quotes text as one argument for a POSIX shell, where it needs that.
func Word(s string) string {
	if bareWord.MatchString(s) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// Survives reports whether a line is shown exactly as it is, so that it can be copied from any output.
func Survives(line string) bool {
	return utf8.ValidString(line) && Line(line) == line && Output(line) == line
}

// Clip cuts a text at a number of bytes, between characters, and marks the cut.
func Clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}
