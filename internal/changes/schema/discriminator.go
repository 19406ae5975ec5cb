package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A Discriminator maps the values of one property to schemas.
type Discriminator struct {
	Property string
	Tags     map[string]*Schema
	// Default is the schema of a value with no tag, or one that is not mapped.
	Default *Schema
	// Inherited is set if the schemas extend the one with the discriminator,
	// and are not listed in a union of it.
	Inherited bool
	// Unread lists the entries of the mapping that lead to no known schema.
	Unread []string

	applied     map[*contract.Node]bool // the members that now require their tags
	descendants func(*contract.Node) []*contract.Node
}

// discriminator reads a discriminator's mapping. A candidate that it leaves
// out is tagged with its component's name.
func (src *Source) discriminator(n *contract.Node, key readKey) *Discriminator {
	view := key.view
	written := n.Get("discriminator")
	if written.Get("propertyName").Kind() != contract.String || key.without != "" || view.Plain {
		return nil
	}
	d := &Discriminator{Property: written.Get("propertyName").Text(), Tags: map[string]*Schema{}, descendants: src.descendants}
	d.Inherited = n.Get("anyOf") == nil && n.Get("oneOf") == nil
	mapped := map[*contract.Node]bool{}
	read := func(label string, name *contract.Node) *Schema {
		target := src.doc.At("/components/schemas").Get(name.Text())
		if pointer, local := strings.CutPrefix(name.Text(), "#"); local {
			target = src.doc.At(pointer)
		}
		// The loader has checked only components to be schemas.
		if src.names[target] == "" {
			d.Unread = append(d.Unread, label+" to "+strconv.Quote(name.Text()))
			return nil
		}
		mapped[target] = true
		return src.Read(target, view)
	}
	for tag, name := range written.Get("mapping").Members() {
		if target := read(strconv.Quote(tag), name); target != nil {
			d.Tags[tag] = target
		}
	}
	if name := written.Get("defaultMapping"); name != nil {
		d.Default = read("the default", name)
	}
	slices.Sort(d.Unread)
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
	return src.descendants(n)
}

// descendants returns the components that extend a schema, directly or not.
func (src *Source) descendants(n *contract.Node) []*contract.Node {
	if src.subtypes == nil {
		src.subtypes = map[*contract.Node][]*contract.Node{}
		for _, component := range src.doc.At("/components/schemas").Members() {
			for parent := range component.Get("allOf").Items() {
				for ; parent != nil; parent = parent.Ref() {
					src.subtypes[parent] = append(src.subtypes[parent], component)
				}
			}
		}
	}
	found, seen := []*contract.Node{n}, map[*contract.Node]bool{n: true}
	for i := 0; i < len(found); i++ {
		for _, subtype := range src.subtypes[found[i]] {
			if !seen[subtype] {
				found, seen[subtype] = append(found, subtype), true
			}
		}
	}
	return found[1:]
}

// tagMembers makes each member of a discriminated union require its tags. A
// member that lists other values for the property has the last word, and so do
// the members of a member that is a union itself.
func (src *Source) tagMembers(s *Schema) {
	d := s.discriminator
	if d == nil || d.Inherited {
		return
	}
	tagsOf := map[*contract.Node][]*jsontree.Value{}
	for _, tag := range slices.Sorted(maps.Keys(d.Tags)) {
		tagsOf[d.Tags[tag].Node] = append(tagsOf[d.Tags[tag].Node], jsontree.NewString(tag))
	}
	if d.Default != nil {
		delete(tagsOf, d.Default.Node) // it needs no tag
	}
	d.applied = map[*contract.Node]bool{}
	for _, u := range s.unions {
		for i, member := range u.members {
			nested := member.Node.Get("anyOf") != nil || member.Node.Get("oneOf") != nil
			if tags := tagsOf[member.Node]; tags != nil && !nested && !contradicts(member.Node, d.Property, tags, 8) {
				d.applied[member.Node], src.tagged = true, true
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
	names := []string{name}
	holder := src.add(at, union.View)
	holder.objectKeywords = &objectKeywords{required: names, mandatory: names, names: names, properties: map[string]*Schema{name: tag}}
	return holder
}

// contradicts reports whether a schema may keep a property from being a tag.
func contradicts(n *contract.Node, property string, tags []*jsontree.Value, depth int) bool {
	declared := n.Get("properties").Get(property).Resolve()
	if others := n.Get("additionalProperties"); declared == nil && others.Kind() == contract.Bool && !others.IsTrue() {
		return true
	}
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

// A Subtype is a schema to which a discriminator sends the values with a tag.
type Subtype struct {
	*Discriminator
	Tag    string
	Schema *Schema
	// Applied is set if the tag is already a part of a union's branch.
	Applied bool
	// Untagged is set for the discriminator's default.
	Untagged bool
}

// Subtypes returns those of every discriminator that applies to the schema's
// own value. A component that extends a parent has only its own descendants.
func (s *Schema) Subtypes() (all []Subtype) {
	type visit struct {
		schema *Schema
		via    *contract.Node
	}
	seen := map[visit]bool{}
	var walk func(s *Schema, via *contract.Node)
	walk = func(s *Schema, via *contract.Node) {
		if s.discriminator == nil && len(s.all)+len(s.unions) == 0 || seen[visit{s, via}] {
			return
		}
		seen[visit{s, via}] = true
		if s.discriminator != nil {
			all = append(all, s.discriminator.subtypes(via)...)
		}
		for _, u := range s.unions {
			for _, member := range u.members {
				walk(member, nil)
			}
		}
		if via == nil && s.Name != "" && s.Node.Get("allOf") != nil && !s.isWrapper() {
			via = s.Node
		}
		for _, parent := range s.all {
			walk(parent, via)
		}
	}
	walk(s, nil)
	return all
}

func (d *Discriminator) subtypes(via *contract.Node) (all []Subtype) {
	for _, tag := range slices.Sorted(maps.Keys(d.Tags)) {
		all = append(all, Subtype{d, tag, d.Tags[tag], d.applied[d.Tags[tag].Node], false})
	}
	if d.Default != nil {
		all = append(all, Subtype{Discriminator: d, Schema: d.Default, Untagged: true})
	}
	if via == nil || !d.Inherited {
		return all
	}
	below := d.descendants(via)
	return slices.DeleteFunc(all, func(t Subtype) bool { return !slices.Contains(below, t.Schema.Node) })
}
