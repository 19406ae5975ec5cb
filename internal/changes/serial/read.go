package serial

import (
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Readings returns the formula of the values that have the same bytes as v. A
// reader accepts those bytes if its schema allows any of them.
func (w Way) Readings(set *formula.Set, v *jsontree.Value) formula.Formula {
	kind := formula.KindOf(v)
	var readings []formula.Formula
	switch {
	case w.Layout == JSON:
		return set.Values(v)
	case kind&(formula.Object|formula.Array) == 0:
		readings = append(readings, w.readText(set, v.Text))
	case kind == formula.Array:
		items := make([]formula.Formula, len(v.Items))
		for i, item := range v.Items {
			items[i] = w.Item().Readings(set, item)
		}
		if readings = append(readings, Tuple(set, items...)); len(items) == 1 && w.Lists() {
			readings = append(readings, items[0])
		}
	default:
		all := []formula.Formula{set.Kinds(formula.Object), set.MaxProperties(len(v.Members))}
		for _, m := range v.Members {
			all = append(all, set.Required(m.Key), set.Property(m.Key, w.Member(m.Key).Readings(set, m.Value)))
		}
		if readings = append(readings, set.All(all...)); len(v.Members) == 1 && v.Members[0].Key == w.Name && w.repeats() && w.Lists() {
			readings = append(readings, w.Readings(set, v.Members[0].Value))
		}
	}
	if kind&w.Flattens() != 0 {
		readings = append(readings, set.Strings(w.flat(v)))
	}
	if w.Lists() && (kind&Scalars != 0 || kind == formula.Object && w.Layout == Field) {
		readings = append(readings, Tuple(set, set.Any(readings...)))
	}
	return set.Any(readings...)
}

// flat returns the one text that a container is sent as, unescaped.
func (w Way) flat(v *jsontree.Value) string {
	if w.Raw = true; w.Layout == Styled {
		return strings.Join(w.pieces(v))
	}
	return bare(v)
}

func (w Way) readText(set *formula.Set, text string) formula.Formula {
	v, err := jsontree.Parse([]byte(text))
	switch {
	case err != nil, v.Kind == jsontree.String, v.Kind == jsontree.Null:
	case v.Text == text && text != "", w.Layout != Styled && formula.KindOf(v)&w.Flattens() != 0:
		return set.Values(v, jsontree.NewString(text))
	}
	return set.Strings(text)
}

// Tuple returns the formula of the arrays with exactly those items.
func Tuple(set *formula.Set, items ...formula.Formula) formula.Formula {
	all := []formula.Formula{set.Kinds(formula.Array), set.MinItems(len(items)), set.MaxItems(len(items))}
	for i, item := range items {
		all = append(all, set.Every(i, i+1, item))
	}
	return set.All(all...)
}
