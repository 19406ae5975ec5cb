// Package respell rewrites a document into a spelling that client generators can
// use, and that allows exactly the same messages. docs/export.md lists the rules.
//
// A copy is a component whose name ends in a counter or a hash, as Name_2 does.
// A tag is the string that a branch of a union requires of one property.
package respell

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// An Edit is one respelling.
type Edit struct {
	// Pointer is its place in the document that was given.
	Pointer string `json:"pointer"`
	Rule    string `json:"rule"`
	Reason  string `json:"reason"`
}

// The order matters: merged copies leave repeated branches, and a new component
// must not take the name of one that is yet to be renamed.
var rules = []rule{
	{"merge-copy", mergeCopies},
	{"stable-name", nameCopies},
	{"distinct-name", distinguishComponents},
	{"distinct-parameter", distinguishParameters},
	{"plain-array", dropIdlePrefixes},
	{"double", markDoubles},
	{"open-object", markOpenObjects},
	{"plain-union", simplifyUnions},
	{"discriminator", discriminateUnions},
}

type rule struct {
	name  string
	apply func(*document)
}

// Document returns a respelt copy of a valid OpenAPI 3.1 document, with its schema
// components in order of name, and the edits that were made.
func Document(root *jsontree.Value) (*jsontree.Value, []Edit) { return apply(root, rules) }

func apply(root *jsontree.Value, rules []rule) (*jsontree.Value, []Edit) {
	d := &document{root: root.Clone(), places: map[*jsontree.Value]string{}, fixed: map[*jsontree.Value]bool{}}
	if at := d.survey(); at != "" {
		return d.root, []Edit{{at, "none", "Nothing is respelt, since this schema is named or refers by more than a JSON Pointer into the document."}}
	}
	for _, r := range rules {
		d.rule = r.name
		r.apply(d)
	}
	slices.SortFunc(d.components.Members, byKey)
	return d.root, d.edits
}

// A document is the copy under way.
type document struct {
	root       *jsontree.Value
	components *jsontree.Value
	bodies     map[string]*jsontree.Value
	// places has the pointer that each schema had at the start.
	places map[*jsontree.Value]string
	// fixed holds what must keep its name and its parts, since something depends on them.
	fixed map[*jsontree.Value]bool

	rule  string
	edits []Edit
}

func (d *document) note(schema *jsontree.Value, format string, args ...any) {
	d.edits = append(d.edits, Edit{d.places[schema], d.rule, fmt.Sprintf(format, args...)})
}

func (d *document) eachSchema(visit func(schema *jsontree.Value)) {
	openapi.EachSchema(d.root, func(trail []jsontree.Member) { visit(trail[len(trail)-1].Value) })
}

func pointerOf(trail []jsontree.Member) string {
	var pointer strings.Builder
	for _, step := range trail {
		pointer.WriteString("/" + jsontree.Escape(step.Key))
	}
	return pointer.String()
}

func byKey(a, b jsontree.Member) int { return strings.Compare(a.Key, b.Key) }

func object(members ...jsontree.Member) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.Object, Members: members}
}

func array(items []*jsontree.Value) *jsontree.Value {
	return &jsontree.Value{Kind: jsontree.Array, Items: items}
}

func member(key string, value *jsontree.Value) jsontree.Member {
	return jsontree.Member{Key: key, Value: value}
}

// text returns the content of a string, and "" for anything else.
func text(v *jsontree.Value) string {
	if !v.Is(jsontree.String) {
		return ""
	}
	return v.Text
}

func items(v *jsontree.Value) []*jsontree.Value {
	if v == nil {
		return nil
	}
	return v.Items
}

func members(v *jsontree.Value) []jsontree.Member {
	if v == nil {
		return nil
	}
	return v.Members
}

// hasOnly reports whether a schema has no keywords but those, a title and a description.
func hasOnly(schema *jsontree.Value, keywords ...string) bool {
	return schema.Is(jsontree.Object) && !slices.ContainsFunc(schema.Members, func(m jsontree.Member) bool {
		return m.Key != "title" && m.Key != "description" && !slices.Contains(keywords, m.Key)
	})
}

// spelling returns the same text for values that differ only in the order of members.
func spelling(v *jsontree.Value) string {
	v = v.Clone()
	v.Walk(func(v *jsontree.Value) { slices.SortFunc(v.Members, byKey) })
	return string(v.Append(nil))
}
