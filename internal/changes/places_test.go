package changes

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/contract"
)

// Each table has the ways to hold the next, at %. Together they give every
// place where a document can have a schema, with the direction in which it goes.
var (
	operationPlaces = map[string]direction{
		`paths: {/a: {post: %}}`:                                                                request,
		`paths: {/a: {$ref: "#/x-item"}}, x-item: {post: %}`:                                    request,
		`webhooks: {a: {post: %}}`:                                                              response,
		`webhooks: {a: {$ref: "#/x-item", post: %}}, x-item: {}`:                                response,
		`paths: {/a: {post: {callbacks: {c: {/u: {post: %}}}}}}`:                                response,
		`paths: {/a: {post: {callbacks: {c: {/u: {post: {callbacks: {d: {/v: {put: %}}}}}}}}}}`: request,
	}
	// reversed is set where the answer holds it.
	contentPlaces = map[string]struct{ reversed bool }{
		`{requestBody: {content: %}}`:                                                                {},
		`{parameters: [{name: p, in: query, content: %}]}`:                                           {},
		`{requestBody: {content: {multipart/mixed: {encoding: {f: {headers: {h: {content: %}}}}}}}}`: {},
		`{responses: {200: {content: %}}}`:                                                           {true},
		`{responses: {default: {headers: {h: {content: %}}}}}`:                                       {true},
	}
	schemaPlaces = []string{
		`{application/json: {schema: %}}`,
		`{application/jsonl: {itemSchema: %}}`,
		`{text/event-stream: {schema: {type: array}, itemSchema: %}}`,
		`{text/event-stream: {x-effect-stream: {causeSchema: %}}}`,
		`{text/event-stream: {x-effect-stream: {errorSchema: %}}}`,
		`{application/json: {$ref: "#/components/mediaTypes/Whole"}}`,
		`{text/event-stream: {$ref: "#/components/mediaTypes/Items"}}`,
	}
)

func TestAChangeIsJudgedInEveryPlace(t *testing.T) {
	const root = `{$ref: "#` + rootPointer + `"}`
	for operation, dir := range operationPlaces {
		for content, place := range contentPlaces {
			for _, media := range schemaPlaces {
				members := strings.Replace(strings.Replace(strings.Replace(operation, "%", content, 1), "%", media, 1), "%", root, 1)
				docs := each(two[string]{"[string, integer]", "string"}, func(types string) *contract.Document {
					return parse(t, `{openapi: "3.1.0", `+members+`, components: {schemas: {Root: {type: `+types+`}},
						mediaTypes: {Whole: {schema: `+root+`}, Items: {itemSchema: `+root+`}}}}`)
				})
				narrowed := len(compare(t, docs[was], docs[now]).Failing(LevelBreaking)) > 0
				widened := len(compare(t, docs[now], docs[was]).Failing(LevelBreaking)) > 0
				if clientWrites := (dir == request) != place.reversed; narrowed != clientWrites || widened == clientWrites {
					t.Errorf("narrowing breaks: %v, widening: %v, in %s", narrowed, widened, members)
				}
			}
		}
	}
}

// A discriminator may add to what the schemas say, and must never hide it. Its
// unions are anyOf here, since it does settle an overlap that oneOf would refuse.
func TestADiscriminatorHidesNoChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		old := randomHierarchy(t)
		new := object{"Root": old["Root"]}
		for _, name := range []string{"a", "b", "ab"} {
			new[name] = old[name]
			if chance(t, 2) {
				new[name] = mutated(t, old[name], false)
			}
		}
		components := two[object]{old, new}
		dir := pick(t, request, response)
		docs := each(components, func(c object) *contract.Document { return parse(t, using(dir, encode(c))) })
		if len(compare(t, docs[was], docs[now]).Failing(LevelStrict)) > 0 {
			return
		}
		writer := dir.writer()
		for range 15 {
			value := encode(likelyValue(t, components[writer][pick(t, "a", "b")], object{}, 4))
			if allows(t, docs[writer], rootPointer, value) && !allows(t, docs[writer.other()], rootPointer, value) {
				t.Fatalf("no %s finding, but only %s allows %s\nold %s\nnew %s", dir, writer, value, encode(old), encode(new))
			}
		}
	})
}

// randomHierarchy puts the components a and b under a discriminator, directly
// or through ab. They are named as tags are, so that implicit tags may fit.
func randomHierarchy(t *rapid.T) object {
	leaf := func() any { return pick(t, randomObject, randomTaggedUnion)(t, 1) }
	union := func(members ...any) object {
		mapping := withSome(t, object{}, object{"a": pick(t, "a", "b", "ab"), "1": pick(t, "a", "b", "ab")})
		return object{"anyOf": members, "discriminator": object{"propertyName": "t", "mapping": mapping}}
	}
	root := pick(t, union(ref("a"), ref("b")), union(ref("ab")), union(ref("ab"), ref("b")))
	if chance(t, 4) {
		root = object{"allOf": []any{root, randomObject(t, 1)}}
	}
	inner := pick(t, union(ref("a"), ref("b")), object{"anyOf": []any{ref("a"), ref("b")}}, object{"allOf": []any{ref("a")}})
	return object{"Root": root, "a": leaf(), "b": leaf(), "ab": inner}
}
