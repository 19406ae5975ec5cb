package contract_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func canonical(t testing.TB, n *contract.Node) string {
	t.Helper()
	data, err := n.Canonical()
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if !badinput.Is(err) || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want bad input with %q", err, want)
	}
}

func chain(links int) string {
	var b strings.Builder
	for i := range links {
		fmt.Fprintf(&b, `"S%d":{"$ref":"#/components/schemas/S%d"},`, i, i+1)
	}
	return withSchemas("3.1.0", b.String()+fmt.Sprintf(`"S%d":{"type":"string"}`, links))
}

func aliasBomb() string {
	text := "openapi: 3.1.0\npaths: {}\nx-0: &a0 [x, x]\n"
	for i := range 40 {
		text += fmt.Sprintf("x-%d: &a%d [*a%d, *a%d]\n", i+1, i+1, i, i)
	}
	return text
}

func schemaOnLine2(schema string) string { return withSchemas("3.1.0", "\"A\":\n"+schema) }

var refused = map[string]struct{ text, want string }{
	"empty":            {" \n", "doc:1:1: the file is empty"},
	"JSON comment":     {"// ours\n{}", "doc:1:1: an OpenAPI document in JSON cannot have comments"},
	"only comments":    {"# nothing\n", "doc:1:1: the file holds only comments"},
	"cut":              {"{\"openapi\":\n\"3.1", "doc:2:5: the JSON ends in the middle"},
	"cut YAML":         {"openapi: 3.1.0\ninfo:\n  title: x\n", "doc:1:1: the document has no paths"},
	"cut UTF-16":       {"\xff\xfe{\x00\"", "doc:1:2: invalid JSON"},
	"bare UTF-16":      {"{\x00}\x00", "doc: not UTF-8 text, nor UTF-16 with a byte order mark"},
	"HTML":             {"\n<!doctype html>", "doc:1:1: this looks like an HTML page"},
	"prose":            {"404 page not found", "doc:1:1: not an OpenAPI document"},
	"trailing text":    {"{}\n{}", "doc:2:1: more text follows"},
	"trailing comma":   {"{\"a\":1,\n}", "doc:1:7: invalid JSON"},
	"bad UTF-8":        {"{\"é\":\"\xff\"}", "doc:1:7: invalid JSON: invalid UTF-8"},
	"bad YAML":         {"a: b\n c: d\n", "doc:2:1: invalid YAML"},
	"two YAML":         {"a: b\n---\nc: d\n", "a second YAML document"},
	"Swagger":          {`{"swagger":"2.0"}`, "doc:1:12: this is Swagger 2"},
	"version":          {`{"openapi":"3.10.0","paths":{}}`, `version "3.10.0" is not supported`},
	"duplicate":        {schemaOnLine2(`{"type":"string","type":"number"}`), `doc:2:18: duplicate key "type"`},
	"duplicate YAML":   {"openapi: 3.1.0\nopenapi: 3.1.0\n", `doc:2:1: duplicate key "openapi"`},
	"dangling":         {schemaOnLine2(`{"$ref":"#/components/schemas/B"}`), `doc:2:9: the reference "#/components/schemas/B" cannot be followed`},
	"self":             {schemaOnLine2(`{"$ref":"#/components/schemas/A"}`), `doc:2:9: the reference "#/components/schemas/A" leads back to itself`},
	"to a string":      {schemaOnLine2(`{"$ref":"#/openapi"}`), "must lead to an object"},
	"to another file":  {schemaOnLine2(`{"$ref":"b.json"}`), "must be self-contained"},
	"type":             {schemaOnLine2(`{"type":5}`), `doc:2:9: "type" takes one or more of`},
	"required":         {schemaOnLine2(`{"required":"a"}`), `doc:2:13: "required" must be an array`},
	"items":            {schemaOnLine2(`{"items":[{}]}`), "doc:2:10: a schema must be an object"},
	"empty anyOf":      {schemaOnLine2(`{"anyOf":[]}`), "needs at least one schema"},
	"count":            {schemaOnLine2(`{"minLength":-1}`), "a whole number"},
	"multipleOf":       {schemaOnLine2(`{"multipleOf":0}`), "above zero"},
	"3.0 bound in 3.1": {schemaOnLine2(`{"exclusiveMinimum":true}`), "takes a number"},
	"pattern":          {schemaOnLine2(`{"pattern":"("}`), `doc:2:12: the pattern "(" is not a regular expression`},
	"pattern key":      {schemaOnLine2(`{"patternProperties":{"[":{}}}`), `the pattern "["`},
	"parameter":        {`{"openapi":"3.1.0","paths":{"/":{"get":{"parameters":[{"name":"a"}]}}}}`, `doc:1:55: a parameter needs "in"`},
	"stream schema": {`{"openapi":"3.1.0","paths":{"/":{"get":{"responses":{"200":{"content":{"text/event-stream":
		{"x-effect-stream":{"causeSchema":{"$ref":"#/gone"}}}}}}}}}}`, `"#/gone" cannot be followed`},
	"huge number": {schemaOnLine2(`{"maximum":1e999999999}`), "doc:2:12: a number goes past the limit"},
	"infinity":    {"openapi: 3.1.0\nx: .inf\n", "doc:2:4: .inf is not a number"},
	"deep":        {strings.Repeat("[", 100000), "doc:1:502: nesting goes past the limit of 500"},
	"alias loop":  {"a: &a [*a]\n", "nesting goes past the limit"},
	"alias bomb":  {aliasBomb(), "YAML aliases expand past the limit"},
	"long chain":  {chain(1001), "past the limit of 1000 references"},
	"dynamic": {withSchemas("3.1.0", `"A":{"$id":"a","$dynamicAnchor":"n","items":{"$dynamicRef":"#n"}},"B":{"$id":"b","$dynamicAnchor":"n"}`),
		"only where one schema has that $dynamicAnchor"},
}

