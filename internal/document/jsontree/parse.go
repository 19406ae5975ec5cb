package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

const (
	// MaxDepth bounds nesting.
	MaxDepth = limit.Depth
	// maxDigits bounds a number's length and its exponent, because validators
	// expand numbers exactly and 1e999999999 would take gigabytes.
	maxDigits = 1000
)

// Error is a fault in the source text.
type Error struct {
	Place   Place
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d:%d: %s", e.Place.Line, e.Place.Column, e.Message)
}

// Errorf returns an Error at a place.
func Errorf(at Place, format string, args ...any) error {
	return &Error{at, fmt.Sprintf(format, args...)}
}

// Parse reads exactly one JSON value. It refuses a repeated member name and
// invalid UTF-8. Its errors are of type *Error.
func Parse(data []byte) (*Value, error) {
	p := parser{data: data, text: string(data), dec: jsontext.NewDecoder(bytes.NewBuffer(data)), place: Place{1, 1}}
	v, err := p.value(0)
	if err != nil {
		return nil, p.explain(err)
	}
	if rest := bytes.TrimLeft(data[p.dec.InputOffset():], " \t\r\n"); len(rest) > 0 {
		return nil, Errorf(p.placeOf(len(data)-len(rest)), "more text follows the end of the JSON value")
	}
	return v, nil
}

type parser struct {
	data []byte
	// text is data again, of which most strings are a part.
	text string
	dec  *jsontext.Decoder
	// place is that of offset; both only move forward.
	offset int
	place  Place
	// Open containers gather their children here, to be copied out at their
	// exact size.
	items   []*Value
	members []Member
	values  int
	// spare is where the next values are made.
	spare []Value
}

func (p *parser) placeOf(offset int) Place {
	offset = min(max(offset, p.offset), len(p.data))
	passed := p.data[p.offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		p.place = Place{p.place.Line + int32(bytes.Count(passed, []byte{'\n'})), 1}
		passed = passed[last+1:]
	}
	p.place.Column += int32(utf8.RuneCount(passed))
	p.offset = offset
	return p.place
}

// next returns the offset of the token that comes next.
func (p *parser) next() int {
	offset := int(p.dec.InputOffset())
	for offset < len(p.data) && (p.data[offset] <= ' ' || p.data[offset] == ',' || p.data[offset] == ':') {
		offset++
	}
	return offset
}

// stringAt returns the string that was just read from an offset.
func (p *parser) stringAt(offset int, token jsontext.Token) string {
	if written := p.text[offset+1 : p.dec.InputOffset()-1]; strings.IndexByte(written, '\\') < 0 {
		return written
	}
	return token.String()
}

func (p *parser) value(depth int) (*Value, error) {
	if len(p.spare) == 0 {
		p.spare = make([]Value, min(p.values+1, 256))
	}
	v, offset := &p.spare[0], p.next()
	v.Place, p.spare = p.placeOf(offset), p.spare[1:]
	if depth > MaxDepth {
		return nil, TooDeep(v.Place)
	}
	// A server's answer comes here uncounted.
	if p.values++; p.values > limit.Message.Values {
		return nil, Errorf(v.Place, "%v", limit.Message.Check(0, p.values))
	}
	token, err := p.dec.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '{':
		return v, p.object(v, depth)
	case '[':
		return v, p.array(v, depth)
	case '"':
		v.Kind, v.Text = String, p.stringAt(offset, token)
	case '0':
		v.Kind, v.Text = Number, token.String()
		return v, CheckNumber(v)
	case 'n':
		v.Kind, v.Text = Null, "null"
	default:
		v.Kind, v.Text = Bool, strconv.FormatBool(token.Bool())
	}
	return v, nil
}

func (p *parser) object(v *Value, depth int) error {
	start := len(p.members)
	for {
		offset := p.next()
		name, err := p.dec.ReadToken()
		if err != nil {
			return err
		}
		if name.Kind() == '}' {
			break
		}
		key := p.stringAt(offset, name)
		value, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		p.members = append(p.members, Member{key, value})
	}
	v.Kind, v.Members = Object, slices.Clone(p.members[start:])
	p.members = p.members[:start]
	return nil
}

func (p *parser) array(v *Value, depth int) error {
	start := len(p.items)
	for p.dec.PeekKind() != ']' {
		item, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		p.items = append(p.items, item)
	}
	v.Kind, v.Items = Array, slices.Clone(p.items[start:])
	p.items = p.items[:start]
	_, err := p.dec.ReadToken()
	return err
}

func (p *parser) explain(err error) error {
	var syntax *jsontext.SyntacticError
	switch {
	case errors.Is(err, io.EOF):
		return Errorf(p.placeOf(len(p.data)), "there is no JSON value")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Errorf(p.placeOf(len(p.data)), "the JSON ends in the middle of a value; it looks cut off")
	case !errors.As(err, &syntax):
		return err
	case errors.Is(err, jsontext.ErrDuplicateName):
		return Duplicate(p.placeOf(int(syntax.ByteOffset)), syntax.JSONPointer.LastToken())
	default:
		return Errorf(p.placeOf(int(syntax.ByteOffset)), "invalid JSON: %v", syntax.Err)
	}
}

// TooDeep is the error for nesting past MaxDepth.
func TooDeep(at Place) error {
	return Errorf(at, "nesting goes past the limit of %d levels", MaxDepth)
}

// Duplicate is the error for a repeated member name.
func Duplicate(at Place, key string) error {
	return Errorf(at, "duplicate key %q; keep one of the two", key)
}

// CheckNumber refuses a number that is too large to work with exactly.
func CheckNumber(v *Value) error {
	fits := len(v.Text) <= maxDigits
	if e := strings.IndexAny(v.Text, "eE"); fits && e >= 0 {
		exponent, err := strconv.Atoi(v.Text[e+1:])
		fits = err == nil && -maxDigits <= exponent && exponent <= maxDigits
	}
	if !fits {
		return Errorf(v.Place, "a number goes past the limit of %d digits", maxDigits)
	}
	return nil
}
