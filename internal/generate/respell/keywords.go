package respell

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

func dropIdlePrefixes(d *document) {
	d.eachSchema(func(schema *jsontree.Value) {
		prefix, rest := items(schema.Get("prefixItems")), schema.Get("items")
		if prefix == nil || rest == nil || d.fixed[schema] {
			return
		}
		same := spelling(rest)
		if !slices.ContainsFunc(prefix, func(item *jsontree.Value) bool { return spelling(item) != same }) {
			schema.Delete("prefixItems")
			d.note(schema, "prefixItems only repeats items, and hey-api would make a tuple of it.")
		}
	})
}

func markDoubles(d *document) {
	d.eachSchema(func(schema *jsontree.Value) {
		if text(schema.Get("type")) == "number" && schema.Get("format") == nil {
			schema.Set("format", jsontree.NewString("double"))
			d.note(schema, "Without a format oapi-codegen takes float32, which rounds a time in milliseconds by up to a minute.")
		}
	})
}

func markOpenObjects(d *document) {
	var open []*jsontree.Value
	// Members that additionalProperties allows count as evaluated.
	counted := false
	d.eachSchema(func(schema *jsontree.Value) {
		counted = counted || schema.Get("unevaluatedProperties") != nil
		if text(schema.Get("type")) == "object" && hasOnly(schema, "type") {
			open = append(open, schema)
		}
	})
	if counted {
		return
	}
	for _, schema := range open {
		schema.Set("additionalProperties", object())
		d.note(schema, "It allows any members, and ogen would drop them all unless it says so.")
	}
}
