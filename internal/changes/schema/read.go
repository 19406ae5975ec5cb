package schema

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// A Reader reads schemas of any number of documents into one set of formulas.
// Read them all, then Close it, then compare them.
type Reader struct {
	set *formula.Set
	// schemas holds those that their node alone identifies, as most are, and
	// variants all others.
	schemas  map[*contract.Node]*Schema
	variants map[readKey]*Schema
	order    []*Schema
	sources  []*Source
	joined   map[joinKey]*Schema
	ways     map[serial.Way]*serial.Way
	anything *Schema
}

type joinKey struct {
	node    *contract.Node
	formula formula.Formula
}

// A Source is one document of a reader.
type Source struct {
	*Reader
	doc *contract.Document
	// marks is set if anything in the document is readOnly or writeOnly.
	marks bool
	// slips is set if anything in it is unread.
	slips    bool
	tagged   bool
	names    map[*contract.Node]string
	subtypes map[*contract.Node][]*contract.Node
	targets  map[*contract.Node]map[*contract.Node]bool
	hiddenIn map[readKey][]string
	reached  map[string]bool
	read     []*Schema
}

type readKey struct {
	node *contract.Node
	view View
	// hidden joins the names that a schema around this one hides.
	hidden string
	// without joins the keywords of the unions to leave out; see extended.
	without string
}

// NewReader returns a reader that builds formulas in set.
func NewReader(set *formula.Set) *Reader {
	return &Reader{set: set, schemas: map[*contract.Node]*Schema{}, variants: map[readKey]*Schema{}, joined: map[joinKey]*Schema{}, ways: map[serial.Way]*serial.Way{}}
}

// Source prepares to read from a document.
func (r *Reader) Source(doc *contract.Document) *Source {
	src := &Source{doc: doc, names: map[*contract.Node]string{}}
	src.survey(doc.Root())
	for name, n := range doc.At("/components/schemas").Members() {
		src.names[n] = name
	}
	return src.In(r)
}

// In prepares to read from the same document with another reader.
func (src *Source) In(r *Reader) *Source {
	fresh := &Source{
		Reader: r, doc: src.doc, marks: src.marks, slips: src.slips, names: src.names,
		hiddenIn: map[readKey][]string{}, reached: map[string]bool{}, targets: map[*contract.Node]map[*contract.Node]bool{},
	}
	r.sources = append(r.sources, fresh)
	return fresh
}

// HasMarks reports whether anything in the document is readOnly or writeOnly.
func (src *Source) HasMarks() bool { return src.marks }

// Tagged reports whether a discriminator has narrowed any schema read so far.
func (src *Source) Tagged() bool { return src.tagged }

// HasSlips reports whether anything in the document is unread.
func (src *Source) HasSlips() bool { return src.slips }

func (src *Source) survey(n *contract.Node) {
	for key, member := range n.Members() {
		src.marks = src.marks || (key == "readOnly" || key == "writeOnly") && member.IsTrue()
		if src.slips = src.slips || key == openapi.UnreadKey; member.Len() > 0 {
			src.survey(member)
		}
	}
	for item := range n.Items() {
		if item.Len() > 0 {
			src.survey(item)
		}
	}
}

// Read returns the schema at a node, which may be nil for one that is left out.
func (src *Source) Read(n *contract.Node, view View) *Schema {
	if !src.marks {
		view.Hide = ""
	}
	return src.get(readKey{node: n, view: view})
}

// Reached reports whether a component was read so far, in any view.
func (src *Source) Reached(name string) bool { return src.reached[name] }

// Component returns the name of the component at a node, if it is one.
func (src *Source) Component(n *contract.Node) string { return src.names[n] }

func (src *Source) get(key readKey) *Schema {
	for {
		if name := src.names[key.node]; name != "" {
			src.reached[name] = true
		}
		if !isBareReference(key.node) {
			break
		}
		key.node = key.node.Ref()
	}
	if key == (readKey{node: key.node}) {
		return readOnce(src, src.schemas, key.node, key)
	}
	return readOnce(src, src.variants, key, key)
}

func readOnce[K comparable](src *Source, read map[K]*Schema, under K, key readKey) *Schema {
	s := read[under]
	if s == nil {
		s = src.add(key.node, key.view)
		read[under] = s
		src.fill(s, key)
	}
	return s
}

func (src *Source) add(n *contract.Node, view View) *Schema {
	s := newSchema(n, view)
	s.Name = src.names[n]
	src.order, src.read = append(src.order, s), append(src.read, s)
	return s
}

func isBareReference(n *contract.Node) bool {
	if n.Ref() == nil {
		return false
	}
	for keyword := range n.Members() {
		if keyword != "$ref" && Judged(keyword) {
			return false
		}
	}
	return true
}

