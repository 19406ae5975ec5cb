package contract_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func parse(t testing.TB, text string) *contract.Document {
	t.Helper()
	doc, err := contract.Parse("doc", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func withSchemas(version, schemas string) string {
	return `{"openapi":"` + version + `","paths":{},"components":{"schemas":{` + schemas + `}}}`
}

func violations(t testing.TB, doc *contract.Document, schema, value string) []string {
	t.Helper()
	found, err := doc.Validate("/components/schemas/"+schema, []byte(value))
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, v := range found {
		lines = append(lines, v.String())
	}
	return lines
}

func TestValidate(t *testing.T) {
	const union = `{"anyOf":[{"type":"null"},
		{"type":"object","properties":{"type":{"enum":["a"]},"n":{"type":"number"}},"required":["type","n"]},
		{"type":"object","properties":{"type":{"const":"b"}},"additionalProperties":false},
		{"type":"object","properties":{"type":{"pattern":"^rpc\\."},"x":{"type":"string"}}}]}`
	for _, c := range []struct {
		schema, value string
		want          []string
	}{
		{union, `{"type":"a","n":1}`, nil},
		{union, `null`, nil},
		{union, `{"type":"a","n":"1"}`, []string{"/n: got string, want number"}},
		{union, `{"type":"a"}`, []string{"/n: is required but missing"}},
		{union, `{"type":"b","z":1}`, []string{"/z: is not a property that the schema allows"}},
		{union, `{"type":"rpc.p","x":1}`, []string{"/x: got number, want string"}},
		{union, `{"type":"c","n":1}`, []string{`/type: got "c", want "a" or "b" or a match of ^rpc\.`}},
		{union, `1`, []string{"got number, want null or object"}},
		{`{"items":` + union + `}`, `[null,{"type":"a","n":[]}]`, []string{"/1/n: got array, want number"}},
		{`{"anyOf":[{"properties":{"type":{"const":"a"}}},{"properties":{"type":{"const":"b"}}},
			{"properties":{"type":{"const":"c"},"v":{"const":1}}}]}`, `{"type":"c","v":2}`, []string{"/v: got 2, want 1"}},
		{`{"oneOf":[{"type":"number"},{"type":"integer"}]}`, `1`, []string{"'oneOf' failed, subschemas 0, 1 matched"}},
		{`{"maximum":9007199254740992}`, `9007199254740993`, []string{"got 9007199254740993, want at most 9007199254740992"}},
		{`{"properties":{"d":{"contentMediaType":"application/json","contentSchema":{"required":["k"]}}}}`,
			`{"d":"{}"}`, []string{"/d/k: is required but missing"}},
		{`{"pattern":"^(?!x)\\s$"}`, `"\u00a0"`, nil},
		{`{"pattern":"^a$"}`, `"a\n"`, []string{`got "a\n", want a match of ^a$`}},
		{`{"format":"uuid","required":["a","a"],"examples":1}`, `"x"`, nil},
		{`{"enum":[]}`, `1`, []string{"no value is allowed here"}},
		{`{"properties":{"next":{"$ref":"#/components/schemas/S"}},"type":"object"}`, `{"next":{"next":1}}`,
			[]string{"/next/next: got number, want object"}},
		{`true`, `{"a":1,"a":2}`, []string{`not JSON: 1:8: duplicate key "a"; keep one of the two`}},
	} {
		doc := parse(t, withSchemas("3.1.0", `"S":`+c.schema))
		if diff := cmp.Diff(c.want, violations(t, doc, "S", c.value)); diff != "" {
			t.Errorf("%s against %s (-want +got):\n%s", c.value, c.schema, diff)
		}
	}
}

func TestValidateNeedsASchema(t *testing.T) {
	if _, err := parse(t, withSchemas("3.1.0", "")).Validate("/components/schemas/Gone", []byte("1")); err == nil {
		t.Error("a missing schema accepted a value")
	}
}

func TestOneWrongFieldOfARealEventIsOneLine(t *testing.T) {
	doc := parse(t, string(testdocs.Read(t, "npm-2.1.2-restored")))
	const event = `{"id":"evt_1","created":1,"type":"session.text.delta",
		"data":{"sessionID":"ses_1","assistantMessageID":"msg_1","ordinal":0,"delta":"x"}}`
	var wg sync.WaitGroup
	for value, want := range map[string][]string{
		event:                                 nil,
		strings.Replace(event, `"x"`, `7`, 1): {"/data/delta: got number, want string"},
	} {
		wg.Go(func() {
			if diff := cmp.Diff(want, violations(t, doc, "V2Event", value)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
	wg.Wait()
	got := violations(t, doc, "V2Event", strings.Replace(event, "text.delta", "nope", 1))
	if len(got) != 1 || !strings.HasPrefix(got[0], `/type: got "session.nope", want `) || len(got[0]) > 250 {
		t.Errorf("an unknown event type gave %q", got)
	}
}

func BenchmarkParse(b *testing.B) {
	data := testdocs.Read(b, "npm-2.3.0")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := contract.Parse("doc", data); err != nil {
			b.Fatal(err)
		}
	}
}
