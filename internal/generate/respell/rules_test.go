package respell

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

var (
	shortReference = regexp.MustCompile(`&([\w./]+)`)
	shortTagged    = regexp.MustCompile(`<(\w+)=([\w-]+)>`)
)

// sample returns a document whose one operation, a.get, takes and gives the component Root.
// Its components are YAML, in which &A is a reference and <type=a> an object with that tag.
func sample(t *testing.T, components string) *jsontree.Value {
	t.Helper()
	const content = `content: {application/json: {schema: &Root}}`
	return yaml(t, `{openapi: 3.1.0, info: {title: a, version: "1"}, components: {schemas: {`+components+`}},
		paths: {/a: {post: {operationId: a.get, requestBody: {`+content+`}, responses: {"200": {description: a, `+content+`}}}}}}`)
}

func yaml(t *testing.T, text string) *jsontree.Value {
	t.Helper()
	text = shortReference.ReplaceAllString(strings.Join(strings.Fields(text), " "), `{$$ref: "`+refPrefix+`$1"}`)
	text = shortTagged.ReplaceAllString(text, `{type: object, required: [$1], properties: {$1: {enum: [$2]}}}`)
	documents, err := openapi.DecodeYAML([]byte(text), limit.Document)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return documents[0]
}

// by spells a discriminator from its property, and pairs of tag and component.
func by(property string, pairs ...string) string {
	var mapping []string
	for pair := range slices.Chunk(pairs, 2) {
		mapping = append(mapping, fmt.Sprintf("%s: %q", pair[0], refPrefix+pair[1]))
	}
	return fmt.Sprintf("discriminator: {propertyName: %s, mapping: {%s}}", property, strings.Join(mapping, ", "))
}

