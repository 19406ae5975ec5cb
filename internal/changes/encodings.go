package changes

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/treediff"
)

// This file compares how values are serialised. A new way counts only if it
// changes the bytes of a value that the writer may send.

// compareSent compares two schemas, and the ways in which they are sent.
func (d *differ) compareSent(u use, around, schemas nodes, ways two[serial.Way]) {
	q := d.ask(u, around, schemas, ways)
	if ways[was] == ways[now] {
		return
	}
	d.later = append(d.later, func() {
		c := change{rule: encodingChanged, at: around, wire: classOf(d.changesBytes(q.schemas[u.direction.writer()], ways))}
		names := each(ways, spellWay)
		switch styled := ways[was].Layout == serial.Styled && ways[now].Layout == serial.Styled; {
		case names[was] == names[now] && c.wire == Breaking:
			c.detail = "its name, which the matrix style sends, " + transition(two[string]{ways[was].Name, ways[now].Name})
		case names[was] == names[now], !styled && c.wire == Safe:
			return
		case styled:
			c.detail = "style " + transition(names)
		default:
			c.detail = "encoding " + transition(names)
		}
		d.record(u, c)
	})
}

func spellWay(w serial.Way) string {
	switch w.Layout {
	case serial.Styled:
		return w.Style.String()
	case serial.JSON:
		return "JSON"
	default:
		return "text"
	}
}

func (d *differ) changesBytes(written *schema.Schema, ways two[serial.Way]) bool {
	differs := func(kind, items formula.Kinds) bool {
		return ways[was].Notation(kind, items) != ways[now].Notation(kind, items)
	}
	for _, b := range d.reader.Branches(written).List {
		for kind := range (b.Kinds() &^ formula.Null &^ formula.Array).Each {
			if differs(kind, 0) {
				return true
			}
		}
		if b.Kinds()&formula.Array == 0 {
			continue
		}
		single := ways[was].Lists() && ways[now].Lists() && d.set.Empty(b.Formula, d.set.Kinds(formula.Array), d.set.MinItems(2))
		for i := range b.PrefixLen() + 1 {
			items := d.set.Possible(b.Item(i).Formula) &^ formula.Null
			if d.allowsAnything(b.Item(i)) {
				items = formula.String
			}
			for kind := range items.Each {
				if differs(formula.Array, kind) && (!single || kind&serial.Scalars == 0 || differs(kind, 0)) {
					return true
				}
			}
		}
	}
	return false
}

// compareEncodings compares how the fields of a form are serialised.
func (d *differ) compareEncodings(q question, media nodes, forms two[serial.Way]) {
	u, multipart := q.use, forms[now].Raw
	encodings := get(media, "encoding")
	for _, field := range keysOf(encodings) {
		if lacksField(media[was], field) || lacksField(media[now], field) {
			continue // the field itself came or went
		}
		n := resolve(get(encodings, field))
		d.later = append(d.later, func() { d.compareField(q, field, n, forms) })
		if multipart {
			d.compareHeaders(u, n)
			d.compareSequences(u, n, "encoding")
		} else if set := each(get(n, "allowReserved"), (*contract.Node).IsTrue); set[was] != set[now] {
			detail := "allowReserved of " + field + " is now " + strconv.FormatBool(set[now])
			d.record(u, change{rule: encodingChanged, detail: detail, at: media, edited: n[now], wire: classOf(set[u.direction.writer()])})
		}
	}
	if multipart {
		d.compareSequences(u, media)
	}
}

// compareSequences compares the encodings of parts that go by position, and any others named.
func (d *differ) compareSequences(u use, holders nodes, others ...string) {
	for _, key := range append(others, "prefixEncoding", "itemEncoding") {
		if treediff.Deep(holders[was].Get(key), holders[now].Get(key)) != nil {
			d.record(u, change{rule: encodingChanged, detail: key + " changed", at: holders, edited: holders[now].Get(key), wire: Breaking, undecided: true})
		}
	}
}

func (d *differ) compareField(q question, field string, encodings nodes, forms two[serial.Way]) {
	ways := each(forms, func(form serial.Way) serial.Way { return form.Member(field) })
	names := each(sides, func(s side) string {
		if ways[s].Layout == serial.Styled {
			return ways[s].Style.String()
		}
		return cmp.Or(encodings[s].Get("contentType").Text(), "the default")
	})
	if names[was] == names[now] {
		return
	}
	writer, breaks := q.use.direction.writer(), false
	for _, b := range d.reader.Branches(q.schemas[writer]).List {
		written := b.Property(field)
		breaks = breaks || d.changesBytes(written, ways)
		// Only a part says its content type.
		if forms[now].Raw && ways[was].Layout != serial.Styled && ways[now].Layout != serial.Styled {
			types := each(encodings, func(n *contract.Node) []string { return d.contentTypes(n, written) })
			breaks = breaks || slices.ContainsFunc(types[writer], func(sent string) bool { return !covers(types[writer.other()], sent) })
		}
	}
	if listed := get(encodings, "contentType"); !breaks && (listed[was] == nil || listed[now] == nil) {
		return // a default was spelled out, or left out
	}
	detail := "encoding of " + field + " " + transition(names)
	d.record(q.use, change{rule: encodingChanged, detail: detail, at: q.around, edited: encodings[now], wire: classOf(breaks)})
}

// contentTypes returns those that an encoding lists, or else the defaults for a part's schema.
func (d *differ) contentTypes(encoding *contract.Node, part *schema.Schema) (types []string) {
	if listed := encoding.Get("contentType"); listed != nil {
		return strings.Split(listed.Text(), ",")
	}
	for _, b := range d.reader.Branches(part).List {
		values := []*schema.Branch{b}
		if b.Kinds()&^formula.Null == formula.Array {
			values = d.reader.Branches(b.Item(0)).List
		}
		for _, v := range values {
			switch kinds := v.Kinds() &^ formula.Null; {
			case kinds == 0:
			case kinds&serial.Scalars == 0:
				types = append(types, "application/json")
			case kinds&^serial.Scalars != 0, strings.Contains(v.Format(), "binary"), v.Head.Annotation("contentEncoding") != nil:
				types = append(types, "application/octet-stream")
			default:
				types = append(types, "text/plain")
			}
		}
	}
	return types
}

func covers(ranges []string, mediaType string) bool {
	return slices.ContainsFunc(ranges, func(r string) bool {
		matched, _ := path.Match(api.Essence(r), api.Essence(mediaType))
		return matched
	})
}

// lacksField reports whether a form lists its fields, and that one is not among them.
func lacksField(media *contract.Node, field string) bool {
	form := media.Get("schema").Resolve()
	return form.Get("properties") != nil && cmp.Or(form.Get("properties").Get(field), form.Get("allOf"), form.Get("anyOf"), form.Get("oneOf")) == nil
}
