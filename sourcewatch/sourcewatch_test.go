package sourcewatch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/bluekeyes/go-gitdiff/gitdiff"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

type revision map[string]string

// unfetchable stands for a file that is listed but cannot be had.
const unfetchable = "\x00unfetchable"

func (r revision) ReadUpstream(_ context.Context, paths []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, path := range paths {
		if text, ok := r[path]; text == unfetchable {
			return nil, errors.New("connection refused")
		} else if ok {
			files[path] = []byte(text)
		}
	}
	return files, nil
}

func (r revision) ListUpstream(context.Context, string) ([]string, error) {
	return slices.Sorted(maps.Keys(r)), nil
}

func numbered(word string, n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "%s line %d;\n", word, i)
	}
	return b.String()
}

func watch(rev revision, path string, anchors ...string) Source {
	s := Source{Path: path, SHA256: digest([]byte(rev[path]))}
	for _, text := range anchors {
		s.Anchors = append(s.Anchors, Anchor{Text: text, Behavior: "relied on"})
	}
	return s
}

func TestCompareTellsTheFatesApart(t *testing.T) {
	text := numbered("pty", 20)
	lacking := strings.Replace(text, "pty line 3;", "gone", 1)
	for name, c := range map[string]struct {
		new     revision
		status  Status
		movedTo string
		says    string
	}{
		"unchanged":              {revision{"a.ts": text}, Unchanged, "", "a.ts: unchanged"},
		"changed":                {revision{"a.ts": text + "more\n"}, Changed, "", "changed: pinned as"},
		"line endings":           {revision{"a.ts": strings.ReplaceAll(text, "\n", "\r\n")}, Changed, "", "changed"},
		"anchor lost":            {revision{"a.ts": lacking}, AnchorLost, "", `anchor lost: "pty line 3;"`},
		"anchor in another case": {revision{"a.ts": strings.ToUpper(text)}, AnchorLost, "", "anchor lost"},
		"emptied":                {revision{"a.ts": ""}, AnchorLost, "", "anchor lost"},
		"anchor elsewhere":       {revision{"a.ts": lacking, "b.ts": "pty line 3;"}, AnchorLost, "", "(now in b.ts)"},
		"moved":                  {revision{"x/b.js": text, "a2.ts": text + "more\n"}, Moved, "x/b.js", "with the same content"},
		"moved and changed":      {revision{"b.ts": text + numbered("new", 40), "c.ts": lacking}, Moved, "b.ts", "and changed"},
		"moved, anchor lost":     {revision{"b.ts": lacking + numbered("new", 40)}, AnchorLost, "b.ts", "moved to b.ts, anchor lost"},
		"deleted":                {revision{"b.ts": numbered("other", 20)}, Deleted, "", "deleted"},
		"deleted, twin stays":    {revision{"twin.ts": text}, Deleted, "", "deleted"},
		"deleted, only quoted":   {revision{"b.ts": numbered("other", 50) + "pty line 3; pty line 9;"}, Deleted, "", "(now in b.ts)"},
	} {
		t.Run(name, func(t *testing.T) {
			old := revision{"a.ts": text, "twin.ts": text, "z.ts": "last"}
			c.new["z.ts"] = "last"
			got, err := Compare(t.Context(), old, c.new, []Source{watch(old, "a.ts", "pty line 3;", "pty line 9;"), watch(old, "z.ts", "last")})
			if err != nil {
				t.Fatal(err)
			}
			o := got[0]
			if o.Status != c.status || o.MovedTo != c.movedTo || !strings.Contains(o.String(), c.says) {
				t.Errorf("got %s to %q: %s", o.Status, o.MovedTo, o)
			}
			if (o.Diff == "") != (o.SHA256 == o.Pinned) {
				t.Errorf("hash %s, pinned %s, but the diff is %q", o.SHA256, o.Pinned, o.Diff)
			}
			if got[1].Status != Unchanged {
				t.Errorf("the next source is %s", got[1])
			}
		})
	}
}

func TestNotFetchedIsNeverDeleted(t *testing.T) {
	old := revision{"a.ts": "text"}
	for _, new := range []revision{{"a.ts": unfetchable}, {"b.ts": unfetchable}} {
		got, err := Compare(t.Context(), old, new, []Source{watch(old, "a.ts", "text")})
		if err == nil || !strings.Contains(err.Error(), "not fetched") {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestTwoFilesDoNotMoveToOnePlace(t *testing.T) {
	old := revision{"a.ts": "text", "b.ts": "text"}
	got, err := Compare(t.Context(), old, revision{"c.ts": "text"}, []Source{watch(old, "a.ts", "text"), watch(old, "b.ts", "text")})
	if err != nil || got[0].Status != Moved || got[1].Status != Deleted {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAnAnchorInSeveralPlacesIsWarnedOf(t *testing.T) {
	rev := revision{"a.ts": "one\ntwo\none one\n"}
	got, err := Observe(t.Context(), rev, []Source{watch(rev, "a.ts", "one", "two")})
	if err != nil {
		t.Fatal(err)
	}
	want := []string{`a.ts: anchor "one" matches in 3 places (lines 1, 3, 3); choose a longer text`}
	if diff := cmp.Diff(want, got[0].Warnings()); diff != "" || got[0].Status != Unchanged {
		t.Errorf("%s\n%s", got[0], diff)
	}
}

func TestDiffShowsAndMarksAnchors(t *testing.T) {
	old := revision{"a.ts": numbered("x", 14)}
	new := revision{"a.ts": strings.Replace(old["a.ts"], "x line 14;\n", "x line 14; // new", 1)}
	got, err := Compare(t.Context(), old, new, []Source{watch(old, "a.ts", "x line 1;\nx line 2;", "x line 14;")})
	if err != nil {
		t.Fatal(err)
	}
	want := `--- a/a.ts
+++ b/a.ts
@@ -1,5 +1,5 @@
 x line 1;  <== anchor
 x line 2;  <== anchor
 x line 3;
 x line 4;
 x line 5;
@@ -11,4 +11,4 @@
 x line 11;
 x line 12;
 x line 13;
-x line 14;  <== anchor
+x line 14; // new  <== anchor
\ No newline at end of file
`
	if diff := cmp.Diff(want, got[0].Diff); diff != "" {
		t.Error(diff)
	}
	if got := unified(Observation{Path: "a"}, []byte("\xff"), []byte("\xfe")); got != "Binary files a/a and b/a differ\n" {
		t.Errorf("binary files: %q", got)
	}
}

// Another library's patch is the judge of the hunks.
func TestDiffTurnsOldIntoNew(t *testing.T) {
	texts := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "é\r\n", "\n", "d"}), 1, 40), func(lines []string) string {
		return strings.Join(lines, "")
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		if before == after {
			return
		}
		diff := unified(Observation{Path: "f"}, []byte(before), []byte(after))
		files, _, err := gitdiff.Parse(strings.NewReader(diff))
		if err != nil || len(files) != 1 {
			t.Fatalf("%v\n%s", err, diff)
		}
		var got strings.Builder
		if err := gitdiff.Apply(&got, strings.NewReader(before), files[0]); err != nil || got.String() != after {
			t.Fatalf("got %q, %v\n%s", got.String(), err, diff)
		}
	})
}
