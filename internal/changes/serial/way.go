// Package serial knows how OpenAPI turns a value into bytes outside JSON: in a
// parameter, a header, a form or a text body. There, different values can have
// the same bytes, as 1, "1" and [1] do in a query.
package serial

import (
	"cmp"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A Layout is one family of serialisations.
type Layout uint8

// The layouts. All but JSON send a scalar as its bare text, and cannot send null.
const (
	JSON   Layout = iota
	Styled        // a parameter, a header, or a field of a form that has a style
	Text          // an item or a member of what is styled
	Part          // a text body, or an item of a Field: a container is JSON
	Field         // a field of a form with no style: a Part for each item
	Form          // an object of fields
)

// A Way is how one value is sent. The zero Way is JSON.
type Way struct {
	Layout Layout
	// Name is that of the parameter or field.
	Name  string
	Style Style
	// Raw is set where nothing is percent-encoded.
	Raw bool
	// Encoding is a form's map of encoding objects.
	Encoding *contract.Node
}

// A Style has OpenAPI's defaults filled in.
type Style struct {
	Name    string
	Explode bool
}

func (s Style) String() string {
	if s.Explode && s.Name != "deepObject" {
		return s.Name + " (exploded)"
	}
	return s.Name
}

// OfParameter returns the way of a parameter, a header or an encoding object
// that goes by its style.
func OfParameter(n *contract.Node, in, name string) Way {
	s := Style{Name: n.Get("style").Text()}
	if in == "query" || in == "cookie" {
		s.Name = cmp.Or(s.Name, "form")
	}
	s.Name = cmp.Or(s.Name, "simple")
	s.Explode = n.Get("explode").IsTrue() || n.Get("explode") == nil && (s.Name == "form" || s.Name == "cookie") || s.Name == "deepObject"
	return Way{Layout: Styled, Name: name, Style: s, Raw: in == "header" || s.Name == "cookie"}
}

// OfMedia returns the way of a media object's schema.
func OfMedia(mediaType string, media *contract.Node) Way {
	switch essence := api.Essence(mediaType); {
	case essence == "application/x-www-form-urlencoded", IsMultipart(essence):
		return Way{Layout: Form, Encoding: media.Get("encoding"), Raw: IsMultipart(essence)}
	case strings.HasPrefix(essence, "text/") && !api.IsEventStream(essence) && !strings.Contains(essence, "json") && !strings.Contains(essence, "xml"):
		return Way{Layout: Part}
	}
	return Way{}
}

// IsMultipart reports whether a body of that media type has parts.
func IsMultipart(mediaType string) bool {
	return strings.HasPrefix(api.Essence(mediaType), "multipart/")
}

// Member returns the way of an object's member.
func (w Way) Member(name string) Way {
	switch w.Layout {
	case Styled, Text:
		return Way{Layout: Text}
	case Form:
		encoding := w.Encoding.Get(name).Resolve()
		field := Way{Layout: Field, Name: name}
		if cmp.Or(encoding.Get("style"), encoding.Get("explode"), encoding.Get("allowReserved")) != nil {
			field = OfParameter(encoding, "query", name)
		} else if api.IsJSON(encoding.Get("contentType").Text()) {
			field.Layout = JSON
		}
		field.Raw = w.Raw
		return field
	default:
		return Way{}
	}
}

// Item returns the way of an array's item.
func (w Way) Item() Way {
	switch w.Layout {
	case Styled, Text:
		return Way{Layout: Text}
	case Field:
		return Way{Layout: Part}
	default:
		return Way{}
	}
}

// Lists reports whether a list of one item has the bytes of that item.
func (w Way) Lists() bool {
	return w.Layout == Field || w.Layout == Styled && w.Style.Name != "deepObject"
}

// repeats reports whether each item or member is sent under a name of its own.
func (w Way) repeats() bool {
	return w.Layout == Styled && w.Style.Explode && w.Style.Name != "simple" && w.Style.Name != "label"
}

// Flattens returns the kinds of container that are sent as one text.
func (w Way) Flattens() formula.Kinds {
	switch {
	case w.Layout == Field:
		return formula.Object
	case w.Layout == Part, w.Layout == Styled && !w.repeats():
		return formula.Object | formula.Array
	}
	return 0
}

// Untyped returns the formula of what is sent if no schema says: one text, or
// one under each name.
func (w Way) Untyped(set *formula.Set) formula.Formula {
	text := set.Kinds(formula.String)
	if w.Layout == Form || w.Style.Name == "deepObject" {
		return set.All(set.Kinds(formula.Object), set.Members(formula.True, text))
	}
	return text
}

// Sent returns the formula of the values that leave any bytes. The others are
// the same as sending nothing.
func (w Way) Sent(set *formula.Set) formula.Formula {
	notNull := set.Kinds(formula.AnyKind &^ formula.Null)
	switch {
	case w.Layout == JSON:
		return formula.True
	case w.Layout == Field:
		return set.All(notNull, set.MinItems(1))
	case w.repeats():
		return set.All(notNull, set.MinItems(1), set.MinProperties(1))
	}
	return notNull
}

// Notation names how a value of one kind is written; items is the kind of an
// array's. Two ways give such a value the same bytes if it is the same for both.
func (w Way) Notation(kind, items formula.Kinds) string {
	style := w.Style.Name
	if style == "matrix" {
		style += " " + w.Name
	}
	switch {
	case kind == formula.Object && (w.Layout == Styled || w.Layout == Text):
		return Style{style, w.Style.Explode}.String()
	case kind == formula.Object && w.Layout == Form:
		return "form body"
	case kind == formula.Object, kind == formula.String && w.Layout == JSON:
		return "JSON"
	case kind == formula.Array:
		return w.listNotation(style, items)
	case style == "label", w.Style.Name == "matrix", style == "cookie" && kind == formula.String:
		return style
	}
	return "text"
}

func (w Way) listNotation(style string, items formula.Kinds) string {
	delimited := style == "form" || style == "spaceDelimited" || style == "pipeDelimited"
	switch {
	case w.Layout == Field, w.Layout == Text, w.Layout == JSON && w.Name != "", delimited && w.Style.Explode:
		return "repeated " + w.Item().Notation(items, formula.String)
	case w.Layout != Styled:
		return "JSON"
	case style == "simple":
		return style
	}
	return Style{style, w.Style.Explode}.String()
}
