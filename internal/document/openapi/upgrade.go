package openapi

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// upgrade respells OpenAPI 3.0's schemas in JSON Schema 2020-12, and its
// keywords where they are a slip in a later version.
func (w *walker) upgrade() {
	for _, s := range w.schemas {
		if w.legacy && s.Get("$ref") != nil {
			// 3.0 ignores a reference's siblings, and 3.1 would apply them.
			s.Members = slices.DeleteFunc(s.Members, func(m jsontree.Member) bool {
				return m.Key == "const" || IsKeyword(m.Key) && !holdsDefinitions(m.Key)
			})
			continue
		}
		upgradeBound(s, "exclusiveMinimum", "minimum")
		upgradeBound(s, "exclusiveMaximum", "maximum")
		w.upgradeNullable(s)
	}
}

func isLegacy(m jsontree.Member) bool {
	return m.Key == "nullable" || m.Key == "exclusiveMinimum" || m.Key == "exclusiveMaximum"
}

func holdsDefinitions(keyword string) bool { return keyword == "definitions" || keyword == "$defs" }

func upgradeBound(s *jsontree.Value, exclusive, inclusive string) {
	flag := s.Get(exclusive)
	if !flag.Is(jsontree.Bool) {
		return
	}
	s.Delete(exclusive)
	if limit := s.Get(inclusive); flag.IsTrue() && limit != nil {
		s.Delete(inclusive)
		s.Set(exclusive, limit)
	}
}

func (w *walker) upgradeNullable(s *jsontree.Value) {
	nullable := s.Get("nullable")
	s.Delete("nullable")
	if !nullable.IsTrue() {
		return
	}
	container := func(kind jsontree.Kind) *jsontree.Value { return &jsontree.Value{Kind: kind, Place: s.Place} }
	null := &jsontree.Value{Kind: jsontree.String, Text: "null", Place: nullable.Place}
	if declared := s.Get("type"); isString(declared) && declared.Text != "null" {
		both := container(jsontree.Array)
		both.Items = []*jsontree.Value{declared, null}
		s.Set("type", both)
	} else if declared.Is(jsontree.Array) && !slices.ContainsFunc(declared.Items, func(v *jsontree.Value) bool { return v.Text == "null" }) {
		declared.Items = append(declared.Items, null)
	}
	// Beside a combinator, nullable has no effect to the letter of 3.0.3, but it
	// is how generators write "this reference, or null".
	combined := container(jsontree.Object)
	for _, keyword := range []string{"$ref", "allOf", "anyOf", "oneOf"} {
		if branches := s.Get(keyword); branches != nil {
			combined.Set(keyword, branches)
			s.Delete(keyword)
		}
	}
	if target := w.targets[s]; target != nil {
		w.targets[combined] = target
		delete(w.targets, s)
	}
	if len(combined.Members) > 0 {
		onlyNull, either := container(jsontree.Object), container(jsontree.Array)
		onlyNull.Set("type", null.Clone())
		either.Items = []*jsontree.Value{combined, onlyNull}
		s.Set("anyOf", either)
	}
}
