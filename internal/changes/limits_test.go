package changes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
)

// Each of these shapes takes a naive differ exponential or quadratic time. The
// last component is a string in one document and a number in the other.
var awkwardShapes = []struct {
	name  string
	links int
	link  func(next object, i int) object
}{
	{"both members required", 60, func(next object, _ int) object { return closed(object{"a": next, "b": next}) }},
	{"nested anyOf", 60, func(next object, _ int) object { return object{"anyOf": []any{next, object{"allOf": []any{next}}}} }},
	{"nested allOf", 60, func(next object, i int) object { return object{"allOf": []any{next, next, object{"minLength": i}}} }},
	{"a product of unions", 30, func(next object, i int) object {
		either := []any{object{"required": []any{fmt.Sprint("a", i)}}, object{"required": []any{fmt.Sprint("b", i)}}}
		return object{"allOf": []any{next, object{"anyOf": either}}}
	}},
	{"overlapping unions", 40, func(next object, _ int) object {
		return object{"anyOf": []any{
			object{"type": "object", "properties": object{"a": next}, "required": []any{"a"}},
			object{"type": "object", "properties": object{"b": next}, "required": []any{"b"}},
		}}
	}},
	{"a long ring", 3000, func(next object, _ int) object {
		return object{"type": "object", "properties": object{"next": next, "first": ref("Root")}}
	}},
	{"a union of many variants", 1, func(next object, _ int) object {
		return object{"oneOf": variants(1000, func(int) object { return next })}
	}},
}

func TestAwkwardShapesEndWithAFinding(t *testing.T) {
	for _, shape := range awkwardShapes {
		t.Run(shape.name, func(t *testing.T) {
			docs := each(two[string]{"string", "number"}, func(last string) string {
				components := object{"Root": ref("S0"), fmt.Sprint("S", shape.links): typed(last)}
				for i := range shape.links {
					components[fmt.Sprint("S", i)] = shape.link(ref(fmt.Sprint("S", i+1)), i)
				}
				return using(response, encode(components))
			})
			report, err := Compare(parse(t, docs[was]), parse(t, docs[now]))
			if got := summarise(report); err != nil || len(report.Failing(LevelBreaking)) != 1 {
				t.Errorf("got %q, %v", got, err)
			}
		})
	}
}

// wideShapes are one schema of n parts, of which the last few may be changed.
var wideShapes = map[string]func(n int, part func(i int) object) object{
	"required properties": func(n int, part func(int) object) object {
		properties := object{}
		for i := range n {
			properties[fmt.Sprint("p", i)] = part(i)
		}
		return closed(properties)
	},
	"a tagged anyOf": func(n int, part func(int) object) object { return object{"anyOf": variants(n, part)} },
	"a tagged oneOf": func(n int, part func(int) object) object { return object{"oneOf": variants(n, part)} },
	"a oneOf of constants": func(n int, _ func(int) object) object {
		var constants []any
		for i := range n {
			constants = append(constants, object{"const": i})
		}
		return object{"oneOf": constants}
	},
}

func variants(n int, part func(int) object) (all []any) {
	for i := range n {
		all = append(all, closed(object{"type": tagged(fmt.Sprint(i)), "value": part(i)}))
	}
	return all
}

func widePair(t tester, shape string, old, new int, retyped string) two[*contract.Document] {
	return two[*contract.Document]{
		parse(t, using(response, encode(object{"Root": wideShapes[shape](old, func(int) object { return typed("string") })}))),
		parse(t, using(response, encode(object{"Root": wideShapes[shape](new, func(int) object { return typed(retyped) })}))),
	}
}

// A step that is quadratic in the width would spend the budget, and leave it undecided.
func TestOneAdditionToAWideSchemaIsDecided(t *testing.T) {
	for shape := range wideShapes {
		docs := widePair(t, shape, 5000, 5001, "string")
		report, err := Compare(docs[was], docs[now])
		if err != nil || len(report.Findings) != 1 || report.Findings[0].Wire != Strict || report.Findings[0].NoWitness == notDecided {
			t.Errorf("%s: got %q, %v", shape, summarise(report), err)
		}
	}
}

func TestAUnionThatChangedThroughoutIsOneFinding(t *testing.T) {
	docs := widePair(t, "a tagged anyOf", 1500, 1500, "number")
	if got := summarise(compare(t, docs[was], docs[now])); !slices.Equal(got, []string{"constraint-changed breaking"}) {
		t.Errorf("got %q", got)
	}
}

// BenchmarkWide shows how time grows with the width of one changed schema.
func BenchmarkWide(b *testing.B) {
	for _, shape := range slices.Sorted(maps.Keys(wideShapes)) {
		for _, n := range []int{2000, 20_000} {
			run := func(edit string, wider int, retyped string) {
				b.Run(fmt.Sprint(shape, "/", edit, "/", n), func(b *testing.B) {
					docs := widePair(b, shape, n, wider, retyped)
					for b.Loop() {
						if _, err := Compare(docs[was], docs[now]); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
			run("one more", n+1, "string")
			run("twice as many", 2*n, "string")
			run("all retyped", n, "number")
		}
	}
}

func TestASchemaDefinedByItselfIsBadInput(t *testing.T) {
	doc := parse(t, using(response, encode(object{"Root": object{"anyOf": []any{typed("string"), object{"not": ref("Root")}}}})))
	if _, err := Compare(doc, doc); !badinput.Is(err) || !strings.Contains(err.Error(), "test:2:") || !strings.Contains(err.Error(), rootPointer) {
		t.Errorf("got %v", err)
	}
}
