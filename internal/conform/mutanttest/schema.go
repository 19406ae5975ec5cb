package mutanttest

import (
	"cmp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A place is a JSON Pointer in which * stands for any item of a list.
const anyItem = "/*"

// places visits each place that a schema declares, in every arm of its unions, down to so many members deep.
func places(schema *contract.Node, at string, depth int, visit func(place string, schema *contract.Node)) {
	for _, arm := range api.Arms(schema) {
		if depth == 0 {
			return
		}
		for key, property := range arm.Get("properties").Members() {
			visit(at+"/"+jsontree.Escape(key), property)
			places(property, at+"/"+jsontree.Escape(key), depth-1, visit)
		}
		for _, item := range itemSchemas(arm) {
			if len(at) < len(anyItem)*32 { // a list may hold its own kind
				places(item, at+anyItem, depth, visit)
			}
		}
	}
}

func itemSchemas(arm *contract.Node) []*contract.Node {
	all := slices.Collect(arm.Get("prefixItems").Items())
	if items := arm.Get("items"); items != nil {
		all = append(all, items)
	}
	return all
}

// itemSchema returns the schema of a list's item.
func itemSchema(arm *contract.Node, i int) *contract.Node {
	if all := itemSchemas(arm); len(all) > 0 {
		return all[min(i, len(all)-1)]
	}
	return nil
}

// A shaper edits values within what their schemas allow.
type shaper struct{ doc *contract.Document }

func (s shaper) allows(schema *contract.Node, v *jsontree.Value) bool {
	violations, err := s.doc.Validate(schema.Pointer(), v.Append(nil))
	return err == nil && len(violations) == 0
}

// armOf returns the first arm that allows a value, or nil.
func (s shaper) armOf(schema *contract.Node, v *jsontree.Value) *contract.Node {
	for _, arm := range api.Arms(schema) {
		if s.allows(arm, v) {
			return arm
		}
	}
	return nil
}

var blanks = map[jsontree.Kind]string{jsontree.Bool: "false", jsontree.Number: "0"}

// blank returns a value without its optional members, and with "", 0 or 1, false, [] or
// an enum's first for the rest. What its schema does not allow to be so stays.
func (s shaper) blank(schema *contract.Node, v *jsontree.Value) *jsontree.Value {
	arm := s.armOf(schema, v)
	if arm == nil || v.Is(jsontree.Null) {
		return v
	}
	least := &jsontree.Value{Kind: v.Kind, Text: cmp.Or(arm.At("/enum/0").Text(), blanks[v.Kind])}
	for _, m := range v.Members {
		if api.Requires(arm, m.Key) {
			least.Set(m.Key, s.blank(arm.Get("properties").Get(m.Key), m.Value))
		}
	}
	if v.Is(jsontree.Number) && !s.allows(arm, least) {
		least.Text = "1"
	}
	if len(v.Items) > 0 && !s.allows(arm, least) {
		least.Items = []*jsontree.Value{s.blank(itemSchema(arm, 0), v.Items[0])}
	}
	if !s.allows(arm, least) {
		return v
	}
	return least
}

// canBlank reports whether blank changes any value of a schema.
func (s shaper) canBlank(schema *contract.Node) bool {
	return slices.ContainsFunc(api.Arms(schema), func(arm *contract.Node) bool {
		for key, property := range arm.Get("properties").Members() {
			if !api.Requires(arm, key) || s.canBlank(property) {
				return true
			}
		}
		switch {
		case arm.Get("properties") != nil:
			return false
		case arm.Get("enum") != nil:
			return arm.Get("enum").Len() > 1
		}
		return arm.Get("type").Text() != "string" || s.allows(arm, jsontree.NewString(""))
	})
}

// withBody returns a message with its JSON edited, or as it was if that changes nothing or it has none.
func withBody(m message, change func(*jsontree.Value)) message {
	v, err := jsontree.Parse([]byte(m.Body))
	if err != nil {
		return m
	}
	before := string(v.Append(nil))
	change(v)
	if after := string(v.Append(nil)); after != before {
		m.Body = after
	}
	return m
}
