package changes

import (
	"encoding/base64"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// maxExcerpt bounds the subschemas that the validator is given for one value. It
// compiles them in quadratic time, and has no memo, so references that fan out
// and meet again would take it exponential time.
const maxExcerpt = 5000

// validate asks the validator whether a schema allows a value. It gives it only
// the part of the schema that can bear on that value, since compiling all that
// a schema reaches costs more than the rest of the comparison.
func validate(n *contract.Node, v *jsontree.Value) (allowed, asked bool) {
	e := excerpt{left: maxExcerpt}
	part := e.of(n, []*jsontree.Value{v})
	if e.left < 0 {
		return false, false
	}
	doc, err := contract.Parse("excerpt", append(part.Append([]byte(`{"openapi":"3.1.0","components":{"schemas":{"S":`)), "}}}"...))
	if err != nil {
		return false, false // nested past the limit
	}
	violations, err := doc.Validate("/components/schemas/S", v.Append(nil))
	return len(violations) == 0, err == nil
}

type excerpt struct{ left int }

// of returns a schema without references that judges some values as n does.
func (e *excerpt) of(n *contract.Node, values []*jsontree.Value) *jsontree.Value {
	if n.Kind() == contract.Bool {
		return schema.Value(n)
	}
	part := &jsontree.Value{Kind: jsontree.Object}
	if e.left--; e.left < 0 || len(values) == 0 {
		return part
	}
	for keyword, sub := range n.Members() {
		direct, nested := openapi.Subschemas(keyword)
		switch {
		case !schema.Judged(keyword), keyword != "const" && !openapi.IsKeyword(keyword):
		case direct:
			part.Set(keyword, e.of(sub, partsUnder(keyword, n, values)))
		case keyword == "properties":
			part.Set(keyword, e.properties(sub, values))
		case nested:
			part.Set(keyword, e.each(sub, partsUnder(keyword, n, values)))
		default:
			part.Set(keyword, schema.Value(sub))
		}
	}
	if n.Ref() == nil {
		return part
	}
	target := e.of(n.Ref(), values)
	if len(part.Members) == 0 {
		return target
	}
	if part.Get("allOf") == nil {
		part.Set("allOf", &jsontree.Value{Kind: jsontree.Array})
	}
	part.Get("allOf").Items = append(part.Get("allOf").Items, target)
	return part
}

func (e *excerpt) properties(all *contract.Node, values []*jsontree.Value) *jsontree.Value {
	members := map[string][]*jsontree.Value{}
	present := &jsontree.Value{Kind: jsontree.Object}
	for _, v := range values {
		for _, m := range v.Members {
			if members[m.Key] = append(members[m.Key], m.Value); len(members[m.Key]) == 1 && all.Get(m.Key) != nil {
				present.Members = append(present.Members, m)
			}
		}
	}
	for i, m := range present.Members {
		present.Members[i].Value = e.of(all.Get(m.Key), members[m.Key])
	}
	return present
}

// each leaves out of a union the branches whose constants refuse every value.
func (e *excerpt) each(subs *contract.Node, values []*jsontree.Value) *jsontree.Value {
	all := &jsontree.Value{Kind: jsontree.Kind(subs.Kind())}
	for key, sub := range subs.Members() {
		all.Members = append(all.Members, jsontree.Member{Key: key, Value: e.of(sub, values)})
	}
	union := subs.Key() == "anyOf" || subs.Key() == "oneOf"
	for sub := range subs.Items() {
		if !union || slices.ContainsFunc(values, func(v *jsontree.Value) bool { return !refusesPlainly(sub, v) }) {
			all.Items = append(all.Items, e.of(sub, values))
		}
	}
	if union && all.Items == nil {
		all.Items = []*jsontree.Value{{Kind: jsontree.Bool, Text: "false"}}
	}
	return all
}

// refusesPlainly reports whether a value, or a member of it, is not the one
// scalar that a schema allows there.
func refusesPlainly(n *contract.Node, v *jsontree.Value) bool {
	differs := func(n *contract.Node, v *jsontree.Value) bool {
		only := n.Resolve().Get("const")
		if listed := n.Resolve().Get("enum"); listed.Len() == 1 {
			only = listed.At("/0")
		}
		return only != nil && only.Len() == 0 && formula.Literal(schema.Value(only)) != formula.Literal(v)
	}
	properties := n.Resolve().Get("properties")
	return differs(n, v) || slices.ContainsFunc(v.Members, func(m jsontree.Member) bool { return differs(properties.Get(m.Key), m.Value) })
}

// partsUnder returns the values to which a keyword's subschemas may apply.
func partsUnder(keyword string, n *contract.Node, values []*jsontree.Value) (parts []*jsontree.Value) {
	for _, v := range values {
		switch keyword {
		case "items", "prefixItems", "contains", "unevaluatedItems":
			parts = append(parts, v.Items...)
		case "propertyNames":
			for _, m := range v.Members {
				parts = append(parts, jsontree.NewString(m.Key))
			}
		case "additionalProperties", "patternProperties", "unevaluatedProperties":
			for _, m := range v.Members {
				if keyword != "additionalProperties" || n.Get("properties").Get(m.Key) == nil {
					parts = append(parts, m.Value)
				}
			}
		case "contentSchema":
			text := []byte(v.Text)
			if n.Get("contentEncoding").Text() == "base64" {
				text, _ = base64.StdEncoding.DecodeString(v.Text)
			}
			if content, err := jsontree.Parse(text); err == nil && v.Kind == jsontree.String {
				parts = append(parts, content)
			}
		default:
			return values
		}
	}
	return parts
}
