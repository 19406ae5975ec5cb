package withhold

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxDepth is far beyond any real value.
const maxDepth = 64

// Received returns the shape of a body or frame from the server. Property names
// and constants of the document stay, as do booleans and null. Numbers become 0,
// and of the items or map entries that then look alike, one stays. What is not
// JSON is withheld whole, unless it was cut: then its shape so far is closed.
func (v *Vocabulary) Received(text string, cut bool) string {
	return shaper{Vocabulary: v}.shape(text, cut)
}

// Sent is Received for what ocsnap sent, in which its own texts stay too.
func (v *Vocabulary) Sent(text string, cut bool) string {
	if v.texts[text] {
		return text
	}
	return shaper{Vocabulary: v, sent: true}.shape(text, cut)
}

type shaper struct {
	*Vocabulary
	sent    bool
	decoder *json.Decoder
}

func (s shaper) shape(text string, cut bool) string {
	if !cut && !json.Valid([]byte(text)) {
		return Placeholder
	}
	s.decoder = json.NewDecoder(strings.NewReader(text))
	s.decoder.UseNumber()
	shape, _ := s.value(0)
	return cmp.Or(shape, Placeholder)
}

// value returns the shape of the next value, if one begins, and whether it also ends.
func (s shaper) value(depth int) (shape string, whole bool) {
	next, err := s.decoder.Token()
	if err != nil || depth > maxDepth {
		return "", false
	}
	switch next := next.(type) {
	case json.Delim:
		if next == '[' {
			return s.array(depth)
		}
		return s.object(depth)
	case string:
		return s.text(next, next == "" || s.constants[next]), true
	case json.Number:
		if s.sent && (figure.MatchString(next.String()) || s.texts[next.String()]) {
			return next.String(), true
		}
		return "0", true
	case bool:
		return fmt.Sprint(next), true
	}
	return "null", true
}

func (s shaper) text(text string, declared bool) string {
	switch {
	case declared:
	case s.sent:
		text = s.own(text)
	default:
		text = s.standIn(text)
	}
	return string(jsontree.AppendString(nil, text))
}

func (s shaper) array(depth int) (shape string, whole bool) {
	var items []string
	for whole = true; whole && s.decoder.More(); {
		var item string
		if item, whole = s.value(depth + 1); item != "" && (s.sent || !slices.Contains(items, item)) {
			items = append(items, item)
		}
	}
	return "[" + strings.Join(items, ",") + "]", whole && s.closes()
}

func (s shaper) object(depth int) (shape string, whole bool) {
	var members, entries []string
	for whole = true; whole && s.decoder.More(); {
		next, err := s.decoder.Token()
		name, _ := next.(string)
		value := ""
		if whole = err == nil; whole {
			value, whole = s.value(depth + 1)
		}
		switch {
		case value == "":
		case s.properties[name], s.sent && s.texts[name]:
			members = append(members, s.text(name, true)+":"+value)
		case !slices.Contains(entries, value):
			// Numbered, since a name may occur only once.
			entries = append(entries, value)
			members = append(members, fmt.Sprintf(`"%s-%d":%s`, Placeholder, len(entries), value))
		}
	}
	return "{" + strings.Join(members, ",") + "}", whole && s.closes()
}

func (s shaper) closes() bool {
	_, err := s.decoder.Token()
	return err == nil
}
