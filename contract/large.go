package contract

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// The library keeps every failure of every union branch: 18 KB for one wrong
// item in a list of messages. So a large value is given to it in pieces.
const (
	maxPiece      = 10_000 // values
	maxViolations = 100_000
)

var anything = &jsonschema.Schema{Bool: new(true)}

// pieces gathers the violations of one value.
type pieces struct {
	found []Violation
	full  bool
}

// check adds the violations of the part of the value at a pointer.
func (p *pieces) check(schema *jsonschema.Schema, value any, at string) {
	switch {
	case p.full:
	case len(p.found) > maxViolations:
		p.full = true
		p.tooLarge("", fmt.Sprintf("has more than %d violations", maxViolations))
	case within(value, maxPiece) >= 0:
		p.whole(schema, value, at)
	default:
		p.split(schema, value, at)
	}
}

func (p *pieces) whole(schema *jsonschema.Schema, value any, at string) {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](schema.Validate(value)); ok {
		for _, f := range faults(failure, nil) {
			f.Pointer = at + f.Pointer
			p.found = append(p.found, f.Violation)
		}
	}
}

// split checks each item or member by itself, and then what the schema says of them together.
func (p *pieces) split(schema *jsonschema.Schema, value any, at string) {
	rest := *schema
	if rest.Ref != nil && rest.UnevaluatedItems == nil && rest.UnevaluatedProperties == nil {
		p.check(rest.Ref, value, at)
		rest.Ref = nil
	}
	switch value := value.(type) {
	case []any:
		if rest.Items2020 != nil {
			for i := len(rest.PrefixItems); i < len(value); i++ {
				p.check(rest.Items2020, value[i], at+"/"+strconv.Itoa(i))
			}
			rest.Items2020 = anything
		}
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			for _, member := range schemasOfMember(schema, name) {
				p.check(member, value[name], at+"/"+jsontree.Escape(name))
			}
		}
		rest.Properties, rest.PatternProperties = emptied(rest.Properties), emptied(rest.PatternProperties)
		if _, ok := rest.AdditionalProperties.(*jsonschema.Schema); ok {
			rest.AdditionalProperties = anything
		}
	}
	switch {
	case !looksInside(&rest):
		p.whole(&rest, value, at)
	// Under "not" the library keeps no reasons.
	case (&jsonschema.Schema{Not: &rest, DraftVersion: rest.DraftVersion}).Validate(value) == nil:
		p.tooLarge(at, fmt.Sprintf("breaks its schema, and has more than %d values", maxPiece))
	}
}

func (p *pieces) tooLarge(at, why string) {
	p.found = append(p.found, Violation{Pointer: at, Keyword: "size", Message: why + ", so not all is listed"})
}

func schemasOfMember(schema *jsonschema.Schema, name string) (all []*jsonschema.Schema) {
	if own := schema.Properties[name]; own != nil {
		all = append(all, own)
	}
	for pattern, matching := range schema.PatternProperties {
		if pattern.MatchString(name) {
			all = append(all, matching)
		}
	}
	if additional, ok := schema.AdditionalProperties.(*jsonschema.Schema); ok && all == nil {
		all = append(all, additional)
	}
	return all
}

func emptied[K comparable](schemas map[K]*jsonschema.Schema) map[K]*jsonschema.Schema {
	empty := map[K]*jsonschema.Schema{}
	for key := range schemas {
		empty[key] = anything
	}
	return empty
}

// looksInside reports whether a schema applies others in a way that split cannot take apart.
func looksInside(s *jsonschema.Schema) bool {
	return len(s.AllOf)+len(s.AnyOf)+len(s.OneOf)+len(s.PrefixItems)+len(s.DependentSchemas) > 0 || s.DynamicRef != nil ||
		slices.ContainsFunc([]*jsonschema.Schema{s.Ref, s.If, s.Contains, s.UnevaluatedItems, s.UnevaluatedProperties},
			func(inner *jsonschema.Schema) bool { return inner != nil })
}

// within counts a value's values off a budget, and stops once that is below zero.
func within(value any, budget int) int {
	budget--
	switch value := value.(type) {
	case []any:
		for i := 0; i < len(value) && budget >= 0; i++ {
			budget = within(value[i], budget)
		}
	case map[string]any:
		for _, member := range value {
			if budget = within(member, budget); budget < 0 {
				break
			}
		}
	}
	return budget
}
