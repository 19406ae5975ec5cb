package changes

import (
	"maps"
	"slices"

	"pgregory.net/rapid"
)

// The generators draw from few names and values, so that random schemas meet.

var (
	someNames    = []string{"a", "b", "t", "xa"}
	someStrings  = []string{"", "a", "b", "ab", "xa", "1", "abc"}
	someNumbers  = []float64{0, 1, 2, 3, -1, 1.5, 4, 6}
	somePatterns = []string{"^a", "b$", "^x", "^[ab]*$", `^\d+$`, "^(?!ab).+$"}
	someTypes    = []string{"string", "number", "integer", "boolean", "null", "object", "array"}
)

// upTo scatters rapid's draws, which favour small numbers. They still shrink to 0.
func upTo(t *rapid.T, n int) int { return int(rapid.Uint32().Draw(t, "")*2654435761>>8) % (n + 1) }

func pick[T any](t *rapid.T, from ...T) T { return from[upTo(t, len(from)-1)] }

func chance(t *rapid.T, oneIn int) bool { return upTo(t, oneIn-1) == 1 }

func randomValue(t *rapid.T, depth int) any {
	switch kind := upTo(t, 6); {
	case kind == 0:
		return pick(t, someStrings...)
	case kind == 1 && depth > 0, kind == 2 && depth > 0:
		members := object{}
		for range upTo(t, 3) {
			members[pick(t, someNames...)] = randomValue(t, depth-1)
		}
		return members
	case kind == 3 && depth > 0:
		items := []any{}
		for range upTo(t, 3) {
			items = append(items, randomValue(t, depth-1))
		}
		return items
	case kind == 4:
		return pick[any](t, nil, true, false)
	}
	return pick[any](t, pick(t, someNumbers...), pick(t, someStrings...))
}

// randomSchema may refer to Root wherever that cannot make a loop in place.
func randomSchema(t *rapid.T, depth int, nested bool) any {
	kind := upTo(t, 11)
	if depth == 0 {
		kind %= 5
	}
	switch kind {
	case 0:
		return withSome(t, object{"type": "string"}, object{
			"minLength": upTo(t, 2), "maxLength": upTo(t, 3), "pattern": pick(t, somePatterns...),
		})
	case 1:
		return withSome(t, object{"type": pick(t, "number", "integer")}, object{
			pick(t, "minimum", "exclusiveMinimum"): pick(t, someNumbers...),
			pick(t, "maximum", "exclusiveMaximum"): pick(t, someNumbers...),
			"multipleOf":                           pick(t, 2, 3, 0.5),
		})
	case 2:
		return object{"enum": []any{randomValue(t, upTo(t, 1)), pick(t, someStrings...)}}
	case 3:
		return pick[any](t, object{"type": pick(t, someTypes...)}, object{"type": []any{"null", pick(t, "string", "object")}}, object{}, false)
	case 4:
		if nested {
			return ref("Root")
		}
		return object{"const": pick(t, someStrings...)}
	case 5, 6:
		return randomObject(t, depth)
	case 7:
		return randomArray(t, depth)
	case 8:
		return randomTaggedUnion(t, depth)
	case 9:
		return object{pick(t, "anyOf", "anyOf", "oneOf", "allOf"): []any{randomSchema(t, depth-1, nested), randomSchema(t, depth-1, nested)}}
	case 10:
		return withSome(t, object{pick(t, "anyOf", "oneOf", "allOf"): []any{randomObject(t, depth), randomObject(t, depth)}},
			object{"unevaluatedProperties": pick[any](t, false, object{"type": "string"}), "required": []any{pick(t, someNames...)}})
	}
	sub := func() any { return randomSchema(t, depth-1, nested) }
	return pick(t, func() object { return object{"not": sub()} },
		func() object { return withSome(t, object{"if": sub(), "then": sub()}, object{"else": sub()}) },
		func() object {
			return object{"type": "string", "contentMediaType": "application/json", "contentSchema": randomSchema(t, depth-1, true)}
		})()
}

func withSome(t *rapid.T, s, optional object) object {
	for _, keyword := range slices.Sorted(maps.Keys(optional)) {
		if chance(t, 3) {
			s[keyword] = optional[keyword]
		}
	}
	return s
}

func randomObject(t *rapid.T, depth int) object {
	sub := func() any { return randomSchema(t, depth-1, true) }
	properties, required := object{}, []any{}
	for range upTo(t, 3) {
		name := pick(t, someNames...)
		if properties[name] = sub(); chance(t, 2) {
			required = append(required, name)
		}
	}
	s := object{"type": "object", "properties": properties, "required": required}
	switch upTo(t, 9) {
	case 0, 1, 2, 3:
		s["additionalProperties"] = false
	case 4:
		s["additionalProperties"] = sub()
	case 5:
		s["patternProperties"] = object{pick(t, somePatterns...): sub()}
		withSome(t, s, object{"additionalProperties": false})
	case 6:
		withSome(t, s, object{
			"minProperties": upTo(t, 2), "maxProperties": upTo(t, 2), "propertyNames": object{"pattern": pick(t, somePatterns...)},
			"dependentRequired": object{"a": []any{"b"}}, "dependentSchemas": object{"b": object{"properties": object{"a": sub()}}},
		})
	}
	return s
}

