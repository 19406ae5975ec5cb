package userfile

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/charset"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// spelling is how a file's text is stored.
type spelling struct {
	encoding encoding.Encoding
	newline  string
	// unended is set when the last line has no line break.
	unended bool
}

// encodingOf returns the encoding in which an edit writes data back.
func encodingOf(data []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(data, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	// The first character is ASCII, so a zero byte gives UTF-16 away.
	case len(data) >= 2 && data[0] != 0 && data[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(data) >= 2 && data[0] == 0 && data[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// decode returns data as UTF-8 with LF, ending in one.
func decode(name string, data []byte) ([]byte, spelling, error) {
	s := spelling{encoding: encodingOf(data), newline: "\n"}
	if s.encoding == encoding.Nop || s.encoding == unicode.UTF8BOM {
		if at := firstInvalid(data); at >= 0 {
			return nil, s, badinput.Errorf("%s:%d: byte 0x%02x is not UTF-8; save the file as UTF-8", name, lineAt(data, at), data[at])
		}
	}
	text, err := charset.ToUTF8(data)
	if err != nil {
		return nil, s, badinput.Errorf("%s: %w", name, err)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, s, badinput.Errorf("%s: not UTF-8 or UTF-16 text; save the file as UTF-8", name)
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		s.newline = string(lineBreak.Find(text[bytes.IndexAny(text, "\r\n"):]))
		text = []byte(toLF.Replace(string(text)))
	}
	// The parser wants a line break after a last comment.
	if s.unended = !bytes.HasSuffix(text, []byte("\n")); s.unended {
		text = append(slices.Clip(text), '\n')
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

func firstInvalid(data []byte) int {
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return at
		}
		at += size
	}
	return -1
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

func syntaxError(name string, text []byte, err error) error {
	if at := conflictMarker.FindIndex(text); at != nil {
		return badinput.Errorf("%s:%d: unresolved merge conflict; resolve it and remove the markers", name, lineAt(text, at[0]))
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
