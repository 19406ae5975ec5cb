package inventory

import (
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
)

// branches returns a union's direct branches but null, or nil for any other schema.
func branches(schema *contract.Node) []*contract.Node {
	all := slices.AppendSeq(slices.Collect(schema.Get("anyOf").Items()), schema.Get("oneOf").Items())
	return slices.DeleteFunc(all, func(b *contract.Node) bool { return b.Resolve().Get("type").Text() == "null" })
}

// arms returns what a schema may be, with nested unions flattened and
// references resolved, each once.
func arms(schema *contract.Node) []*contract.Node {
	var found []*contract.Node
	seen := map[*contract.Node]bool{}
	var visit func(*contract.Node)
	visit = func(n *contract.Node) {
		if n = n.Resolve(); n == nil || seen[n] {
			return
		}
		seen[n] = true
		inner := branches(n)
		if len(inner) == 0 {
			found = append(found, n)
		}
		for _, branch := range inner {
			visit(branch)
		}
	}
	visit(schema)
	return found
}

// literals returns the strings that a schema allows, if it lists them.
func literals(schema *contract.Node) []string {
	var texts []string
	for _, arm := range arms(schema) {
		values := slices.Collect(arm.Get("enum").Items())
		if constant := arm.Get("const"); constant != nil {
			values = []*contract.Node{constant}
		}
		if len(values) == 0 {
			return nil
		}
		for _, value := range values {
			if value.Kind() != contract.String {
				return nil
			}
			texts = append(texts, value.Text())
		}
	}
	return texts
}

var (
	// prefixPattern matches how Effect spells a template literal: an escaped
	// prefix, then anything.
	prefixPattern = regexp.MustCompile(`^\^((?:[^\\^$.*+?()[\]{}|]|\\[^0-9A-Za-z])+)\[\\s\\S\]\*\?\$$`)
	escaped       = regexp.MustCompile(`\\(.)`)
)

// prefixOf returns the prefix that a string schema demands, or "".
func prefixOf(schema *contract.Node) string {
	schema = schema.Resolve()
	pattern := schema.Get("pattern")
	if all := schema.Get("allOf"); pattern == nil && all.Len() == 1 {
		pattern = all.At("/0/pattern")
	}
	match := prefixPattern.FindStringSubmatch(pattern.Text())
	if match == nil {
		return ""
	}
	return escaped.ReplaceAllString(match[1], "$1")
}

func requires(object *contract.Node, property string) bool {
	for name := range object.Get("required").Items() {
		if name.Text() == property {
			return true
		}
	}
	return false
}

// nameOf returns a component's name, or the JSON Pointer of any other schema.
func nameOf(doc *contract.Document, schema *contract.Node) string {
	if isComponent(doc, schema) {
		return schema.Key()
	}
	return schema.Pointer()
}

func isComponent(doc *contract.Document, schema *contract.Node) bool {
	return schema != nil && doc.At("/components/schemas").Get(schema.Key()) == schema
}
