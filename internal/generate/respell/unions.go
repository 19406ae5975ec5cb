package respell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

func simplifyUnions(d *document) {
	var unions []*jsontree.Value
	d.eachSchema(func(schema *jsontree.Value) {
		if schema.Get("anyOf") != nil && !d.fixed[schema] {
			unions = append(unions, schema)
		}
	})
	for _, union := range slices.Backward(unions) {
		list := union.Get("anyOf")
		for _, step := range []struct {
			apply  func([]*jsontree.Value) []*jsontree.Value
			reason string
		}{
			{flatten, "A union within this one is written into it."},
			{dropRepeats, "A branch is listed twice."},
			{d.joinStrings, "Its strings are one branch, since ogen tells branches apart by their JSON type."},
		} {
			if branches := step.apply(list.Items); !slices.Equal(branches, list.Items) {
				list.Items = branches
				d.note(union, "%s", step.reason)
			}
		}
		if len(list.Items) == 1 && hasOnly(union, "anyOf") && list.Items[0].Is(jsontree.Object) {
			d.note(union, "A union of one branch is that branch.")
			become(union, list.Items[0])
		}
	}
}

// become replaces a union by a schema, and keeps the union's title and description.
func become(union, schema *jsontree.Value) {
	union.Delete("anyOf")
	said := union.Members
	union.Members = slices.Clone(schema.Members)
	for _, m := range said {
		union.Set(m.Key, m.Value)
	}
}

func isNull(schema *jsontree.Value) bool { return text(schema.Get("type")) == "null" }

// flatten leaves a union that is paired with null, which generators read as one nullable type.
func flatten(branches []*jsontree.Value) (flat []*jsontree.Value) {
	paired := len(branches) == 2 && slices.ContainsFunc(branches, isNull)
	for _, branch := range branches {
		inner := items(branch.Get("anyOf"))
		if inner == nil || len(branch.Members) > 1 || paired && !slices.ContainsFunc(inner, isNull) {
			inner = []*jsontree.Value{branch}
		}
		flat = append(flat, inner...)
	}
	return flat
}

func dropRepeats(values []*jsontree.Value) []*jsontree.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(values), func(v *jsontree.Value) bool {
		key := spelling(v)
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// literals returns the strings that a schema lists, or nil if it may allow anything else.
func literals(schema *jsontree.Value) []*jsontree.Value {
	values := items(schema.Get("enum"))
	if constant := schema.Get("const"); constant != nil {
		values = []*jsontree.Value{constant}
	}
	if !hasOnly(schema, "type", "enum") && !hasOnly(schema, "type", "const") ||
		schema.Get("type") != nil && text(schema.Get("type")) != "string" ||
		slices.ContainsFunc(values, func(v *jsontree.Value) bool { return !v.Is(jsontree.String) }) {
		return nil
	}
	return values
}

// maxAlternatives is the most strings that go into a pattern. More are worth a type of their own.
const maxAlternatives = 8

// joinStrings makes one branch of those that list strings and at most one that does not.
// Two patterns are not joined, since that would renumber the groups of the second.
func (d *document) joinStrings(branches []*jsontree.Value) []*jsontree.Value {
	var (
		kept, listed, open []*jsontree.Value
		description        *jsontree.Value
		joined             = object(member("type", jsontree.NewString("string")))
	)
	for _, branch := range branches {
		first := listed == nil && open == nil
		switch schema := d.resolve(branch); {
		case len(literals(schema)) > 0:
			listed = append(listed, literals(schema)...)
		case text(schema.Get("type")) == "string" && hasOnly(schema, "type", "pattern"):
			open = append(open, schema)
		default:
			kept = append(kept, branch)
			continue
		}
		description = cmp.Or(description, branch.Get("description"))
		if first {
			kept = append(kept, joined)
		}
	}
	if len(kept) == len(branches) || len(open) > 1 || len(open) == 1 && open[0].Get("pattern") != nil && len(listed) > maxAlternatives {
		return branches
	}
	values := array(dropRepeats(listed)).Clone()
	if len(open) == 0 {
		joined.Set("enum", values)
	} else {
		if pattern := open[0].Get("pattern"); pattern != nil {
			var choices strings.Builder
			for _, v := range values.Items {
				choices.WriteString("^" + regexp.QuoteMeta(v.Text) + "$|")
			}
			joined.Set("pattern", jsontree.NewString(choices.String()+pattern.Text))
		}
		joined.Set("examples", values)
	}
	if description != nil {
		joined.Set("description", description)
	}
	return kept
}
