package schema

import (
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Names returns the properties that the branch declares, in the order written.
func (b *Branch) Names() []string {
	return b.gather(func(s *Schema) []string { return s.names })
}

// Required returns the members that the branch requires.
func (b *Branch) Required() []string {
	return b.gather(func(s *Schema) []string { return s.required })
}

// Hides reports whether the view hides a property.
func (b *Branch) Hides(name string) bool {
	return slices.ContainsFunc(b.parts, func(s *Schema) bool { return among(s.hidden, name) })
}

func (b *Branch) gather(list func(*Schema) []string) []string {
	if len(b.parts) == 1 {
		return list(b.parts[0])
	}
	var names []string
	seen := map[string]bool{}
	for _, part := range b.parts {
		for _, name := range list(part) {
			if !seen[name] {
				seen[name] = true
				names = append(names, name)
			}
		}
	}
	return names
}

// Declares returns the node of the part that declares a property, or nil.
func (b *Branch) Declares(name string) *contract.Node {
	for _, part := range b.parts {
		if part.properties[name] != nil {
			return part.Node
		}
	}
	return nil
}

// Requires returns the node of the part that requires a member, or nil.
func (b *Branch) Requires(name string) *contract.Node {
	for _, part := range b.parts {
		if among(part.mandatory, name) {
			return part.Node
		}
	}
	return nil
}

// Mentions reports whether a condition, a dependency or a negation of the branch
// speaks of a member.
func (b *Branch) Mentions(name string) bool {
	return slices.ContainsFunc(b.parts, func(s *Schema) bool {
		return slices.ContainsFunc(s.constraints, func(c constraint) bool { return b.reader.set.Mentions(c.formula, name) })
	})
}

// Patterns returns the patterns of patternProperties.
func (b *Branch) Patterns() []string {
	return b.gather(func(s *Schema) (patterns []string) {
		for _, p := range s.patterns {
			patterns = append(patterns, p.Pattern)
		}
		return patterns
	})
}

// Property returns all that applies to the member of that name, declared or not.
func (b *Branch) Property(name string) *Schema {
	set := b.reader.set
	return b.member(func(s *Schema) *Schema { return s.properties[name] }, func(pattern string) bool {
		return set.Holds(set.Pattern(pattern), jsontree.NewString(name)) == formula.Yes
	})
}

// Undeclared returns all that applies to a member that is not declared by name
// and that matches just the given patterns.
func (b *Branch) Undeclared(matched []string) *Schema {
	return b.member(func(*Schema) *Schema { return nil }, func(pattern string) bool { return slices.Contains(matched, pattern) })
}

func (b *Branch) member(named func(*Schema) *Schema, matches func(string) bool) *Schema {
	var declared, rest *Schema
	for _, part := range b.parts {
		own := named(part)
		for _, p := range part.patterns {
			if matches(p.Pattern) {
				own = b.reader.both(own, p.Schema)
			}
		}
		if declared = b.reader.both(declared, own); own == nil {
			rest = b.reader.both(rest, part.additional)
		}
	}
	return b.orElse(b.reader.both(declared, rest), b.unevaluated())
}

// Tags returns the branch's tags.
func (b *Branch) Tags() []Tag {
	if b.tags == nil {
		b.tags = []Tag{}
		for _, name := range b.Required() {
			if values := b.reader.Literals(b.Property(name)); len(values) > 0 {
				b.tags = append(b.tags, Tag{name, values})
			}
		}
	}
	return b.tags
}

// Refuses reports whether the branch declares a tag's property and allows none
// of its values. Then no object is of both this branch and the tag's.
func (b *Branch) Refuses(tag Tag) bool {
	if b.Declares(tag.Name) == nil {
		return false
	}
	allowed := b.Property(tag.Name).Formula
	return !slices.ContainsFunc(tag.Values, func(v *jsontree.Value) bool { return b.reader.set.Holds(allowed, v) != formula.No })
}

// Apart reports whether a tag tells two object branches from each other.
func (b *Branch) Apart(other *Branch) bool {
	return slices.ContainsFunc(b.Tags(), other.Refuses) || slices.ContainsFunc(other.Tags(), b.Refuses)
}

// Pin returns the part of the branch in which a tag has one value.
func (b *Branch) Pin(name string, value *jsontree.Value) *Branch {
	set := b.reader.set
	tag := newSchema(b.Property(name).Node, b.Head.View)
	tag.literals, tag.own = []*jsontree.Value{value}, set.Values(value)
	tag.Formula = tag.own
	pin := newSchema(b.Declares(name), b.Head.View)
	pin.objectKeywords = &objectKeywords{properties: map[string]*Schema{name: tag}}
	return b.with(b.Head, []*Schema{pin}, set.Property(name, tag.Formula))
}
