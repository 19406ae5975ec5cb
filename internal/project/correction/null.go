package correction

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

const schemaPrefix = "#/components/schemas/"

// A nullAllower lets the value at one place of an answer or an event be null.
type nullAllower struct {
	*editor
	// want is the type that the schema has there. Other forms of a union may have the place too, with other types.
	want string
	// owner, if set, starts the names of copies of the components on the way, since requests share them.
	owner string
}

// allow reports whether it changed a schema. A token of * stands for an array's items.
func (n nullAllower) allow(schema *jsontree.Value, tokens []string, seen map[*jsontree.Value]bool) (changed bool) {
	if !schema.Is(jsontree.Object) {
		return false
	}
	if len(tokens) == 0 {
		return n.addNull(schema)
	}
	if to := n.target(schema); to != schema && !seen[to] {
		seen[to] = true
		name := strings.TrimPrefix(textOf(schema.Get("$ref")), schemaPrefix)
		if n.owner == "" || strings.HasPrefix(name, n.owner+".") {
			changed = n.allow(to, tokens, seen)
		} else if to = to.Clone(); n.allow(to, tokens, seen) {
			name, changed = n.owner+"."+name, true
			n.root.Object("components").Object("schemas").Set(name, to)
			schema.Set("$ref", jsontree.NewString(schemaPrefix+name))
		}
	}
	for _, form := range slices.Concat(itemsOf(schema.Get("anyOf")), itemsOf(schema.Get("oneOf"))) {
		changed = n.allow(form, tokens, seen) || changed
	}
	within := []*jsontree.Value{schema.Get("properties").Get(tokens[0])}
	if tokens[0] == "*" {
		within = append([]*jsontree.Value{schema.Get("items")}, itemsOf(schema.Get("prefixItems"))...)
	}
	for _, inner := range within {
		changed = n.allow(inner, tokens[1:], map[*jsontree.Value]bool{}) || changed
	}
	return changed
}

func (n nullAllower) addNull(schema *jsontree.Value) bool {
	var types []string
	for _, form := range append([]*jsontree.Value{schema}, itemsOf(n.target(schema).Get("anyOf"))...) {
		types = append(types, textOf(n.target(form).Get("type")))
	}
	switch union := schema.Get("anyOf"); {
	case slices.Contains(types, "null"), n.want != "" && !slices.Contains(types, n.want):
		return false
	case union != nil && len(schema.Members) == 1:
		union.Items = append(union.Items, typed("null"))
	default:
		*schema = *jsontree.NewObject().With("anyOf", &jsontree.Value{Kind: jsontree.Array, Items: []*jsontree.Value{schema.Clone(), typed("null")}})
	}
	return true
}

// allowNullInEvent is for an event whose schema is a component.
func (e *editor) allowNullInEvent(eventType, pointer, want string) {
	tokens, _ := jsontree.Tokens(pointer)
	for _, op := range e.present(e.model.Operations()) {
		if variant := op.Events().Variant("", eventType); variant.Declared && strings.HasPrefix("#"+variant.Schema.Pointer(), schemaPrefix) {
			e.member("components")
			nullAllower{e, want, variant.Schema.Key()}.allow(e.root.At(variant.Schema.Pointer()), tokens, map[*jsontree.Value]bool{})
		}
	}
}
