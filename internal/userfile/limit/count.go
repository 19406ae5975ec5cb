package limit

import (
	"bytes"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// CheckJSON refuses JSON text of too many bytes, values or levels. It leaves
// syntax to the parser. The caller names the input.
func (l Limit) CheckJSON(text []byte) error {
	values, depth := CountJSON(text)
	if depth > Depth {
		return badinput.Errorf("nested more than the limit of %d levels deep", Depth)
	}
	return l.Check(len(text), values)
}

// CountJSON measures JSON text, which may have comments.
func CountJSON(text []byte) (values, deepest int) {
	// A value starts the text, or follows a comma or an opening bracket.
	depth, due := 0, true
	for i := 0; i < len(text); i++ {
		c := text[i]
		switch {
		case c <= ' ':
			continue
		case c == '/' && bytes.HasPrefix(text[i:], []byte("//")):
			i = endOf(text, i+2, "\n")
			continue
		case c == '/' && bytes.HasPrefix(text[i:], []byte("/*")):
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
			deepest = max(deepest, depth)
		}
		due = opens || c == ','
	}
	return values, deepest
}

// endOf returns the index of the last byte of the first closer from start on.
func endOf(text []byte, start int, closer string) int {
	if i := bytes.Index(text[start:], []byte(closer)); i >= 0 {
		return start + i + len(closer) - 1
	}
	return len(text)
}

// CountYAML estimates the values in YAML text from above. Only a parser can
// tell where a string ends, so it counts every mark that may start an entry or
// a comment, in prose too.
func CountYAML(text []byte) (values int) {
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
	return values
}