// A case without a result is a look-alike, which the rule must leave alone.
var cases = []struct{ rule, name, components, result string }{
	{"merge-copy", "equal through their references",
		`Root: {items: &A_1}, A: {items: &B, type: array}, A_1: {type: array, items: &B_7}, B: {type: string}, B_7: {type: string}`,
		`Root: {items: &A}, A: {items: &B, type: array}, B: {type: string}`},
	{"merge-copy", "a description goes to the users",
		`Root: {items: &A_1}, A: {type: string}, A_1: {type: string, description: more}`,
		`Root: {items: {$ref: "#/components/schemas/A", description: more}}, A: {type: string}`},
	{"merge-copy", "recursive", `Root: {items: &A_1}, A: {items: &A}, A_1: {items: &A_1}`, `Root: {items: &A}, A: {items: &A}`},
	{"merge-copy", "unequal further down", `Root: {items: &A_1}, A: {items: &B}, A_1: {items: &B_1}, B: {type: string}, B_1: {type: boolean}`, ``},
	{"merge-copy", "unequal in a cycle", `Root: &A_1, A: {items: &B}, A_1: {items: &B_1}, B: {items: &A}, B_1: {items: &A_1, minItems: 1}`, ``},
	{"merge-copy", "equal under another name", `Root: {items: &B}, A: {type: string}, B: {type: string}`, ``},
	{"merge-copy", "a property named description", `Root: &A_1, A: {properties: {}}, A_1: {properties: {description: false}}`, ``},
	{"merge-copy", "referred into", `Root: &A_1/items, A: {items: {type: string}}, A_1: {items: {type: string}}`, ``},
	{"merge-copy", "its name is a tag", `Root: {oneOf: [&A, &A_1], discriminator: {propertyName: k}}, A: {type: object}, A_1: {type: object}`, ``},

	{"stable-name", "by value and by user",
		`Root: {items: &A_3, not: &V_0123456789ab}, A_3: {items: &B_4}, B_4: {type: string}, V_0123456789ab: {enum: [2]}`,
		`Root: {items: &A.InRoot, not: &V.Value2}, A.InRoot: {items: &B.InRoot}, B.InRoot: {type: string}, V.Value2: {enum: [2]}`},
	{"stable-name", "an example is no reference", `Root: {items: &A_1, examples: [&A_1]}, A_1: true`, `Root: {items: &A.InRoot, examples: [&A_1]}, A.InRoot: true`},
	{"stable-name", "digits of the name itself", `Root: &Base64, Base64: {type: string}`, ``},

	{"distinct-name", "of two components", `Root: {items: &a.b, not: &AB}, AB: {type: string}, a.b: {}`, `Root: {items: &a.b.Schema, not: &AB}, AB: {type: string}, a.b.Schema: {}`},
	{"distinct-name", "of an operation's type", `Root: &AGetResponse, AGetResponse: {}`, `Root: &AGetResponse.Schema, AGetResponse.Schema: {}`},
	{"distinct-name", "of no operation", `Root: &BGetResponse, BGetResponse: {}`, ``},

	{"plain-array", "repeated", `Root: {prefixItems: [{type: string}], items: {type: string}, minItems: 1}`, `Root: {items: {type: string}, minItems: 1}`},
	{"plain-array", "a real tuple", `Root: {prefixItems: [{type: string}, {type: boolean}], items: {type: string}}`, ``},

	{"double", "no format", `Root: {type: number}`, `Root: {type: number, format: double}`},
	{"double", "a format, an integer, a default", `Root: {type: number, format: float, not: {type: integer}, default: {type: number}}`, ``},

	{"open-object", "no members", `Root: {type: object}`, `Root: {type: object, additionalProperties: {}}`},
	{"open-object", "closed", `Root: {type: object, additionalProperties: false}`, ``},
	{"open-object", "closed from outside", `Root: {allOf: [{type: object}], unevaluatedProperties: false}`, ``},

	{"plain-union", "repeated", `Root: {anyOf: [&A, &A], description: d}, A: {type: object}`, `Root: {$ref: "#/components/schemas/A", description: d}, A: {type: object}`},
	{"plain-union", "nested, with strings that any string covers",
		`Root: {anyOf: [{type: string}, {anyOf: [{type: number}, {type: string, enum: [NaN]}]}]}`,
		`Root: {anyOf: [{type: string, examples: [NaN]}, {type: number}]}`},
	{"plain-union", "lists", `Root: {anyOf: [{enum: [a, b]}, {const: b}, {type: string, enum: [c]}]}`, `Root: {type: string, enum: [a, b, c]}`},
	{"plain-union", "a pattern and a list", `Root: {anyOf: [{type: string, pattern: "^x|y"}, {enum: [a.b]}]}`, `Root: {type: string, pattern: '^a\.b$|^x|y', examples: [a.b]}`},
	{"plain-union", "a pattern and a long list", `Root: {anyOf: [{type: string, pattern: x}, {enum: [a, b, c, d, e, f, g, h, i]}]}`, ``},
	{"plain-union", "two patterns", `Root: {anyOf: [{type: string, pattern: (a)}, {type: string, pattern: '(b)\1'}]}`, ``},
	{"plain-union", "a string with a bound", `Root: {anyOf: [{type: string, minLength: 2}, {enum: [a]}]}`, ``},
	{"plain-union", "a list with a number", `Root: {anyOf: [{type: string}, {enum: [a, 1]}]}`, ``},
	{"plain-union", "a nested union with a bound", `Root: {anyOf: [{type: boolean}, {anyOf: [{type: string}, {type: array}], minItems: 1}]}`, ``},
	{"plain-union", "repeated in oneOf", `Root: {oneOf: [{type: string}, {type: string}]}`, ``},

	{"discriminator", "a reference and an inline branch",
		`Root: {anyOf: [&A, <k=b-c>]}, A: <k=a>`,
		`Root: {oneOf: [&A, &Root.BC], ` + by("k", "a", "A", "b-c", "Root.BC") + `}, A: <k=a>, Root.BC: <k=b-c>`},
	{"discriminator", "named after the way there, beside a name in use",
		`Root: {properties: {p: {items: {anyOf: [<k=a>, <k=b>]}}}}, RootPItemA: {}`,
		`Root: {properties: {p: {items: {oneOf: [&Root.P.Item.A.Schema, &Root.P.Item.B], ` + by("k", "a", "Root.P.Item.A.Schema", "b", "Root.P.Item.B") + `}}}},
		RootPItemA: {}, Root.P.Item.A.Schema: <k=a>, Root.P.Item.B: <k=b>`},
	{"discriminator", "a branch whose tag is a pattern stays outside",
		`Root: {anyOf: [&A, &B, &C]}, A: <k=a>, B: <k=b>, C: {type: object, required: [k], properties: {k: {pattern: a}}}`,
		`Root: {anyOf: [&Root.Tagged, &C]}, Root.Tagged: {oneOf: [&A, &B], ` + by("k", "a", "A", "b", "B") + `},
		A: <k=a>, B: <k=b>, C: {type: object, required: [k], properties: {k: {pattern: a}}}`},
	{"discriminator", "a union with the same tag is flattened",
		`Root: {anyOf: [&U, &C]}, U: {anyOf: [<k=a>, <k=b>]}, C: <k=c>`,
		`Root: {oneOf: [&U.A, &U.B, &C], ` + by("k", "a", "U.A", "b", "U.B", "c", "C") + `},
		U: {oneOf: [&U.A, &U.B], ` + by("k", "a", "U.A", "b", "U.B") + `}, U.A: <k=a>, U.B: <k=b>, C: <k=c>`},
	{"discriminator", "a union under one tag is one variant",
		`Root: {anyOf: [&U, &C]}, U: {anyOf: [&A, &B]}, A: <k=a>, B: <k=a>, C: <k=c>`,
		`Root: {oneOf: [&U, &C], ` + by("k", "a", "U", "c", "C") + `}, U: {type: object, anyOf: [&A, &B]}, A: <k=a>, B: <k=a>, C: <k=c>`},
	{"discriminator", "a shared tag", `Root: {anyOf: [<k=a>, {type: object, required: [k], properties: {k: {enum: [a, b]}}}]}`, ``},
	{"discriminator", "an optional tag", `Root: {anyOf: [{type: object, properties: {k: {const: a}}}, {type: object, properties: {k: {const: b}}}]}`, ``},
	{"discriminator", "not only objects", `Root: {anyOf: [{required: [k], properties: {k: {const: a}}}, {required: [k], properties: {k: {const: b}}}]}`, ``},
	{"discriminator", "tags in different properties", `Root: {anyOf: [<k=a>, <l=b>]}`, ``},
	{"discriminator", "tags that are no strings", `Root: {anyOf: [<k=true>, <k=false>]}`, ``},
	{"discriminator", "referred into", `Root: {anyOf: [<k=a>, <k=b>]}, B: &Root/anyOf/0`, ``},
}

