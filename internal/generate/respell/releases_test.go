package respell

import (
	"bytes"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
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

var eachRule = flag.Bool("each-rule", false, "prove each rule by itself on every real document")

func TestEachRuleChangesNothingOnTheWire(t *testing.T) {
	if !*eachRule {
		t.Skip("needs -each-rule, since it takes 20 s")
	}
	for _, name := range releases {
		root := parse(t, testdocs.Read(t, name))
		for _, r := range rules {
			t.Run(name+"/"+r.name, func(t *testing.T) {
				if respelt, edits := apply(root, []rule{r}); edits != nil {
					proveSafe(t, root, respelt)
				}
			})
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

func TestCountersAndOrderDoNotShow(t *testing.T) {
	original := testdocs.Read(t, "npm-2.1.2-restored")
	// What a release does that meets the same schemas in another order.
	shifted := parse(t, regexp.MustCompile(`_\d+"`).ReplaceAllFunc(original, func(end []byte) []byte {
		n, _ := strconv.Atoi(string(end[1 : len(end)-1]))
		return fmt.Appendf(nil, `_%d"`, 100-n)
	}))
	slices.Reverse(shifted.At("/components/schemas").Members)
	root := parse(t, original)
	before := root.Append(nil)
	want, _ := Document(root)
	if got, _ := Document(shifted); spelling(got) != spelling(want) {
		t.Error("the result differs")
	}
	if again, _ := Document(root); !bytes.Equal(root.Append(nil), before) || !bytes.Equal(again.Append(nil), want.Append(nil)) {
		t.Error("the input was changed, or two runs differ")
	}
}

func TestAComponentChangesOnlyWithItsSource(t *testing.T) {
	changed := func(old, new *jsontree.Value) (names []string) {
		for _, m := range old.At("/components/schemas").Members {
			if now := new.At("/components/schemas").Get(m.Key); now == nil {
				t.Errorf("%s is gone", m.Key)
			} else if !bytes.Equal(now.Append(nil), m.Value.Append(nil)) {
				names = append(names, m.Key)
			}
		}
		return names
	}
	old, new := parse(t, testdocs.Read(t, "npm-2.1.2-restored")), parse(t, testdocs.Read(t, "npm-2.1.4-restored"))
	oldRespelt, _ := Document(old)
	newRespelt, _ := Document(new)
	sources, results := changed(old, new), changed(oldRespelt, newRespelt)
	for _, name := range results {
		if !slices.ContainsFunc(sources, func(source string) bool { return name == source || strings.HasPrefix(name, source+".") }) {
			t.Errorf("%s changed, and upstream changed only %q", name, sources)
		}
	}
	if len(results) == 0 {
		t.Error("nothing changed")
	}
}

// BenchmarkDocument respells 2.1.2, and ten of it under different names in one document.
func BenchmarkDocument(b *testing.B) {
	for _, times := range []int{1, 10} {
		root := parse(b, []byte(`{"paths": {}, "components": {"schemas": {}}}`))
		for i := range times {
			prefix := string(rune('a' + i))
			part := parse(b, []byte(strings.NewReplacer(refPrefix, refPrefix+prefix, `"operationId": "`, `"operationId": "`+prefix).
				Replace(string(testdocs.Read(b, "npm-2.1.2-restored")))))
			for _, pointer := range []string{"/paths", "/components/schemas"} {
				for _, m := range part.At(pointer).Members {
					root.At(pointer).Members = append(root.At(pointer).Members, member(prefix+m.Key, m.Value))
				}
			}
		}
		b.Run(fmt.Sprint(times, "x"), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Document(root)
			}
		})
	}
}
