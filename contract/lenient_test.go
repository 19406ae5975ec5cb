package contract_test

import (
	"io/fs"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
)

func TestSlipsAreMendedOrSetAside(t *testing.T) {
	const ref, unread = `"$ref":"#/components/schemas/T"`, `"x-ocsnap-unread":`
	for written, want := range map[string]string{
		`{"type":"string","nullable":true}`:                       `{"type":["string","null"]}`,
		`{"type":["string"],"nullable":"true"}`:                   `{"type":["string","null"]}`,
		`{` + ref + `,"nullable":true}`:                           `{"anyOf":[{` + ref + `},{"type":"null"}]}`,
		`{"minimum":"1","exclusiveMinimum":true}`:                 `{"exclusiveMinimum":1}`,
		`{"type":["String",null],"required":null,"allOf":[]}`:     `{"type":["string","null"]}`,
		`{"properties":[],"additionalProperties":"false"}`:        `{"additionalProperties":false,"properties":{}}`,
		`{"items":[true],"additionalItems":false}`:                `{"items":false,"prefixItems":[true]}`,
		`{"dependencies":{"a":["b"]}}`:                            `{"dependencies":{"a":["b"]},"dependentRequired":{"a":["b"]}}`,
		`{"properties":{"$ref":"#/components/schemas/T/$defs"}}`:  `{"properties":{"a":{"$ref":"#/components/schemas/T/$defs/a"}}}`,
		`{"$recursiveAnchor":true,"items":{"$recursiveRef":"#"}}`: `{"$recursiveAnchor":true,"items":{"$recursiveRef":"#","$ref":"#/components/schemas/S"}}`,

		`{"type":"integer","oneOf":[]}`: `{"type":"integer",` + unread + `{"oneOf":[]}}`,
		`{"type":"file","pattern":"("}`: `{` + unread + `{"pattern":"(","type":"file"}}`,
		`{"items":[{` + ref + `}]}`:     `{"items":{` + unread + `[{` + ref + `}]}}`,
		`{"properties":{"a":"string"}}`: `{"properties":{"a":{` + unread + `"string"}}}`,
		`{"properties":{` + ref + `}}`:  `{"properties":{"$ref":{` + unread + `{` + ref + `}}}}`,
	} {
		doc, err := contract.Options{Lenient: true}.Parse("doc", []byte(withSchemas("3.1.0", `"T":{"type":"string","$defs":{"a":{}}},"S":`+written)))
		if err != nil {
			t.Errorf("%s: %v", written, err)
		} else if got := canonical(t, doc.At("/components/schemas/S")); got != want {
			t.Errorf("%s became %s, want %s", written, got, want)
		} else if _, err := doc.Validate("/components/schemas/S", []byte("1")); err != nil {
			t.Error(err)
		}
	}
}

func TestWhatCannotBeComparedIsStillRefused(t *testing.T) {
	for _, name := range []string{"cut", "cut YAML", "Swagger", "duplicate", "dangling", "self", "to a string", "stream schema"} {
		_, err := contract.Options{Lenient: true}.Parse("doc", []byte(refused[name].text))
		wantRefusal(t, err, refused[name].want)
	}
}

func TestReferencesStayInTheRoot(t *testing.T) {
	files := map[string]string{"common/a.yaml": "items: {$ref: '../api/doc#/components/schemas/N'}", ".git/config": "{}"}
	load := func(ref string) (*contract.Document, error) {
		return contract.Options{Path: "api/doc", ReadFile: func(path string) ([]byte, error) {
			if files[path] == "" {
				return nil, fs.ErrNotExist
			}
			return []byte(files[path]), nil
		}}.Parse("doc", []byte(withSchemas("3.1.0", `"N":{},"S":{"$ref":"`+ref+`"}`)))
	}
	doc, err := load("../common/a.yaml")
	if err != nil {
		t.Fatal(err)
	}
	if got := doc.At("/x-ocsnap-files/..~1common~1a.yaml/items").Ref().Pointer(); got != "/components/schemas/N" {
		t.Errorf("the way back leads to %q", got)
	}
	for ref, want := range map[string]string{"../../a.yaml": "leaves", "../.git/config": "leads into .git", "../b": "cannot read ../b"} {
		_, err := load(ref)
		wantRefusal(t, err, want)
	}
}

func TestOpenAPI32(t *testing.T) {
	doc := parse(t, `
openapi: 3.2.0
$self: https://example.com/api
paths:
  /a:
    query: {parameters: [{name: q, in: querystring, content: {a/b: {$ref: 'https://example.com/api#/components/mediaTypes/M'}}}]}
    additionalOperations: {Purge: {}}
components: {mediaTypes: {M: {}}}
`)
	ops := doc.Operations()
	if len(ops) != 2 || ops[0].Method != "QUERY" || ops[1].Method != "Purge" || len(ops[1].PathItem()) != 0 {
		t.Fatalf("got %+v", ops)
	}
	if got := ops[0].Parameters()[0].At("/content/a~1b").Ref().Pointer(); got != "/components/mediaTypes/M" {
		t.Errorf("$self leads to %q", got)
	}
}