func only(name string) []rule {
	return slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.name != name })
}

func TestRules(t *testing.T) {
	for _, c := range cases {
		t.Run(c.rule+"/"+c.name, func(t *testing.T) {
			root := sample(t, c.components)
			got, edits := apply(root, only(c.rule))
			if want := sample(t, cmp.Or(c.result, c.components)); spelling(got) != spelling(want) {
				t.Errorf("got  %s\nwant %s", spelling(got.Get("components")), spelling(want.Get("components")))
			}
			if (edits == nil) != (c.result == "") {
				t.Errorf("edits: %+v", edits)
			}
			all, _ := Document(root)
			proveSafe(t, root, got)
			proveSafe(t, root, all)
		})
	}
}

func TestAPathParameterIsRenamedInEachOperation(t *testing.T) {
	document := func(name string) *jsontree.Value {
		return yaml(t, strings.ReplaceAll(`{openapi: 3.1.0, info: {title: a, version: "1"}, paths: {
			"/a/{NAME}": {
				get: {parameters: [{name: NAME, in: path, required: true}, {name: server, in: query}]},
				put: {parameters: [{name: NAME, in: path, required: true}]}},
			"/server/{servers}": {get: {parameters: [{name: servers, in: path, required: true}]}},
			"/shared/{server}": {get: {parameters: [{$ref: "#/components/parameters/S"}]}}},
			components: {parameters: {S: {name: server, in: path, required: true}}}}`, "NAME", name))
	}
	got, edits := Document(document("server"))
	if spelling(got) != spelling(document("serverName")) || len(edits) != 1 || edits[0].Pointer != "/paths/~1a~1{server}" {
		t.Errorf("%s\n%+v", spelling(got), edits)
	}
	proveSafe(t, document("server"), got)
}

func TestRivalCopiesAreNamedByContent(t *testing.T) {
	one, _ := Document(sample(t, `Root: {items: &A_1, not: &A_2}, A_1: {type: string}, A_2: {type: boolean}`))
	other, _ := Document(sample(t, `Root: {items: &A_2, not: &A_1}, A_2: {type: string}, A_1: {type: boolean}`))
	if got := spelling(one); got != spelling(other) || strings.Contains(got, "A_") || len(one.At("/components/schemas").Members) != 3 {
		t.Errorf("%s\n%s", got, spelling(other))
	}
}

func TestADocumentWithAnchorsIsLeftAlone(t *testing.T) {
	root := sample(t, `A_1: {$anchor: a, type: number}, Root: {items: {$ref: "#a"}}`)
	if got, edits := Document(root); spelling(got) != spelling(root) || len(edits) != 1 || edits[0].Rule != "none" {
		t.Errorf("%s\n%+v", spelling(got), edits)
	}
}
