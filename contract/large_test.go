package contract_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLargeValuesAreValidatedInPieces(t *testing.T) {
	const list = `{"type":"array","maxItems":12000,"items":{"anyOf":[{"type":"null"},{"type":"number"}]}}`
	long := func(last string) string { return "[" + strings.Repeat("1,", 11_000) + last + "]" }
	for _, c := range []struct {
		schema, value string
		want          []string
	}{
		{list, long("1"), nil},
		{list, long(`"x"`), []string{"/11000: got string, want null or number"}},
		{list, long(strings.Repeat("1,", 1000) + "1"), []string{"maxItems: got 12,001, want 12,000"}},
		{
			`{"required":["id"],"properties":{"a":{"$ref":"#/components/schemas/List"}},"patternProperties":{"^b":{"type":"string"}},"additionalProperties":{"type":"null"}}`,
			`{"a":` + long("true") + `,"b":1,"c/d":1}`,
			[]string{"/a/11000: got boolean, want null or number", "/b: got number, want string", "/c~1d: got number, want null", "/id: is required but missing"},
		},
		{`{"properties":{"a":true},"additionalProperties":false}`, `{"a":` + long("1") + `,"z":1}`, []string{"/z: is not a property that the schema allows"}},
		{`{"allOf":[` + list + `]}`, long("1"), nil},
		{`{"allOf":[` + list + `]}`, long("true"), []string{"breaks its schema, and has more than 10000 values, so not all is listed"}},
	} {
		doc := parse(t, withSchemas("3.1.0", `"List":`+list+`,"S":`+c.schema))
		if diff := cmp.Diff(c.want, violations(t, doc, "S", c.value)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.schema, diff)
		}
	}
}

func TestViolationsAreBounded(t *testing.T) {
	doc := parse(t, withSchemas("3.1.0", `"S":{"items":{"required":["a","b","c","d","e","f","g","h","i","j"]}}`))
	got := violations(t, doc, "S", "["+strings.Repeat("{},", 15_000)+"{}]")
	if len(got) > 100_020 || !slices.Contains(got, "has more than 100000 violations, so not all is listed") {
		t.Errorf("got %d violations, first %q", len(got), got[0])
	}
}
