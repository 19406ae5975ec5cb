package api

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
)

// A Union is a tagged union: objects told apart by one required property.
type Union struct {
	Schema        *contract.Node
	Arms          []*contract.Node
	Discriminator string
}

// Unions returns the tagged unions that operations reach, in the order first met.
func (m *Model) Unions() []Union {
	var unions []Union
	for _, schema := range m.Schemas() {
		if len(Branches(schema)) < 2 {
			continue
		}
		u := Union{Schema: schema, Arms: Arms(schema)}
		if u.Discriminator = Discriminator(u.Arms); u.Discriminator != "" {
			unions = append(unions, u)
		}
	}
	return unions
}

// Branches returns a union's direct branches but null, or nil for any other schema.
func Branches(schema *contract.Node) []*contract.Node {
	all := slices.AppendSeq(slices.Collect(schema.Get("anyOf").Items()), schema.Get("oneOf").Items())
	return slices.DeleteFunc(all, func(b *contract.Node) bool { return b.Resolve().Get("type").Text() == "null" })
}

// Arms returns what a schema may be, with nested unions flattened and
// references resolved, each once.
func Arms(schema *contract.Node) []*contract.Node {
	var found []*contract.Node
	seen := map[*contract.Node]bool{}
	var visit func(*contract.Node)
	visit = func(n *contract.Node) {
		if n = n.Resolve(); n == nil || seen[n] {
			return
		}
		seen[n] = true
		inner := Branches(n)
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

// Literals returns the strings that a schema allows, if it lists them.
func Literals(schema *contract.Node) []string {
	var texts []string
	for _, arm := range Arms(schema) {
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
	// prefixPattern matches an escaped prefix, and then nothing or anything.
	prefixPattern = regexp.MustCompile(`^\^((?:[^\\^$.*+?()[\]{}|]|\\[^0-9A-Za-z])+)(\[\\s\\S\]\*\??\$|\.\*\$?)?$`)
	escaped       = regexp.MustCompile(`\\(.)`)
)

// prefixOf returns the prefix that a string schema demands, or "", and whether
// it is spelled as Effect spells a template literal. An id's prefix is not.
func prefixOf(schema *contract.Node) (prefix string, template bool) {
	schema = schema.Resolve()
	pattern := schema.Get("pattern")
	if all := schema.Get("allOf"); pattern == nil && all.Len() == 1 {
		pattern = all.At("/0/pattern")
	}
	match := prefixPattern.FindStringSubmatch(pattern.Text())
	if match == nil {
		return "", false
	}
	return escaped.ReplaceAllString(match[1], "$1"), match[2] == `[\s\S]*?$`
}

// Requires reports whether an object schema lists a property as required.
func Requires(object *contract.Node, property string) bool {
	for name := range object.Get("required").Items() {
		if name.Text() == property {
			return true
		}
	}
	return false
}

// TagOf returns the literals, or else the prefix, that an arm requires of a property.
func TagOf(arm *contract.Node, property string) (tags []string, prefix string) {
	if !Requires(arm, property) {
		return nil, ""
	}
	schema := arm.Get("properties").Get(property)
	if tags := Literals(schema); tags != nil {
		return tags, ""
	}
	if prefix, template := prefixOf(schema); template {
		return nil, prefix
	}
	return nil, ""
}

// Discriminator returns the property that tags the most arms, or "" if none
// takes two different tags. Among equals it is the one with the most different
// tags, then the first by name.
func Discriminator(arms []*contract.Node) string {
	tagged, spellings := map[string]int{}, map[string]map[string]bool{}
	for _, arm := range arms {
		for property := range arm.Get("properties").Members() {
			tags, prefix := TagOf(arm, property)
			if tags == nil && prefix == "" {
				continue
			}
			if tagged[property]++; spellings[property] == nil {
				spellings[property] = map[string]bool{}
			}
			spellings[property][fmt.Sprintf("%q%q", slices.Sorted(slices.Values(tags)), prefix)] = true
		}
	}
	best := ""
	for property, different := range spellings {
		better := cmp.Or(cmp.Compare(tagged[property], tagged[best]), cmp.Compare(len(different), len(spellings[best])), cmp.Compare(best, property))
		if len(different) > 1 && better > 0 {
			best = property
		}
	}
	return best
}
