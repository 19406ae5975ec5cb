package respell

import (
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
)

var releases = []string{
	"npm-2.1.2", "npm-2.1.2-restored", "npm-2.1.4-restored", "npm-2.3.0", "npm-2.3.0-restored", "npm-2.3.0-unstabilized",
	"served-1.18.29", "served-2.1.2", "served-2.2.5",
}

func parse(t testing.TB, data []byte) *jsontree.Value {
	t.Helper()
	root, err := jsontree.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func load(t testing.TB, root *jsontree.Value) *contract.Document {
	t.Helper()
	doc, err := contract.Parse("test", root.Append(nil))
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

// proveSafe has the diff compare two documents in both directions.
func proveSafe(t *testing.T, a, b *jsontree.Value) {
	t.Helper()
	old, new := load(t, a), load(t, b)
	for direction, docs := range map[string][2]*contract.Document{"forth": {old, new}, "back": {new, old}} {
		report, err := changes.Compare(docs[0], docs[1])
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range report.Findings {
			if f.Wire != changes.Safe || f.Undecided {
				t.Errorf("%s: %s %s: %s", direction, f.Wire, f.Rule, f.Message)
			}
		}
	}
}

func TestNothingChangesOnTheWire(t *testing.T) {
	for _, name := range releases {
		t.Run(name, func(t *testing.T) {
			root := parse(t, testdocs.Read(t, name))
			respelt, edits := Document(root)
			proveSafe(t, root, respelt)
			for _, e := range edits {
				if e.Pointer == "" || root.At(e.Pointer) == nil {
					t.Errorf("no such place: %+v", e)
				}
			}
			if _, again := Document(respelt); len(edits) == 0 || len(again) > 0 {
				t.Errorf("%d edits, and a second time %+v", len(edits), again)
			}
		})
	}
}
