package explore

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxDepth ends a schema that holds itself.
const maxDepth = 8

// A drawing is that of one request's values. Its methods return nil where they may send nothing.
type drawing struct {
	*generator
	target  *target
	session string
}

func (g *generator) text() *jsontree.Value { return jsontree.NewString(pick(g, texts...)) }

// query reports whether it has all that is required.
func (d drawing) query() (query *jsontree.Value, whole bool) {
	query = object()
	for _, parameter := range d.target.Parameters() {
		name, required := parameter.Get("name").Text(), parameter.Get("required").IsTrue()
		if parameter.Get("in").Text() != "query" || !required && !d.chance(d.optional) {
			continue
		}
		if value := d.field(name, parameter.Get("schema"), 0); value.Is(jsontree.String) {
			query.Set(name, value)
		} else if required {
			return query, false
		}
	}
	return query, true
}

func (d drawing) field(name string, schema *contract.Node, depth int) *jsontree.Value {
	switch {
	case d.target.clearance == idsOnly:
		if words := api.Literals(schema); words != nil && !slices.ContainsFunc(words, hasDollar) {
			return jsontree.NewString(pick(d.generator, words...))
		}
		return d.keptID(kindOf(schema))
	case !d.wide && slices.Contains(wideFields, name):
		return nil
	case name == "cursor":
		return d.nameOf(func(k keptName) bool { return kindOfName(k.name) == cursorKind && k.from == d.target })
	case slices.Contains(idFields, name):
		return d.id(name, kindOf(schema))
	case chosenFields[name] != nil:
		return d.chosen(chosenFields[name], schema)
	case name == "metadata":
		return d.free(jsontree.Object, 0)
	case name == "answer" || slices.Contains(textFields, name) || slices.Contains(shapedFields, name):
		return d.shaped(name, schema, depth+1)
	}
	return nil
}

func hasDollar(text string) bool { return strings.Contains(text, "$") }

func (d drawing) nameOf(wanted func(keptName) bool) *jsontree.Value {
	if names := d.kept(wanted); len(names) > 0 {
		return jsontree.NewString("$" + d.recent(names))
	}
	return nil
}

func (d drawing) keptID(kind string) *jsontree.Value {
	anywhere := kind == sessionKind || d.chance(0.1)
	return d.nameOf(func(k keptName) bool { return kindOfName(k.name) == kind && (anywhere || k.session == d.session) })
}

// id gives the field "id" one of two that are the client's own, so that they are sent again, or one that is taken.
func (d drawing) id(name, kind string) *jsontree.Value {
	switch messages := d.find(listMessages); {
	case kind == "":
		return nil
	case name == "id" && d.chance(0.75):
		return jsontree.NewString(kind + "_${unique}" + pick(d.generator, "a", "b"))
	case messages != nil && kind == messages.gives && d.chance(0.5):
		return d.member(messages.Path, d.session)
	}
	return d.keptID(kind)
}

func (d drawing) chosen(choices []string, schema *contract.Node) *jsontree.Value {
	var fitting []*jsontree.Value
	for _, choice := range choices {
		value := literal(choice)
		if slices.ContainsFunc(api.Arms(schema), func(arm *contract.Node) bool { return kinds[typeOf(arm)] == value.Kind }) {
			fitting = append(fitting, value)
		}
	}
	if fitting == nil {
		return nil
	}
	return pick(d.generator, fitting...)
}

var kinds = map[string]jsontree.Kind{"string": jsontree.String, "boolean": jsontree.Bool, "array": jsontree.Array, "object": jsontree.Object}

func typeOf(arm *contract.Node) string {
	if declared := arm.Get("type"); declared.Len() > 0 {
		return declared.At("/0").Text()
	}
	return arm.Get("type").Text()
}

// shaped follows a schema, for the field of that name or a whole body.
func (d drawing) shaped(name string, schema *contract.Node, depth int) *jsontree.Value {
	arms := api.Arms(schema)
	if len(arms) == 0 || depth > maxDepth {
		return nil
	}
	arm, takesText := pick(d.generator, arms...), name == "answer" || slices.Contains(textFields, name)
	if words := api.Literals(arm); words != nil && !slices.ContainsFunc(words, hasDollar) {
		return jsontree.NewString(pick(d.generator, words...))
	}
	switch typeOf(arm) {
	case "object":
		return d.object(name, arm, depth)
	case "array":
		items := list()
		for range pick(d.generator, 0, 1, 1, 1, 2, 3) {
			if item := d.shaped(name, arm.Get("items"), depth+1); item != nil {
				items.Items = append(items.Items, item)
			}
		}
		return items
	case "boolean":
		return literal(pick(d.generator, "true", "false"))
	case "integer":
		return literal(pick(d.generator, "0", "1", "2", "1000"))
	case "number":
		return literal(pick(d.generator, numbers...))
	case "string":
		if takesText {
			return d.text()
		}
	case "":
		if takesText {
			return d.free(0, 0)
		}
	}
	return nil
}

func (d drawing) object(name string, arm *contract.Node, depth int) *jsontree.Value {
	members := object()
	for key, schema := range arm.Get("properties").Members() {
		required := api.Requires(arm, key)
		// Deep down, few optional fields keep a request sensible.
		if !required && !d.chance(d.optional/float64(1+depth)) {
			continue
		}
		value := d.field(key, schema, depth)
		switch {
		case value == nil && required:
			return nil
		case value == nil:
			continue
		// A null parent would leave the session's folder to the server.
		case !required && key != "parentID" && nullable(schema) && d.chance(0.08):
			value = literal("null")
		}
		members.Set(key, value)
	}
	if name != "answer" {
		return members
	}
	for range pick(d.generator, 0, 1, 1, 2) {
		value := jsontree.NewString(simplestText) // an option of the model's question
		if d.chance(0.5) {
			value = d.shaped(name, arm.Get("additionalProperties"), depth+1)
		}
		if value != nil {
			members.Set(pick(d.generator, keys[0], pick(d.generator, keys...)), value)
		}
	}
	return members
}

func nullable(schema *contract.Node) bool {
	schema = schema.Resolve()
	return schema.Get("anyOf").Len()+schema.Get("oneOf").Len() > len(api.Branches(schema))
}

// free returns JSON of a kind, or for zero of any.
func (d drawing) free(kind jsontree.Kind, depth int) *jsontree.Value {
	if kind == 0 {
		kind = pick(d.generator, jsontree.String, jsontree.String, jsontree.Number, jsontree.Bool, jsontree.Null, jsontree.Array, jsontree.Object)
	}
	value, size := &jsontree.Value{Kind: kind}, d.rand.IntN(max(1, 3-depth))
	switch kind {
	case jsontree.String:
		return d.text()
	case jsontree.Number:
		return literal(pick(d.generator, numbers...))
	case jsontree.Bool:
		return literal(pick(d.generator, "true", "false"))
	case jsontree.Null:
		return literal("null")
	}
	for range size {
		if inner := d.free(0, depth+1); kind == jsontree.Array {
			value.Items = append(value.Items, inner)
		} else {
			value.Set(pick(d.generator, keys...), inner)
		}
	}
	return value
}
