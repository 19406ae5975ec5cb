package schema

import (
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// This file has what OpenAPI adds to JSON Schema: properties that go one way
// only, and discriminators.

// hiddenNames returns the properties that a view hides from a schema. One part
// of an allOf may mark a property that another requires.
func (src *Source) hiddenNames(key readKey) []string {
	if key.view.Hide == "" {
		return nil
	}
	names := slices.Clone(src.marked(key.node, key.view))
	if key.hidden != "" {
		names = append(names, strings.Split(key.hidden, "\x00")...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (src *Source) marked(n *contract.Node, view View) []string {
	key := readKey{node: n, view: view}
	names, known := src.hiddenIn[key]
	if known {
		return names
	}
	src.hiddenIn[key] = nil // ends a loop
	for name, property := range n.Get("properties").Members() {
		if isMarked(property, view.Hide, 4) {
			names = append(names, name)
		}
	}
	for _, parent := range parents(n) {
		names = append(names, src.marked(parent, view)...)
	}
	slices.Sort(names)
	src.hiddenIn[key] = slices.Compact(names)
	return src.hiddenIn[key]
}

func isMarked(n *contract.Node, mark string, depth int) bool {
	return n.Get(mark).IsTrue() ||
		depth > 0 && slices.ContainsFunc(parents(n), func(p *contract.Node) bool { return isMarked(p, mark, depth-1) })
}

// parents returns the schemas that n extends.
func parents(n *contract.Node) []*contract.Node {
	all := slices.Collect(n.Get("allOf").Items())
	if n.Ref() != nil {
		all = append(all, n.Ref())
	}
	return all
}

// discriminator reads a discriminator's mapping. A candidate that it leaves
// out is tagged with its component's name.
func (src *Source) discriminator(n *contract.Node, key readKey) *Discriminator {
	view := key.view
	written := n.Get("discriminator")
	if written.Get("propertyName").Kind() != contract.String || key.base {
		return nil
	}
	d := &Discriminator{Property: written.Get("propertyName").Text(), Tags: map[string]*Schema{}}
	d.Inherited = n.Get("anyOf") == nil && n.Get("oneOf") == nil
	mapped := map[*contract.Node]bool{}
	for tag, name := range written.Get("mapping").Members() {
		target := src.doc.At("/components/schemas").Get(name.Text())
		if pointer, local := strings.CutPrefix(name.Text(), "#"); local {
			target = src.doc.At(pointer)
		}
		// The loader has checked only components to be schemas.
		if src.names[target] == "" {
			target = nil
		}
		mapped[target] = true
		d.Tags[tag] = src.Read(target, view)
	}
	for _, candidate := range src.candidates(n) {
		if name := src.names[candidate]; name != "" && !mapped[candidate] && d.Tags[name] == nil {
			d.Tags[name] = src.Read(candidate, view)
		}
	}
	return d
}

// candidates returns the members of a schema's union or, if it has none, the
// components that extend it.
func (src *Source) candidates(n *contract.Node) []*contract.Node {
	var members []*contract.Node
	for _, keyword := range []string{"anyOf", "oneOf"} {
		for item := range n.Get(keyword).Items() {
			members = append(members, item.Ref())
		}
	}
	if len(members) > 0 {
		return members
	}
	if src.subtypes == nil {
		src.subtypes = map[*contract.Node][]*contract.Node{}
		for _, component := range src.doc.At("/components/schemas").Members() {
			for parent := range component.Get("allOf").Items() {
				src.subtypes[parent.Ref()] = append(src.subtypes[parent.Ref()], component)
			}
		}
	}
	return src.subtypes[n]
}

// tagMembers makes each member of a discriminated union require its tags. A
// member that lists other values for the property has the last word.
func (src *Source) tagMembers(s *Schema) {
	d := s.discriminator
	if d == nil || d.Inherited {
		return
	}
	tagsOf := map[*contract.Node][]*jsontree.Value{}
	for _, tag := range slices.Sorted(maps.Keys(d.Tags)) {
		tagsOf[d.Tags[tag].Node] = append(tagsOf[d.Tags[tag].Node], jsontree.NewString(tag))
	}
	for _, u := range s.unions {
		for i, member := range u.members {
			if tags := tagsOf[member.Node]; tags != nil && !contradicts(member.Node, d.Property, tags, 8) {
				tagged := src.add(member.Node, s.View)
				tagged.derived, tagged.all = true, []*Schema{member, src.requireTag(s, tags)}
				u.members[i] = tagged
			}
		}
	}
}

func (src *Source) requireTag(union *Schema, tags []*jsontree.Value) *Schema {
	at, name := union.Node.Get("discriminator"), union.discriminator.Property
	tag := src.add(at, union.View)
	tag.derived, tag.literals = true, tags
	holder := src.add(at, union.View)
	holder.objectKeywords = &objectKeywords{required: []string{name}, names: []string{name}, properties: map[string]*Schema{name: tag}}
	return holder
}

// contradicts reports whether a schema may keep a property from being a tag.
func contradicts(n *contract.Node, property string, tags []*jsontree.Value, depth int) bool {
	declared := n.Get("properties").Get(property).Resolve()
	isTag := func(v *jsontree.Value) bool {
		return slices.ContainsFunc(tags, func(tag *jsontree.Value) bool { return v.Kind == tag.Kind && v.Text == tag.Text })
	}
	if kinds, _ := declaredKinds(declared); kinds&formula.String == 0 || declared.Get("pattern") != nil ||
		declared.Get("anyOf") != nil || declared.Get("allOf") != nil || declared.Get("oneOf") != nil {
		return true
	}
	if (declared.Get("enum") != nil || declared.Get("const") != nil) && !slices.ContainsFunc(literalsOf(declared), isTag) {
		return true
	}
	return depth > 0 && slices.ContainsFunc(parents(n), func(p *contract.Node) bool { return contradicts(p, property, tags, depth-1) })
}

// Discriminator returns the schema's discriminator, or nil. It looks through
// wrappers, such as one that adds null.
func (s *Schema) Discriminator() *Discriminator {
	if s.discriminator != nil || !s.isWrapper() {
		return s.discriminator
	}
	inner := slices.DeleteFunc(s.inPlace(), func(sub *Schema) bool { return sub.Node.Get("type").Text() == "null" })
	if len(inner) != 1 {
		return nil
	}
	return inner[0].Discriminator()
}
