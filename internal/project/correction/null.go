package correction

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// allowNull lets the value at a place be null, in each form of a schema that has
// the place. A token of * stands for an array's items.
func (e *editor) allowNull(schema *jsontree.Value, tokens []string, seen map[*jsontree.Value]bool) {
	if !schema.Is(jsontree.Object) || seen[schema] {
		return
	}
	if len(tokens) == 0 {
		isNull := func(branch *jsontree.Value) bool { return textOf(branch.Get("type")) == "null" }
		if !slices.ContainsFunc(itemsOf(schema.Get("anyOf")), isNull) {
			*schema = *jsontree.NewObject().With("anyOf", &jsontree.Value{Kind: jsontree.Array, Items: []*jsontree.Value{schema.Clone(), typed("null")}})
		}
		return
	}
	seen[schema] = true
	for _, form := range slices.Concat([]*jsontree.Value{e.target(schema)}, itemsOf(schema.Get("anyOf")), itemsOf(schema.Get("oneOf"))) {
		e.allowNull(form, tokens, seen)
	}
	inner := schema.Get("properties").Get(tokens[0])
	if tokens[0] == "*" {
		inner = schema.Get("items")
	}
	e.allowNull(inner, tokens[1:], map[*jsontree.Value]bool{})
}
