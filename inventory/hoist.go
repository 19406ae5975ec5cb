package inventory

import (
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

func hoistable(arms []*contract.Node, discriminator string) []string {
	names := []string{}
	for name := range arms[0].Get("properties").Members() {
		differs := func(arm *contract.Node) bool { return !(typeMatcher{}).property(arms[0], arm, name) }
		if name != discriminator && !slices.ContainsFunc(arms[1:], differs) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// A typeMatcher says whether two schemas are represented by the same type.
// Bounds, patterns, descriptions and a single literal value are no part of a
// type. It holds the pairs met so far, and takes them for alike so that
// recursion ends; any unlike pair ends the whole match.
type typeMatcher map[[2]*contract.Node]bool

func (m typeMatcher) property(a, b *contract.Node, name string) bool {
	return api.Requires(a, name) == api.Requires(b, name) && m.same(a.Get("properties").Get(name), b.Get("properties").Get(name))
}

func (m typeMatcher) same(a, b *contract.Node) bool {
	a, b = a.Resolve(), b.Resolve()
	if a == b || m[[2]*contract.Node{a, b}] {
		return true
	}
	m[[2]*contract.Node{a, b}] = true
	if a.Kind() != b.Kind() || !slices.Equal(types(a), types(b)) || !slices.Equal(members(a), members(b)) {
		return false
	}
	if a.Get("properties").Len() != b.Get("properties").Len() {
		return false
	}
	for name := range a.Get("properties").Members() {
		if !m.property(a, b, name) {
			return false
		}
	}
	for _, keyword := range []string{"anyOf", "oneOf", "prefixItems"} {
		if !slices.EqualFunc(slices.Collect(a.Get(keyword).Items()), slices.Collect(b.Get(keyword).Items()), m.same) {
			return false
		}
	}
	return m.same(a.Get("items"), b.Get("items")) && m.same(valuesOf(a), valuesOf(b))
}

func types(schema *contract.Node) []string {
	if schema.Get("type").Kind() == contract.String {
		return []string{schema.Get("type").Text()}
	}
	return sortedTexts(schema.Get("type"))
}

// members returns an enum's values, unless it is a single literal.
func members(schema *contract.Node) []string {
	if schema.Get("enum").Len() < 2 {
		return nil
	}
	return sortedTexts(schema.Get("enum"))
}

// valuesOf returns the schema of a dictionary's values.
func valuesOf(schema *contract.Node) *contract.Node {
	if values := schema.Get("additionalProperties"); values.Kind() == contract.Object {
		return values
	}
	return nil
}

func sortedTexts(list *contract.Node) []string {
	var texts []string
	for item := range list.Items() {
		texts = append(texts, item.Text())
	}
	slices.Sort(texts)
	return texts
}
