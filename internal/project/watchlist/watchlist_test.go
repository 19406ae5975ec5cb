package watchlist

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

type revision map[string][]byte

func (r revision) ReadUpstream(context.Context, []string) (map[string][]byte, error) { return r, nil }

func (r revision) ListUpstream(context.Context, string) ([]string, error) {
	return slices.Sorted(maps.Keys(r)), nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func anchors(texts ...string) []sourcewatch.Anchor {
	return must(Anchors(texts, []string{"relied on"}, []string{"pty"}))
}

func TestAddRepinRemove(t *testing.T) {
	old := revision{"src/a.ts": []byte("one\ntwo\n"), "src/b.ts": []byte("three\n")}
	l := must(Parse(project.Watches, []byte("{\"sources\": []}")))
	must(l.Add(t.Context(), old, `.\src\a.ts`, anchors("one")))
	must(l.Add(t.Context(), old, "src/a.ts", anchors("one", "two")))
	must(l.Add(t.Context(), old, "src/b.ts", anchors("three")))
	data := must(l.Bytes())
	schema := must(jsonschema.NewCompiler().Compile("../../../schemas/source-watch.schema.json"))
	if err := schema.Validate(must(jsonschema.UnmarshalJSON(bytes.NewReader(data)))); err != nil {
		t.Error(err)
	}
	l = must(Parse(project.Watches, bytes.Replace(data, []byte(`"src/a.ts",`), []byte(`"src/a.ts", /* ours */`), 1)))
	if len(l.Sources) != 2 || len(l.Sources[0].Anchors) != 2 || !NewReport(must(sourcewatch.Observe(t.Context(), old, l.Sources))...).Holds() {
		t.Fatalf("after adding:\n%s", data)
	}

	new := revision{"lib/a.ts": []byte("one\ntwo\nmore\n"), "src/b.ts": []byte("four\n")}
	data = must(l.Repin(must(sourcewatch.Compare(t.Context(), old, new, l.Sources))))
	repinned := must(Parse(project.Watches, data))
	seen := must(sourcewatch.Observe(t.Context(), new, repinned.Sources))
	if seen[0].Status != sourcewatch.Unchanged || seen[1].Pinned != l.Sources[1].SHA256 || !bytes.Contains(data, []byte("/* ours */")) {
		t.Errorf("after re-pinning: %v\n%s", seen, data)
	}

	recorded := []receipt.WatchedSource{{Path: "src/a.ts", Anchors: []receipt.Anchor{{Text: "two"}}}}
	if r := must(l.Remove("src/a.ts", "one", recorded)); r.Recorded || len(l.Sources[0].Anchors) != 1 {
		t.Errorf("after removing one anchor: %+v, %+v", r, l.Sources)
	}
	if r := must(l.Remove("src/a.ts", "two", recorded)); !r.Recorded || len(l.Sources) != 1 {
		t.Errorf("after removing the last anchor: %+v, %+v", r, l.Sources)
	}
}

func TestAddRefuses(t *testing.T) {
	rev := revision{"src/socket.ts": []byte("const Ticket = 1\n")}
	for want, c := range map[string][2]string{
		`did you mean "src/socket.ts"?`: {"socket.ts", "Ticket"},
		"is a folder":                   {"src", "Ticket"},
		"relative to upstream's root":   {"../src/socket.ts", "Ticket"},
		"case counts":                   {"src/socket.ts", "ticket"},
		"spacing counts":                {"src/socket.ts", "Ticket=1"},
		"copy the text exactly":         {"src/socket.ts", "cursor"},
	} {
		var l List
		if _, err := l.Add(t.Context(), rev, c[0], anchors(c[1])); !badinput.Is(err) || !strings.Contains(err.Error(), want) || l.Sources != nil {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	const anchor = `{"text":"t","behavior":"b"}`
	source := func(path, anchors string) string {
		return `{"path":"` + path + `","sha256":"0","anchors":[` + anchors + `]}`
	}
	for want, sources := range map[string]string{
		"source-watch.json:2: a is watched twice (first on line 1)": source("a", anchor) + ",\n" + source("a", anchor),
		`"anchors" must not be empty`:                               source("a", ""),
		`the anchor "t" twice`:                                      source("a", anchor+","+anchor),
		"relative to upstream's root":                               source("/a", anchor),
		`did you mean "behavior"?`:                                  source("a", `{"text":"t","behaviour":"b"}`),
	} {
		if _, err := Parse(project.Watches, []byte(`{"sources":[`+sources+`]}`)); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}