func TestBadDocumentsAreRefusedWithTheirPosition(t *testing.T) {
	for name, c := range refused {
		t.Run(name, func(t *testing.T) {
			_, err := contract.Parse("doc", []byte(c.text))
			wantRefusal(t, err, c.want)
		})
	}
}

func TestEverySpellingLoadsTheSame(t *testing.T) {
	text := string(testdocs.Read(t, "npm-2.1.2"))
	want := canonical(t, parse(t, text).Root())
	utf16 := func(order unicode.Endianness, bom unicode.BOMPolicy) string {
		encoded, err := unicode.UTF16(order, bom).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	var value any
	if err := yaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	asYAML, err := yaml.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	for name, variant := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"),
		"UTF-16 LE":    utf16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16 BE":    utf16(unicode.BigEndian, unicode.UseBOM),
		"YAML":         "\ufeff---\n" + strings.ReplaceAll(string(asYAML), "\n", "\r\n"),
	} {
		if canonical(t, parse(t, variant).Root()) != want {
			t.Errorf("%s loads as another document", name)
		}
	}
}

func TestYAMLScalarsAndMerges(t *testing.T) {
	doc := parse(t, `
openapi: 3.1.0
paths: {}
x-base: &base {a: 1, b: 2}
x-it: {b: 3, <<: *base, 200: [no, 2020-01-01, 0x10, ~, True, 9007199254740993, "1"]}
`)
	got, _ := doc.At("/x-it").MarshalJSON()
	if want := `{"b":3,"200":["no","2020-01-01",16,null,true,9007199254740993,"1"],"a":1}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestOpenAPI30SchemasAreRespelled(t *testing.T) {
	const ref = `{"$ref":"#/components/schemas/T"}`
	for old, want := range map[string]string{
		`{"type":"string","nullable":true}`:                                          `{"type":["string","null"]}`,
		`{"type":"string","nullable":false}`:                                         `{"type":"string"}`,
		`{"allOf":[` + ref + `],"nullable":true}`:                                    `{"anyOf":[{"allOf":[` + ref + `]},{"type":"null"}]}`,
		`{"minimum":1,"exclusiveMinimum":true,"maximum":2,"exclusiveMaximum":false}`: `{"exclusiveMinimum":1,"maximum":2}`,
		`{"$ref":"#/components/schemas/T","type":"number"}`:                          ref,
	} {
		doc := parse(t, withSchemas("3.0.3", `"T":{"type":"string"},"S":`+old))
		if got := canonical(t, doc.At("/components/schemas/S")); got != want {
			t.Errorf("%s became %s, want %s", old, got, want)
		}
	}
}

func TestReferences(t *testing.T) {
	doc := parse(t, withSchemas("3.1.0", `
		"a/b c":{"$anchor":"here","type":"string"},
		"Escaped":{"$ref":"#/components/schemas/a~1b%20c"},
		"Anchor":{"$ref":"#here"},
		"Own":{"$id":"urn:own","$defs":{"d":{"$dynamicAnchor":"d"}},"not":{"$ref":"#/$defs/d"},"items":{"$dynamicRef":"#d"}},
		"ByID":{"$ref":"urn:own#/$defs/d"},
		"Data":{"properties":{"$ref":{"type":"string"}},"default":{"$ref":"#/nowhere"}}`))
	for from, to := range map[string]string{
		"Escaped": "a~1b c", "Anchor": "a~1b c", "Own/not": "Own/$defs/d", "Own/items": "Own/$defs/d", "ByID": "Own/$defs/d",
		"Data/default": "Data/default",
	} {
		if got := doc.At("/components/schemas/" + from).Resolve().Pointer(); got != "/components/schemas/"+to {
			t.Errorf("%s leads to %s, want %s", from, got, to)
		}
	}
	if got := violations(t, parse(t, chain(999)), "S0", "1"); len(got) != 1 {
		t.Errorf("the end of a long chain was not applied: %q", got)
	}
}

func TestReferencesStayInTheFolder(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a reference was fetched") }))
	defer server.Close()
	outside := t.TempDir()
	write := func(name, text string) string {
		path := filepath.Join(outside, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	load := func(ref string) (*contract.Document, error) {
		return contract.Load(write("api/doc.json", withSchemas("3.1.0", `"N":{"type":"number"},"S":{"$ref":"`+ref+`"}`)))
	}
	beyond := write("beyond.json", `{}`)
	write("api/parts/pet.yaml", "Pet:\n  properties:\n    age: {$ref: '../doc.json#/components/schemas/N'}\n")
	write("api/bad.yaml", "type: 5\n")
	if err := os.Symlink(beyond, filepath.Join(outside, "api/link.json")); err != nil {
		t.Fatal(err)
	}

	doc, err := load("parts/pet.yaml#/Pet")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"/age: got string, want number"}, violations(t, doc, "S", `{"age":""}`)); diff != "" {
		t.Error(diff)
	}
	want := contract.Position{File: filepath.Join(outside, "api/parts/pet.yaml"), Line: 2, Column: 3}
	if got := doc.Position(doc.At("/components/schemas/S").Ref().Pointer()); got != want {
		t.Errorf("position %v, want %v", got, want)
	}

	for ref, want := range map[string]string{
		"../beyond.json":       "leaves the document's folder",
		beyond:                 "leaves the document's folder",
		"link.json":            "escapes",
		"file://" + beyond:     "fetches nothing",
		server.URL + "/x.json": "fetches nothing",
		"gone.json":            "cannot read gone.json",
		"bad.yaml":             "bad.yaml:1:7",
	} {
		_, err := load(ref)
		wantRefusal(t, err, want)
	}
}

func TestOversizedFileIsRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "big.json")
	if err := os.WriteFile(path, nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, 257<<20); err != nil {
		t.Fatal(err)
	}
	_, err := contract.Load(path)
	wantRefusal(t, err, "larger than the limit of 256 MiB")
}

func TestReferencedFilesShareTheLimits(t *testing.T) {
	// Each file alone is within them.
	aliases, _, _ := strings.Cut(aliasBomb(), "x-16:")
	for want, part := range map[string]string{
		"YAML aliases expand past the limit": aliases,
		"more values than the limit":         "description: '" + strings.Repeat(",", 2_000_001) + "'",
	} {
		dir := t.TempDir()
		for name, text := range map[string]string{"a": part, "b": part, "doc": withSchemas("3.1.0", `"A":{"$ref":"a"},"B":{"$ref":"b"}`)} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		_, err := contract.Load(filepath.Join(dir, "doc"))
		wantRefusal(t, err, `the reference "b" cannot be followed`)
		wantRefusal(t, err, want)
	}
}

func TestPathItemsShareParameters(t *testing.T) {
	doc := parse(t, `
openapi: 3.1.0
paths:
  /a/{id}:
    $ref: '#/components/pathItems/A'
    parameters: [{name: id, in: path}, {name: q, in: query}]
components:
  pathItems:
    A: {get: {operationId: a, x-websocket: true, parameters: [{name: q, in: query, required: true}]}}
`)
	op, ok := doc.Find("get", "/a/{other}")
	if !ok || op.ID != "a" || !op.WebSocket {
		t.Fatalf("found %+v, %v", op, ok)
	}
	if p := op.Parameters(); len(p) != 2 || !p[0].Get("required").IsTrue() || p[1].Get("name").Text() != "id" {
		t.Errorf("got %d parameters", len(p))
	}
	if _, ok := doc.Find("POST", "/a/{id}"); ok {
		t.Error("found a method that the path lacks")
	}
}

// Any input either is refused as bad input, or gives a document that loads
// again from its own JSON and whose schemas can be applied.
func FuzzParse(f *testing.F) {
	for _, c := range refused {
		if len(c.text) < 500 {
			f.Add(c.text)
		}
	}
	f.Add(withSchemas("3.0.0", `"A":{"nullable":true,"allOf":[{"$ref":"#/components/schemas/A"}],"items":{"$ref":"#/components/schemas/A/allOf/0"}}`))
	f.Add("openapi: 3.1.0\ncomponents:\n  schemas:\n    A: &a {$anchor: a, anyOf: [{enum: [1]}, {$ref: '#a'}]}\n    B: {<<: *a}\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, o := range []contract.Options{{}, {Lenient: true}} {
			doc, err := o.Parse("doc", []byte(text))
			if err != nil {
				wantRefusal(t, err, "doc")
				continue
			}
			written, _ := doc.Root().MarshalJSON()
			if _, err := o.Parse("again", written); err != nil {
				t.Fatalf("%v\n%s", err, written)
			}
			for _, schema := range doc.At("/components/schemas").Members() {
				if _, err := doc.Validate(schema.Pointer(), []byte(`{"type":"a","b":[1]}`)); err != nil {
					t.Fatal(err)
				}
			}
		}
	})
}
