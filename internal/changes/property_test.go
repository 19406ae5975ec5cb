package changes

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// TestMain fixes the seed, so that a run can be repeated. -rapid.seed=0 and
// -rapid.checks=N explore further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "500", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func randomPair(t *rapid.T) (old, new any) {
	old = randomSchema(t, 1+upTo(t, 2), false)
	if chance(t, 5) {
		return old, randomSchema(t, 2, false)
	}
	return old, mutated(t, old, false)
}

func TestASeparatingValueMeansAFinding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old, new := randomPair(t)
		schemas := two[any]{old, new}
		for _, dir := range []direction{request, response} {
			docs := each(schemas, func(s any) *contract.Document { return parse(t, using(dir, encode(object{"Root": s}))) })
			if len(compare(t, docs[was], docs[now]).Failing(LevelStrict)) > 0 {
				continue
			}
			writer := dir.writer()
			for range 25 {
				value := encode(likelyValue(t, schemas[writer], schemas[writer], 4))
				if allows(t, docs[writer], rootPointer, value) && !allows(t, docs[writer.other()], rootPointer, value) {
					t.Fatalf("no %s finding, but only %s allows %s\nold %s\nnew %s", dir, writer, value, encode(old), encode(new))
				}
			}
		}
	})
}

// A witness shows that two inner schemas differ. This shows that the whole
// message does, and that the walk misses nothing that the search can find.
func TestAFindingMeansASeparatingMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old, new := randomPair(t)
		for _, dir := range []direction{request, response} {
			docs := each(two[any]{old, new}, func(s any) *contract.Document { return parse(t, using(dir, encode(object{"Root": s}))) })
			failing := compare(t, docs[was], docs[now]).Failing(LevelStrict)
			set, roots := readRoots(t, docs)
			writer := dir.writer()
			value, answer := set.Find(roots[writer], roots[writer.other()].Not())
			decided := slices.ContainsFunc(failing, func(f Finding) bool { return f.AllowedBy != "" })
			if answer == formula.No && decided || answer == formula.Yes && len(failing) == 0 {
				t.Fatalf("the search says %d for a %s, the report %s\nold %s\nnew %s", answer, dir, encode(failing), encode(old), encode(new))
			}
			if answer != formula.Yes {
				continue
			}
			if text := string(value.Append(nil)); !allows(t, docs[writer], rootPointer, text) || allows(t, docs[writer.other()], rootPointer, text) {
				t.Fatalf("the validator does not have only %s allow %s\nold %s\nnew %s", writer, text, encode(old), encode(new))
			}
		}
	})
}

func readRoots(t tester, docs two[*contract.Document]) (*formula.Set, two[formula.Formula]) {
	set := formula.NewSet()
	reader := schema.NewReader(set)
	roots := each(docs, func(doc *contract.Document) *schema.Schema {
		return reader.Source(doc).Read(doc.At(rootPointer), schema.View{})
	})
	if err := reader.Close(); err != nil {
		t.Fatalf("%v", err)
	}
	return set, each(roots, func(s *schema.Schema) formula.Formula { return s.Formula })
}

func TestRespellingIsNoWireChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := randomSchema(t, 1+upTo(t, 2), false)
		r := respeller{t, object{}, old}
		r.components["Root"] = r.respell(old)
		for _, dir := range []direction{request, response} {
			before, after := encode(object{"Root": old}), encode(r.components)
			if failing := compare(t, parse(t, using(dir, before)), parse(t, using(dir, after))).Failing(LevelStrict); len(failing) > 0 {
				t.Fatalf("%s\nold %s\nnew %s", encode(failing), before, after)
			}
		}
	})
}

// A respeller rewrites a schema at random without changing what it allows.
type respeller struct {
	t          *rapid.T
	components object
	root       any
}

func (r respeller) respell(schema any) any {
	s, ok := schema.(object)
	if !ok {
		return pick(r.t, schema, any(object{"not": object{}}))
	}
	if s["$ref"] != nil && chance(r.t, 4) {
		return r.root // unrolls the recursion once
	}
	s = mapSubschemas(s, func(sub any, _ bool) any { return r.respell(sub) })
	if chance(r.t, 2) {
		return s
	}
	return pick(r.t, r.extract, r.wrap, r.reorder, r.literals, r.types, r.conjoin, r.splitTag, r.distribute, r.bounds)(s)
}

func (r respeller) extract(s object) object {
	name := fmt.Sprint("Part", len(r.components))
	r.components[name] = s
	return ref(name)
}

func (r respeller) wrap(s object) object {
	return pick(r.t, object{"allOf": []any{s}}, object{"anyOf": []any{s, s}}, object{"oneOf": []any{s, false}})
}

func (r respeller) reorder(s object) object {
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "required"} {
		if list, ok := s[keyword].([]any); ok {
			s[keyword] = slices.Clone(list)
			slices.Reverse(s[keyword].([]any))
		}
	}
	if members, ok := s["anyOf"].([]any); ok && len(members) > 1 {
		s["anyOf"] = []any{members[0], object{"anyOf": members[1:]}}
	}
	return s
}

func (r respeller) literals(s object) object {
	values, ok := s["enum"].([]any)
	if !ok {
		return s
	}
	var constants []any
	for _, v := range values {
		constants = append(constants, object{"const": v})
	}
	return object{"anyOf": constants}
}

func (r respeller) types(s object) object {
	if both, ok := s["type"].([]any); ok {
		return object{"oneOf": []any{object{"type": both[0]}, object{"type": both[1]}}}
	}
	if s["type"] == "boolean" {
		return object{"enum": []any{true, false}}
	}
	if s["type"] == "integer" && s["multipleOf"] == nil {
		s["type"], s["multipleOf"] = "number", 1
	}
	return s
}

// conjoin moves a keyword that depends on no other into an allOf.
func (r respeller) conjoin(s object) object {
	keyword := pick(r.t, "required", "pattern", "minimum", "maxItems", "type")
	if s[keyword] == nil {
		return s
	}
	moved := object{keyword: s[keyword]}
	delete(s, keyword)
	return object{"allOf": []any{s, moved}}
}

// splitTag makes a variant of each value of a required enum.
func (r respeller) splitTag(s object) object {
	return r.splitProperty(s, "t", "enum", func(value any) any { return object{"enum": []any{value}} })
}

// distribute turns an object with a union in it into a union of objects.
func (r respeller) distribute(s object) object {
	return r.splitProperty(s, pick(r.t, someNames...), "anyOf", func(member any) any { return member })
}

func (r respeller) splitProperty(s object, name, keyword string, part func(any) any) object {
	properties, _ := s["properties"].(object)
	property, _ := properties[name].(object)
	if len(property) != 1 || property[keyword] == nil {
		return s
	}
	var variants []any
	for _, choice := range property[keyword].([]any) {
		variant, members := maps.Clone(s), maps.Clone(properties)
		variant["properties"], members[name] = members, part(choice)
		variants = append(variants, variant)
	}
	return object{"anyOf": variants}
}

func (r respeller) bounds(s object) object {
	if limit, ok := s["minimum"].(float64); ok && s["type"] == "integer" && limit == float64(int(limit)) {
		delete(s, "minimum")
		s["exclusiveMinimum"] = limit - 1
	}
	if same, ok := map[any]string{"^a": `^a[\s\S]*$`, "^[ab]*$": "^(a|b)*$", `^\d+$`: "^[0-9][0-9]*$"}[s["pattern"]]; ok {
		s["pattern"] = same
	}
	return s
}
