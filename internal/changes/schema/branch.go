package schema

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A Branch is a conjunction of schemas with no union left in it.
type Branch struct {
	// Head is the schema that a person would call the branch.
	Head    *Schema
	Formula formula.Formula

	reader *Reader
	parts  []*Schema
	own    formula.Formula
	tags   []Tag
}

// A Tag is a required property whose values are listed.
type Tag struct {
	Name   string
	Values []*jsontree.Value
}

func (b *Branch) with(head *Schema, parts []*Schema, own formula.Formula) *Branch {
	joined := &Branch{reader: b.reader, Head: head, parts: slices.Clone(b.parts), own: b.reader.set.All(b.own, own)}
	for _, part := range parts {
		if !slices.Contains(joined.parts, part) {
			joined.parts = append(joined.parts, part)
		}
	}
	return joined.settle()
}

// settle sets the formula. It takes the unevaluated keywords to cover whatever
// no part of the branch does.
func (b *Branch) settle() *Branch {
	set := b.reader.set
	b.Formula = b.own
	if rest := b.unevaluated(); rest != nil {
		b.Formula = set.All(b.Formula, set.Members(b.declared().Not(), rest.Formula))
	}
	if rest := b.unevaluatedItems(); rest != nil {
		b.Formula = set.All(b.Formula, set.Every(b.PrefixLen(), formula.Unbounded, rest.Formula))
	}
	return b
}

func (b *Branch) unevaluated() (rest *Schema) {
	for _, part := range b.parts {
		if part.additional != nil {
			return nil
		}
		if part.unevaluated != nil {
			rest = part.unevaluated
		}
	}
	return rest
}

func (b *Branch) unevaluatedItems() (rest *Schema) {
	for _, part := range b.parts {
		if part.items != nil || part.Node.Get("contains") != nil {
			return nil
		}
		if part.unevaluatedItems != nil {
			rest = part.unevaluatedItems
		}
	}
	return rest
}

func (b *Branch) declared() formula.Formula {
	names := formula.False
	for _, part := range b.parts {
		names = b.reader.set.Any(names, b.reader.declared(part))
	}
	return names
}

// PartAt returns the node of the branch's part that has that pointer, or nil.
func (b *Branch) PartAt(pointer string) *contract.Node {
	for _, part := range b.parts {
		if part.Node != nil && part.Node.Pointer() == pointer {
			return part.Node
		}
	}
	return nil
}

// Kinds returns the JSON types that the branch may allow.
func (b *Branch) Kinds() formula.Kinds { return b.reader.set.Possible(b.Formula) }

// Listed reports whether the branch has an enum or a const.
func (b *Branch) Listed() bool {
	return b.Kinds()&^formula.Null == 0 || slices.ContainsFunc(b.parts, func(s *Schema) bool { return s.literals != nil })
}

// Literals returns the listed values that the branch allows.
func (b *Branch) Literals() []*jsontree.Value {
	values := []*jsontree.Value{{Kind: jsontree.Null, Text: "null"}}
	if i := slices.IndexFunc(b.parts, func(s *Schema) bool { return s.literals != nil }); i >= 0 {
		values = slices.Clone(b.parts[i].literals)
	}
	return slices.DeleteFunc(values, func(v *jsontree.Value) bool { return b.reader.set.Holds(b.Formula, v) == formula.No })
}

// Constraint returns what a family of keywords asks, as a formula, as text, and
// the node of the part that asks it.
func (b *Branch) Constraint(family *Family) (f formula.Formula, text string, at *contract.Node) {
	var written []string
	for _, part := range b.parts {
		for _, c := range part.constraints {
			if c.family != family {
				continue
			}
			f, at = b.reader.set.All(f, c.formula), part.Node
			for _, keyword := range family.Keywords {
				if n := part.Node.Get(keyword); n != nil {
					written = append(written, spell(n))
				}
			}
		}
	}
	return f, strings.Join(written, " and "), at
}

func spell(keyword *contract.Node) string {
	switch keyword.Kind() {
	case contract.Object, contract.Array:
		return keyword.Key()
	default:
		return keyword.Key() + " " + keyword.Text()
	}
}

// Entangled reports whether the branch may allow less in a member or an item
// than the schema of that member or item does.
func (b *Branch) Entangled() bool {
	return len(b.Patterns()) > 1 || slices.ContainsFunc(b.parts, func(s *Schema) bool {
		return slices.ContainsFunc(s.constraints, func(c constraint) bool { return c.family.Entangled })
	})
}

// Format returns the form of a scalar that the branch names, if any.
func (b *Branch) Format() string {
	var formats []string
	for _, part := range b.parts {
		if format := formatOf(part.Node); format != "" {
			formats = append(formats, format)
		}
	}
	slices.Sort(formats)
	return strings.Join(slices.Compact(formats), " ")
}

// Content returns the schema of the JSON inside a string, or nil.
func (b *Branch) Content() (content *Schema) {
	for _, part := range b.parts {
		content = b.reader.both(content, part.content)
	}
	return content
}

// PrefixLen returns the number of leading items that have schemas of their own.
func (b *Branch) PrefixLen() (n int) {
	for _, part := range b.parts {
		n = max(n, len(part.prefix))
	}
	return n
}

// Item returns the schema of the item at an index.
func (b *Branch) Item(i int) *Schema {
	var item *Schema
	for _, part := range b.parts {
		if i < len(part.prefix) {
			item = b.reader.both(item, part.prefix[i])
		} else {
			item = b.reader.both(item, part.items)
		}
	}
	return b.orElse(item, b.unevaluatedItems())
}

func (b *Branch) orElse(s, rest *Schema) *Schema {
	switch {
	case s != nil:
		return s
	case rest != nil:
		return rest
	}
	return b.reader.Anything()
}
