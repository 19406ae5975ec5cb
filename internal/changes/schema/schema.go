// Package schema reads the schemas of OpenAPI documents twice over: as
// formulas, which decide what values they allow, and as a structure that says
// where each constraint was written, so that a difference can be explained.
package schema

import (
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A View says in what kind of message a schema is used.
type View struct {
	// Hide is "readOnly" for what a client writes and "writeOnly" for what it
	// reads. A property so marked counts as not declared.
	Hide string
	// Way is how the value is sent, or nil for JSON. Reader.Way gives it.
	Way *serial.Way
	// Plain reads as a validator does, without discriminators. Their unions may
	// still overlap.
	Plain bool
}

// A Schema is one schema in one view. A bare reference is its target.
type Schema struct {
	// Node is where it was written, or nil if it was left out and allows all.
	Node *contract.Node
	// Name is set for a component.
	Name string
	View View
	// Formula is what it allows. It is valid once the reader is closed.
	Formula formula.Formula

	// own is the part of Formula that is not in all, unions or unevaluated*.
	own         formula.Formula
	all         []*Schema
	unions      []union
	constraints []constraint
	literals    []*jsontree.Value
	// nested holds the subschemas that the structure does not go into.
	nested map[*contract.Node]*Schema

	*objectKeywords
	*arrayKeywords
	content       *Schema
	discriminator *Discriminator

	// derived is set for a schema that nobody wrote: Node only places it.
	derived  bool
	state    buildState
	branches *Branches
}

type objectKeywords struct {
	required, hidden []string
	// mandatory is required, sorted.
	mandatory   []string
	names       []string
	properties  map[string]*Schema
	patterns    []PatternProperty
	additional  *Schema
	unevaluated *Schema
}

type arrayKeywords struct {
	prefix                  []*Schema
	items, unevaluatedItems *Schema
}

// Most schemas share these, and nothing writes to them.
var (
	noObjectKeywords = &objectKeywords{}
	noArrayKeywords  = &arrayKeywords{}
)

func newSchema(n *contract.Node, view View) *Schema {
	return &Schema{Node: n, View: view, objectKeywords: noObjectKeywords, arrayKeywords: noArrayKeywords}
}

type union struct {
	members   []*Schema
	exclusive bool
}

type constraint struct {
	family  *Family
	formula formula.Formula
}

// A PatternProperty is one entry of patternProperties.
type PatternProperty struct {
	Pattern string
	Schema  *Schema
}

// Annotation returns a keyword's value from the schema or from what it extends.
func (s *Schema) Annotation(keyword string) *contract.Node {
	if n := s.Node.Get(keyword); n != nil || len(s.all) == 0 {
		return n
	}
	return s.all[0].Annotation(keyword)
}

// inPlace returns the subschemas that apply to the same value as s.
func (s *Schema) inPlace() []*Schema {
	subs := slices.Clone(s.all)
	for _, u := range s.unions {
		subs = append(subs, u.members...)
	}
	if s.nested == nil {
		return subs
	}
	for _, keyword := range []string{"not", "if", "then", "else"} {
		if sub := s.nested[s.Node.Get(keyword)]; sub != nil {
			subs = append(subs, sub)
		}
	}
	for _, n := range s.Node.Get("dependentSchemas").Members() {
		subs = append(subs, s.nested[n])
	}
	return subs
}

// Value returns a node of a document as a JSON value.
func Value(n *contract.Node) *jsontree.Value {
	v := &jsontree.Value{Kind: jsontree.Kind(n.Kind()), Text: n.Text()}
	for item := range n.Items() {
		v.Items = append(v.Items, Value(item))
	}
	for key, member := range n.Members() {
		v.Members = append(v.Members, jsontree.Member{Key: key, Value: Value(member)})
	}
	return v
}

// JSON spells a node so that equal values are spelled alike. It is empty for nil.
func JSON(n *contract.Node) string {
	if n == nil {
		return ""
	}
	if canonical, err := n.Canonical(); err == nil && n.Kind() != contract.Number {
		return string(canonical)
	}
	if n.Kind() == contract.Number {
		return formula.Literal(Value(n))
	}
	return string(Value(n).Append(nil))
}