func (src *Source) fill(s *Schema, key readKey) {
	n := s.Node
	hidden := src.hiddenNames(key)
	here := func(sub *contract.Node) readKey {
		return readKey{node: sub, view: key.view, hidden: strings.Join(hidden, "\x00")}
	}
	nest := func(sub readKey) {
		if s.nested == nil {
			s.nested = map[*contract.Node]*Schema{}
		}
		s.nested[sub.node] = src.get(sub)
	}
	for keyword, value := range n.Members() {
		switch keyword {
		case "$ref":
			s.all = append(s.all, src.extended(n, here(n.Ref())))
		case "allOf":
			for item := range value.Items() {
				s.all = append(s.all, src.extended(n, here(item)))
			}
		case "anyOf", "oneOf":
			if !strings.Contains(key.without, keyword) {
				settled := key.view.Plain && n.Get("discriminator") != nil || n.Get("discriminator").Get("defaultMapping") != nil
				s.unions = append(s.unions, union{src.list(value, here), keyword == "oneOf" && !settled})
			}
		case "not", "if", "then", "else":
			nest(here(value))
		case "dependentSchemas":
			for _, member := range value.Members() {
				nest(here(member))
			}
		case "contains":
			nest(readKey{node: value, view: src.itemView(key.view)})
		case "propertyNames":
			nest(readKey{node: value, view: View{Plain: key.view.Plain}})
		case "properties", "patternProperties", "additionalProperties", "unevaluatedProperties", "required":
			src.fillObject(s, hidden)
		case "prefixItems", "items", "unevaluatedItems":
			src.fillArray(s)
		case "contentSchema":
			s.content = src.Read(value, View{Hide: key.view.Hide, Plain: key.view.Plain})
		case "contentMediaType":
			if value.Text() == "application/json" && n.Get("contentSchema") == nil && n.Get("contentEncoding") == nil {
				s.content = src.Read(nil, View{})
			}
		case "enum", "const":
			s.literals = literalsOf(n)
		case "discriminator":
			s.discriminator = src.discriminator(n, key)
		}
	}
	src.tagMembers(s)
}

func (src *Source) list(items *contract.Node, key func(*contract.Node) readKey) []*Schema {
	var list []*Schema
	for item := range items.Items() {
		list = append(list, src.get(key(item)))
	}
	return list
}

// extended reads what the schema at n extends. A parent that lists n in its
// own union, as is common with a discriminator, is read without that union.
func (src *Source) extended(n *contract.Node, parent readKey) *Schema {
	for _, keyword := range []string{"anyOf", "oneOf"} {
		if members := parent.node.Resolve().Get(keyword); members != nil && src.targetsOf(members)[n] {
			parent.without += keyword
		}
	}
	return src.get(parent)
}

func (src *Source) targetsOf(members *contract.Node) map[*contract.Node]bool {
	if src.targets[members] == nil {
		src.targets[members] = make(map[*contract.Node]bool, members.Len())
		for item := range members.Items() {
			src.targets[members][item.Ref()] = true
		}
	}
	return src.targets[members]
}

func literalsOf(n *contract.Node) []*jsontree.Value {
	if n.Get("enum") == nil {
		return []*jsontree.Value{Value(n.Get("const"))}
	}
	return append([]*jsontree.Value{}, Value(n.Get("enum")).Items...)
}

// optional is Read, but gives nil for a schema that is left out.
func (src *Source) optional(s *Schema, keyword string, view View) *Schema {
	if n := s.Node.Get(keyword); n != nil {
		return src.Read(n, view)
	}
	return nil
}

func (src *Source) fillObject(s *Schema, hidden []string) {
	if s.objectKeywords != noObjectKeywords {
		return
	}
	properties := s.Node.Get("properties")
	s.objectKeywords = &objectKeywords{hidden: hidden, properties: make(map[string]*Schema, properties.Len())}
	for item := range s.Node.Get("required").Items() {
		if !among(hidden, item.Text()) {
			s.required = append(s.required, item.Text())
		}
	}
	s.mandatory = slices.Clone(s.required)
	slices.Sort(s.mandatory)
	for name, n := range properties.Members() {
		if !among(hidden, name) {
			s.names = append(s.names, name)
			s.properties[name] = src.Read(n, src.memberView(s.View, name))
		}
	}
	others := src.memberView(s.View, "")
	for pattern, n := range s.Node.Get("patternProperties").Members() {
		s.patterns = append(s.patterns, PatternProperty{pattern, src.Read(n, others)})
	}
	s.additional = src.optional(s, "additionalProperties", others)
	s.unevaluated = src.optional(s, "unevaluatedProperties", others)
}

func among(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

func (src *Source) fillArray(s *Schema) {
	if s.arrayKeywords != noArrayKeywords {
		return
	}
	view := src.itemView(s.View)
	s.arrayKeywords = &arrayKeywords{items: src.optional(s, "items", view), unevaluatedItems: src.optional(s, "unevaluatedItems", view)}
	for item := range s.Node.Get("prefixItems").Items() {
		s.prefix = append(s.prefix, src.Read(item, view))
	}
}

// Close builds the formulas of all that was read. It fails on a schema that is
// defined by itself, with no member or item between.
func (r *Reader) Close() error {
	for _, src := range r.sources {
		for _, s := range src.read {
			if loop := findLoop(s); loop != nil {
				at := src.doc.Position(loop.Node.Pointer())
				return badinput.Errorf("%s:%d:%d: the schema at %s is defined by itself; "+
					"a recursive reference must be inside properties or items", at.File, at.Line, at.Column, loop.Node.Pointer())
			}
		}
	}
	for _, s := range r.order {
		r.build(s)
	}
	canonical := r.set.Close()
	for _, s := range r.order {
		s.Formula, s.own = canonical(s.Formula), canonical(s.own)
		for i := range s.constraints {
			s.constraints[i].formula = canonical(s.constraints[i].formula)
		}
	}
	return nil
}

func findLoop(s *Schema) *Schema {
	switch s.state {
	case checking:
		return s
	case checked:
		return nil
	}
	s.state = checking
	for _, sub := range s.inPlace() {
		if loop := findLoop(sub); loop != nil {
			return loop
		}
	}
	s.state = checked
	return nil
}
