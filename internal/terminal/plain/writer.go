package plain

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// GitHub's runner obeys a line that starts with "::" after any white space, and
// "##[" anywhere in a line; Azure's has "##vso[". Both are .NET programs, whose
// string comparisons can skip invisible characters.
var bracketCommand = regexp.MustCompile(`(#[\p{Cf}\p{Mn}]*#[a-z\p{Cf}\p{Mn}]*)\[`)

func skipped(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Mn) }

// Output is Text for whole lines of output, which a CI runner reads too: it
// also spells out one character of whatever would be a command to the runner.
// Each is spelt as in JSON, so JSON keeps its value.
func Output(s string) string {
	var b strings.Builder
	for line := range strings.Lines(Text(s)) {
		rest, colon := strings.CutPrefix(strings.TrimLeftFunc(line, skipped), ":")
		if colon && strings.HasPrefix(strings.TrimLeftFunc(rest, skipped), ":") {
			line = strings.Replace(line, ":", `\u003a`, 1)
		}
		if strings.Contains(line, "#") {
			line = bracketCommand.ReplaceAllString(line, `$1\u005b`)
		}
		b.WriteString(line)
	}
	return b.String()
}

// A Writer passes each line through Output, so that no code that prints can
// forget to. After a failed write it writes nothing more.
type Writer struct {
	w       io.Writer
	pending []byte // the start of a line
	err     error
}

// NewWriter returns a Writer, which its caller must flush.
func NewWriter(w io.Writer) *Writer { return &Writer{w: w} }

func (w *Writer) Write(p []byte) (int, error) {
	end := bytes.LastIndexByte(p, '\n') + 1
	if end > 0 {
		w.pending = append(w.pending, p[:end]...)
		_ = w.Flush() // kept in w.err
	}
	w.pending = append(w.pending, p[end:]...)
	return len(p), w.err
}

// Flush writes an unfinished line, and returns the first error of any write.
func (w *Writer) Flush() error {
	text := Output(string(w.pending))
	w.pending = w.pending[:0]
	return w.Verbatim(text)
}

// Verbatim writes text that is meant to act, such as a colour or an annotation.
func (w *Writer) Verbatim(text string) error {
	if w.err == nil && text != "" {
		_, w.err = io.WriteString(w.w, text)
	}
	return w.err
}
