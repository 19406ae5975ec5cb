package regression

import (
	"slices"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

func TestSamplesHaveEveryFieldOfTheReleases(t *testing.T) {
	for name, samples := range map[string][]Sample{
		"npm-2.1.2": {sample}, "served-2.2.5": {sample}, "npm-2.3.0": {sample}, "served-1.18.29": {SampleV1, SamplePreview},
	} {
		doc, err := contract.Parse(name, testdocs.Read(t, name))
		if err != nil {
			t.Fatal(err)
		}
		for _, s := range samples {
			if _, lacking, err := s.fitTo(bodySchema(api.Of(doc), s.Operation)); err != nil || len(lacking) > 0 {
				t.Errorf("%s, %s: no value for %v (%v)", name, s.Operation, lacking, err)
			}
		}
	}
}

func TestASampleIsFittedToItsSchema(t *testing.T) {
	schema, err := contract.ParseValue([]byte(`{"properties": {"new": {}, "parts": {"items": {"anyOf": [
		{"type": "object", "required": ["type"], "properties": {"type": {"enum": ["a"]}, "deep": {}}},
		{"type": "object", "required": ["type"], "properties": {"type": {"enum": ["b"]}}}
	]}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	fields, lacking, err := Sample{Body: `{"old": 1, "parts": [{"type": "a", "old": 1}, {"type": "gone"}]}`}.fitTo(schema)
	if got := string(encode(fields)); err != nil || got != `{"parts":[{"type":"a"}]}` {
		t.Errorf("got %s, %v", got, err)
	}
	if want := []string{"/new", "/parts/*/deep", "/parts/* (1)"}; !slices.Equal(lacking, want) {
		t.Errorf("lacking %q, want %q", lacking, want)
	}
}
