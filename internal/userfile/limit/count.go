package limit

import (
	"bytes"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// CheckJSON counts the values in JSON text, which may have comments, and
// refuses too many bytes, values or levels. It leaves syntax to the parser.
// The caller names the input.
func (l Limit) CheckJSON(text []byte) (values int, err error) {
	if err := l.CheckSize(len(text)); err != nil {
		return 0, err
	}
	// A value starts the text, or follows a comma or an opening bracket.
	depth, due := 0, true
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c <= ' ':
			continue
		case bytes.HasPrefix(text[i:], []byte("//")):
			i = endOf(text, i+2, "\n")
			continue
		case bytes.HasPrefix(text[i:], []byte("/*")):
			i = endOf(text, i+2, "*/")
			continue
		case c == ']' || c == '}':
			depth, due = max(depth-1, 0), false
		case c == '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		}
		if due {
			values++
		}
		opens := c == '[' || c == '{'
		if opens {
			depth++
		}
		if depth > Depth {
			return 0, badinput.Errorf("nesting goes past the limit of %d levels on line %d", Depth, 1+bytes.Count(text[:i], []byte("\n")))
		}
		due = opens || c == ','
	}
	return values, l.CheckValues(values)
}

// endOf returns the index of the last byte of the first closer from start on.
func endOf(text []byte, start int, closer string) int {
	if i := bytes.Index(text[start:], []byte(closer)); i >= 0 {
		return start + i + len(closer) - 1
	}
	return len(text)
}

// CheckYAML is CheckJSON for YAML, whose parser bounds nesting itself. Only a
// parser can tell where a string ends, so it counts every mark that may start
// an entry or a comment, in prose too.
func (l Limit) CheckYAML(text []byte) (values int, err error) {
	if err := l.CheckSize(len(text)); err != nil {
		return 0, err
	}
	for i, c := range text {
		switch c {
		case ',', '[', '{', '#':
			values++
		case '-', ':', '?':
			// YAML has line breaks beyond ASCII.
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				values++
			}
		}
	}
	return values, l.CheckValues(values)
}

// CheckValues refuses an input of too many values.
func (l Limit) CheckValues(values int) error {
	if values > l.Values-l.spentValues {
		return badinput.Errorf("more values than the limit of %d for %s", l.Values, l.Of)
	}
	return nil
}
