package restore_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
)

func parse(t rapid.TB, text string) *jsontree.Value {
	t.Helper()
	root, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestJudge(t *testing.T) {
	root := parse(t, `{
		"paths": {"/a": {"summary": "s", "parameters": [],
			"get": {"operationId": "styled", "parameters": [{"name": "p", "style": "deepObject"}]},
			"put": {"operationId": "half", "parameters": [{"name": "p", "style": "deepObject"}, {"name": "p"}]},
			"post": {"operationId": "none"}}},
		"components": {"schemas": {"Has": {"contentSchema": {"a": 1.0, "b": null}}, "Lacks": {"items": {"contentSchema": {}}}}}}`)
	const has = "/components/schemas/Has/contentSchema"
	type names = []string
	for text, want := range map[string]restore.Verdict{
		`{"type": "componentLacksKeyword", "components": ["Has", "Lacks", "Gone"], "keyword": "contentSchema"}`: {
			Repaired: names{"Has"}, Defective: names{"Lacks"}, Missing: names{"Gone"},
		},
		`{"type": "parameterLacksStyle", "operations": ["styled", "half", "none", "gone"], "parameter": "p", "style": "deepObject"}`: {
			Repaired: names{"styled"}, Defective: names{"half"}, Missing: names{"none", "gone"},
		},
		`{"type": "componentAbsent", "components": ["Has", "Gone"]}`: {Repaired: names{"Has"}, Defective: names{"Gone"}},
		`{"type": "jsonPointer", "targets": [{"pointer": "/paths/~1a/get"}, {"pointer": "/paths/~1b/get"}]}`: {
			Repaired: names{"/paths/~1a/get"}, Defective: names{"/paths/~1b/get"},
		},
		`{"type": "jsonPointer", "targets": [{"pointer": "/x", "absent": true}, {"pointer": "/paths", "absent": true}]}`: {
			Repaired: names{"/x"}, Defective: names{"/paths"},
		},
		`{"type": "jsonPointer", "targets": [{"pointer": "` + has + `", "equals": {"b": null, "a": 1}}, {"pointer": "` + has + `/a", "equals": null}]}`: {
			Repaired: names{has}, Defective: names{has + "/a"},
		},
	} {
		predicate, err := restore.ParsePredicate("p", []byte(text))
		if diff := cmp.Diff(want, predicate.Judge(root)); err != nil || diff != "" {
			t.Errorf("%s: %v (-want +got):\n%s", text, err, diff)
		}
	}
}

func TestPredicateThatLooksAtNothingIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"type": "componentAbsent", "components": []}`:                                        `"components" must not be empty`,
		`{"type": "componentLacksKeyword", "components": ["A"]}`:                               "components, keyword",
		`{"type": "componentAbsent", "components": ["A"], "keyword": "k"}`:                     `"keyword": A predicate of this type does not take`,
		`{"type": "componentAbsnt"}`:                                                           "componentAbsent",
		`{"type": "jsonPointer", "targets": [{"pointer": "paths"}]}`:                           "not a JSON Pointer",
		`{"type": "jsonPointer", "targets": [{"pointer": "/a", "absent": true, "equals": 1}]}`: "not both",
	} {
		if _, err := restore.ParsePredicate("p", []byte(text)); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func values(depth int) *rapid.Generator[any] {
	scalars := rapid.SampledFrom([]any{nil, true, 1, 2, "a"})
	if depth == 0 {
		return scalars
	}
	return rapid.OneOf(scalars, rapid.SliceOfN(values(depth-1), 0, 2).AsAny(), objects(depth).AsAny())
}

func objects(depth int) *rapid.Generator[map[string]any] {
	return rapid.MapOfN(rapid.SampledFrom([]string{"components", "a/b", "~", "0"}), values(depth-1), 0, 3)
}

func TestDerivedPredicateTellsBeforeFromAfter(t *testing.T) {
	documents := objects(3)
	rapid.Check(t, func(t *rapid.T) {
		oldText, _ := json.Marshal(documents.Draw(t, "before"))
		newText, _ := json.Marshal(documents.Draw(t, "after"))
		before, after := parse(t, string(oldText)), parse(t, string(newText))
		derived, err := restore.Derive(oldText, newText)
		changed := len(derived.Targets) > 0
		if err != nil || changed == (string(oldText) == string(newText)) {
			t.Fatalf("changed is %v, %v", changed, err)
		}
		if !changed {
			return
		}
		stored, _ := json.Marshal(derived)
		predicate, err := restore.ParsePredicate("p", stored)
		if err != nil || !predicate.Judge(before).WhollyDefective() || len(predicate.Judge(after).Unrepaired()) > 0 {
			t.Fatalf("%s: %v, before %+v, after %+v", stored, err, predicate.Judge(before), predicate.Judge(after))
		}
	})
}

func TestDerivePrefersAnEditToNewComponents(t *testing.T) {
	predicate, _ := restore.Derive(
		[]byte(`{"components": {"schemas": {"Encoded": {}}}}`),
		[]byte(`{"components": {"schemas": {"Added": {}, "Encoded": {"contentSchema": {}}}}}`))
	if diff := cmp.Diff([]restore.Target{{Pointer: "/components/schemas/Encoded/contentSchema"}}, predicate.Targets); diff != "" {
		t.Error(diff)
	}
}
