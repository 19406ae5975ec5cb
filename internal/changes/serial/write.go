package serial

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Write returns a value's bytes. The parts of a multipart body are written as
// the fields of a form are, with nothing escaped.
func (w Way) Write(v *jsontree.Value) string {
	var fields []string
	switch {
	case w.Layout == Styled:
		return w.writeStyled(v)
	case w.Layout == Form && v.Kind == jsontree.Object:
		for _, m := range v.Members {
			fields = append(fields, w.Member(m.Key).Write(m.Value))
		}
	case w.Name != "":
		items := []*jsontree.Value{v}
		if v.Kind == jsontree.Array {
			items = v.Items
		}
		for _, item := range items {
			fields = append(fields, w.escape(w.Name)+"="+w.escape(w.Item().Write(item)))
		}
	case w.Layout == JSON:
		return string(v.Append(nil))
	default:
		return bare(v)
	}
	return strings.Join(fields, "&")
}

// bare spells a scalar without quotes, and a container as JSON.
func bare(v *jsontree.Value) string {
	if v.Kind == jsontree.String {
		return v.Text
	}
	return string(v.Append(nil))
}

func (w Way) escape(text string) string {
	if w.Raw {
		return text
	}
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// styles has, for each style, what comes first, between exploded pieces, and
// between others, and whether the name is sent.
var styles = map[string]struct {
	first, exploded, joined string
	named                   bool
}{
	"simple":         {"", ",", ",", false},
	"label":          {".", ".", ",", false},
	"matrix":         {";", ";", ",", true},
	"form":           {"", "&", ",", true},
	"cookie":         {"", "; ", ",", true},
	"spaceDelimited": {"", "&", " ", true},
	"pipeDelimited":  {"", "&", "|", true},
	"deepObject":     {"", "&", ",", true},
}

func (w Way) writeStyled(v *jsontree.Value) string {
	style, name := styles[w.Style.Name], ""
	if style.named {
		name = w.escape(w.Name) + "="
	}
	pieces, between := w.pieces(v)
	switch {
	case !w.Style.Explode:
		return style.first + name + strings.Join(pieces, between)
	case v.Kind == jsontree.Object:
		name = ""
	}
	return style.first + name + strings.Join(pieces, between+name)
}

// pieces returns the escaped texts of a styled value, and what separates them.
func (w Way) pieces(v *jsontree.Value) (pieces []string, between string) {
	if between = cmp.Or(styles[w.Style.Name].joined, ","); w.Style.Explode {
		between = cmp.Or(styles[w.Style.Name].exploded, "&")
	} else if between != "," {
		between = w.escape(between)
	}
	if v.Kind != jsontree.Array && v.Kind != jsontree.Object {
		return []string{w.escape(v.Text)}, between
	}
	for _, item := range v.Items {
		pieces = append(pieces, w.escape(bare(item)))
	}
	for _, m := range v.Members {
		switch text := w.escape(bare(m.Value)); {
		case w.Style.Name == "deepObject":
			pieces = append(pieces, w.escape(w.Name+"["+m.Key+"]")+"="+text)
		case w.Style.Explode:
			pieces = append(pieces, w.escape(m.Key)+"="+text)
		default:
			pieces = append(pieces, w.escape(m.Key), text)
		}
	}
	return pieces, between
}
