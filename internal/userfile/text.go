package userfile

import (
	"bytes"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// spelling is how a file's text is stored.
type spelling struct {
	encoding encoding.Encoding
	newline  string
	// unended is set when the last line has no line break.
	unended bool
}

// UTF8 drops a byte order mark, and converts the UTF-16 that one announces.
// The caller names the input.
func UTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("not UTF-8 text, nor UTF-16 with a byte order mark; save the file as UTF-8")
	}
	return text, nil
}

// Text returns a file that is not JSON as UTF-8 with LF, however it was saved.
func Text(name string, data []byte) ([]byte, error) {
	text, _, err := decode(name, data)
	if at := conflictMarker.FindIndex(text); at != nil {
		return nil, mergeConflict(name, text, at[0])
	}
	return text, err
}

// marked holds, by its byte order mark, the encoding that an edit writes back.
var marked = map[string]encoding.Encoding{
	"\xef\xbb\xbf": unicode.UTF8BOM,
	"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// decode returns data as UTF-8 with LF, ending in one.
func decode(name string, data []byte) ([]byte, spelling, error) {
	s := spelling{encoding: encoding.Nop, newline: "\n"}
	for mark, e := range marked {
		if bytes.HasPrefix(data, []byte(mark)) {
			s.encoding = e
		}
	}
	text, err := UTF8(data)
	if err != nil {
		return nil, s, badinput.Errorf("%s: %w", name, err)
	}
	if _, at, err := transform.Bytes(encoding.UTF8Validator, text); err != nil {
		return nil, s, badinput.Errorf("%s:%d: byte 0x%02x is not UTF-8; save the file as UTF-8", name, lineAt(text, at), text[at])
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		s.newline = string(lineBreak.Find(text[bytes.IndexAny(text, "\r\n"):]))
		text = []byte(toLF.Replace(string(text)))
	}
	// The parser wants a line break after a last comment.
	if s.unended = !bytes.HasSuffix(text, []byte("\n")); s.unended {
		text = append(text, '\n')
	}
	return text, s, nil
}

// A file that was converted to CRLF twice has two CRs before each LF.
var (
	lineBreak = regexp.MustCompile(`^(\r{0,2}\n|\r)`)
	toLF      = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")
)

func (s spelling) encode(text []byte) ([]byte, error) {
	if s.unended {
		text = bytes.TrimSuffix(text, []byte("\n"))
	}
	return s.encoding.NewEncoder().Bytes(bytes.ReplaceAll(text, []byte("\n"), []byte(s.newline)))
}

func parse(name string, data []byte) (*File, error) {
	if err := limit.Edited.Check(len(data), 0); err != nil {
		return nil, badinput.Errorf("%s: %w", name, err)
	}
	text, s, err := decode(name, data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, badinput.Errorf("%s: the file is empty; restore it from version control", name)
	}
	if err := limit.Edited.CheckJSON(text); err != nil {
		return nil, badinput.Errorf("%s: %w", name, err)
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		return nil, syntaxError(name, text, err)
	}
	return &File{name: name, raw: data, spelling: s, text: text, tree: tree, breaks: sync.OnceValue(func() []int { return breaksOf(text) })}, nil
}

var (
	parserPlace    = regexp.MustCompile(`line (\d+), column (\d+)`)
	conflictMarker = regexp.MustCompile(`(?m)^<{7}( |$)`)
)

func mergeConflict(name string, text []byte, offset int) error {
	return badinput.Errorf("%s:%d: unresolved merge conflict; resolve it and remove the markers", name, lineAt(text, offset))
}

func syntaxError(name string, text []byte, err error) error {
	if at := conflictMarker.FindIndex(text); at != nil {
		return mergeConflict(name, text, at[0])
	}
	place, cause := parserPlace.FindStringSubmatch(err.Error()), errors.Unwrap(err)
	if place == nil || cause == nil {
		return badinput.Errorf("%s: not JSON: %w", name, err)
	}
	message, _, _ := strings.Cut(cause.Error(), "\n")
	return badinput.Errorf("%s:%s:%s: not JSON: %s%s", name, place[1], place[2], clip(message, 120), syntaxHint(message))
}

func syntaxHint(message string) string {
	switch {
	case strings.ContainsAny(message, "“”‘’") || strings.Contains(message, `'\''`):
		return "; write strings in straight double quotes"
	case strings.Contains(message, "'#'"):
		return "; start a comment with //"
	case strings.Contains(message, "invalid literal: \"") && strings.Contains(message, `\`):
		return `; write a backslash as \\`
	case strings.Contains(message, "invalid literal: \""):
		return "; a string stays on one line and holds no tab"
	case strings.Contains(message, "invalid literal"):
		return "; keys and strings need double quotes, and true, false and null are lower case"
	case strings.Contains(message, "expecting ','"):
		return "; is a comma missing before this?"
	case strings.Contains(message, "unexpected EOF"):
		return "; the file ends too early"
	}
	return ""
}

func clip(s string, length int) string {
	if runes := []rune(s); len(runes) > length {
		return string(runes[:length]) + "…"
	}
	return s
}
