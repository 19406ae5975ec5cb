package changes

import (
	"fmt"
	"strings"
	"testing"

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
		var variants []any
		for i := range 1000 {
			variants = append(variants, closed(object{"type": tagged(fmt.Sprint(i)), "value": next}))
		}
		return object{"oneOf": variants}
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

func TestASchemaDefinedByItselfIsBadInput(t *testing.T) {
	doc := parse(t, using(response, encode(object{"Root": object{"anyOf": []any{typed("string"), object{"not": ref("Root")}}}})))
	if _, err := Compare(doc, doc); !badinput.Is(err) || !strings.Contains(err.Error(), "test:2:") || !strings.Contains(err.Error(), rootPointer) {
		t.Errorf("got %v", err)
	}
}