func randomArray(t *rapid.T, depth int) object {
	sub := func() any { return randomSchema(t, depth-1, true) }
	s := object{"type": "array", pick(t, "items", "items", "items", "unevaluatedItems"): sub()}
	if chance(t, 2) {
		withSome(t, s, object{
			"prefixItems": []any{sub()}, "minItems": upTo(t, 2), "maxItems": upTo(t, 3), "uniqueItems": true,
			"contains": sub(), "minContains": upTo(t, 2),
		})
	}
	return s
}

func randomTaggedUnion(t *rapid.T, depth int) object {
	var variants []any
	for _, tags := range pick(t, [][]any{{"a"}, {"b"}}, [][]any{{"a", "b"}, {"1"}}, [][]any{{"a"}, {"b"}, {"1"}}) {
		variant := randomObject(t, depth)
		variant["properties"].(object)["t"] = object{"enum": tags}
		variant["required"] = append(variant["required"].([]any), "t")
		variants = append(variants, variant)
	}
	return object{pick(t, "anyOf", "oneOf"): variants}
}

// mapSubschemas returns a copy of a schema with f applied to its subschemas.
// nested says whether the subschema is for a part of the value.
func mapSubschemas(s object, f func(sub any, nested bool) any) object {
	s = maps.Clone(s)
	for _, keyword := range slices.Sorted(maps.Keys(s)) {
		switch keyword {
		case "not", "if", "then", "else":
			s[keyword] = f(s[keyword], false)
		case "items", "additionalProperties", "contains", "contentSchema", "unevaluatedProperties", "unevaluatedItems":
			s[keyword] = f(s[keyword], true)
		case "anyOf", "oneOf", "allOf", "prefixItems":
			list := slices.Clone(s[keyword].([]any))
			for i := range list {
				list[i] = f(list[i], keyword == "prefixItems")
			}
			s[keyword] = list
		case "properties", "patternProperties":
			members := maps.Clone(s[keyword].(object))
			for _, name := range slices.Sorted(maps.Keys(members)) {
				members[name] = f(members[name], true)
			}
			s[keyword] = members
		}
	}
	return s
}

// mutated returns a schema with a few small edits.
func mutated(t *rapid.T, schema any, nested bool) any {
	s, ok := schema.(object)
	if chance(t, 12) {
		return randomSchema(t, 1, nested)
	}
	if !ok || len(s) == 0 {
		return schema
	}
	s = mapSubschemas(s, func(sub any, inside bool) any { return mutated(t, sub, nested || inside) })
	properties, _ := s["properties"].(object)
	switch {
	case chance(t, 8):
		if keyword := pick(t, slices.Sorted(maps.Keys(s))...); keyword != "contentMediaType" {
			delete(s, keyword)
		}
	case properties != nil && chance(t, 6):
		properties[pick(t, someNames...)] = randomSchema(t, 0, true)
	case properties != nil && chance(t, 6):
		delete(properties, pick(t, someNames...))
	case s["oneOf"] != nil && chance(t, 4):
		s["oneOf"] = append(s["oneOf"].([]any), randomObject(t, 1))
	case s["anyOf"] != nil && chance(t, 4):
		s["anyOf"] = append(s["anyOf"].([]any), randomObject(t, 1))
	}
	return s
}

// likelyValue returns a value that has a fair chance to keep a schema.
func likelyValue(t *rapid.T, schema, root any, depth int) any {
	s, ok := schema.(object)
	if !ok || depth == 0 || chance(t, 15) {
		return randomValue(t, 1)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if members, ok := s[keyword].([]any); ok {
			return likelyValue(t, pick(t, members...), root, depth)
		}
	}
	switch {
	case s["$ref"] != nil:
		return likelyValue(t, root, root, depth-1)
	case s["enum"] != nil:
		return pick(t, s["enum"].([]any)...)
	case s["contentSchema"] != nil:
		return encode(likelyValue(t, s["contentSchema"], root, depth-1))
	case s["type"] == "string":
		return pick(t, someStrings...)
	case s["type"] == "number", s["type"] == "integer":
		return pick(t, someNumbers...)
	case s["type"] == "array":
		items := []any{}
		for range upTo(t, 3) {
			items = append(items, likelyValue(t, s["items"], root, depth-1))
		}
		return items
	case s["properties"] != nil:
		required, _ := s["required"].([]any)
		members := object{}
		for _, name := range someNames {
			if sub := s["properties"].(object)[name]; slices.Contains(required, any(name)) || sub != nil && chance(t, 2) || chance(t, 10) {
				members[name] = likelyValue(t, sub, root, depth-1)
			}
		}
		return members
	}
	return randomValue(t, 2)
}
