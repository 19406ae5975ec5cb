package changes

import (
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/contract"
)

func randomField(t *rapid.T) any {
	scalar := func() any {
		return pick(t, randomSchema(t, 0, false), randomSchema(t, 0, false), any(object{"type": pick(t, "boolean", "integer", "string")}))
	}
	switch upTo(t, 3) {
	case 0:
		return withSome(t, object{"type": "array", "items": scalar()}, object{"minItems": upTo(t, 2), "maxItems": upTo(t, 2)})
	case 1:
		return object{"anyOf": []any{scalar(), scalar()}}
	}
	return scalar()
}

// acceptsQuery reads the texts under one name as a server would, in every way.
func acceptsQuery(t tester, doc *contract.Document, texts []string) bool {
	lists := [][]string{nil}
	for _, text := range texts {
		readings := []string{encode(text)}
		if text == "true" || text == "false" || strings.Trim(text, "-.0123456789") == "" && text != "" && !slices.Contains([]string{"-", "."}, text) {
			readings = append(readings, text)
		}
		var longer [][]string
		for _, list := range lists {
			for _, reading := range readings {
				longer = append(longer, append(slices.Clone(list), reading))
			}
		}
		lists = longer
	}
	return slices.ContainsFunc(lists, func(list []string) bool {
		return allows(t, doc, rootPointer, "["+strings.Join(list, ",")+"]") || len(list) == 1 && allows(t, doc, rootPointer, list[0])
	})
}

func TestAQueryIsJudgedByItsBytes(t *testing.T) {
	texts := []string{"", "a", "b", "ab", "abc", "true", "0", "1", "2", "3", "-1", "1.5", "6", "100", "1000"}
	rapid.Check(t, func(t *rapid.T) {
		schemas := two[string]{encode(randomField(t)), encode(randomField(t))}
		if strings.Contains(schemas[was]+schemas[now], "{}") || strings.Contains(schemas[was]+schemas[now], "object") {
			return // a value with no type is one text, and an object has other names
		}
		docs := each(schemas, func(s string) *contract.Document {
			return parse(t, `{"openapi": "3.1.0", "components": {"schemas": {"Root": `+s+`}},
				"paths": {"/a": {"get": {"parameters": [{"name": "t", "in": "query", "schema": {"$ref": "#`+rootPointer+`"}}]}}}}`)
		})
		failing := compare(t, docs[was], docs[now]).Failing(LevelStrict)
		for _, f := range failing {
			if f.Serialised == nil {
				continue
			}
			query, err := url.ParseQuery(*f.Serialised)
			if sent := query["t"]; err != nil || len(sent) > 0 && acceptsQuery(t, docs[now], sent) {
				t.Fatalf("the new document accepts %s\n%s", *f.Serialised, schemas)
			}
		}
		for range 20 {
			sent := []string{pick(t, texts...), pick(t, texts...)}[:1+upTo(t, 1)]
			if len(failing) == 0 && acceptsQuery(t, docs[was], sent) && !acceptsQuery(t, docs[now], sent) {
				t.Fatalf("no finding, but only the old document accepts %q\n%s", sent, schemas)
			}
		}
	})
}
