package borrow

import (
	"bytes"
	"compress/gzip"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

var update = flag.Bool("update", false, "rewrite the schemas from the generated documents")

func parse(t *testing.T, source []byte) *jsontree.Value {
	t.Helper()
	v, err := jsontree.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// streamsOf keeps a document's event streams, and the schemas that they reach.
func streamsOf(t *testing.T, source []byte) []byte {
	whole := parse(t, source)
	cut := parse(t, []byte(`{"openapi":"3.1.0","info":{"title":"opencode's events","version":"0"},"paths":{},"components":{"schemas":{}}}`))
	kept := cut.At("/components/schemas")
	var keep func(*jsontree.Value)
	keep = func(v *jsontree.Value) {
		if ref := v.Get("$ref"); ref.Is(jsontree.String) {
			if name := strings.TrimPrefix(ref.Text, "#/components/schemas/"); kept.Get(name) == nil {
				kept.Set(name, whole.At(ref.Text[1:]))
				kept.Get(name).Walk(keep)
			}
		}
	}
	for _, path := range whole.Get("paths").Members {
		if success := path.Value.At("/get/responses/200"); success.At("/content/text~1event-stream") != nil {
			item := parse(t, []byte(`{"get":{"responses":{}}}`))
			item.At("/get/responses").Set("200", success)
			cut.Get("paths").Set(path.Key, item)
			success.Walk(keep)
		}
	}
	return cut.Append(nil)
}

func TestSchemasAreTheGeneratedOnes(t *testing.T) {
	for _, release := range releases {
		want := streamsOf(t, testdocs.Read(t, "npm-"+release+"-restored"))
		if *update {
			var packed bytes.Buffer
			w := gzip.NewWriter(&packed)
			_, _ = w.Write(want) // a buffer takes all
			_ = w.Close()
			if err := os.WriteFile(fileOf(release), packed.Bytes(), 0o644); err != nil {
				t.Fatal(err)
			}
		} else if got, err := read(release); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v); run go test ./internal/traffic/borrow -run %s -update", fileOf(release), err, t.Name())
		}
	}
}

func TestWhoLends(t *testing.T) {
	for version, want := range map[string][]string{
		"2.1.2": {"2.1.2"}, "2.1.3": {"2.1.2", "2.1.4"}, "2.2.5": {"2.1.4", "2.3.0"}, "2.3.0-beta.1": {"2.1.4", "2.3.0"},
		"2.0.32": nil, "2.4.0": nil, "1.18.29": nil, "0.0.0-dev": nil, "local": nil,
	} {
		lenders, err := For(version)
		var got []string
		for _, l := range lenders {
			got = append(got, l.Release)
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v (%v), want %v", version, got, err, want)
		}
	}
}

func TestAnEventBreaksWhatBothNeighboursRequire(t *testing.T) {
	doc, err := contract.Parse("served", testdocs.Read(t, "served-2.2.5"))
	if err != nil {
		t.Fatal(err)
	}
	lenders, err := For("2.2.5")
	if err != nil {
		t.Fatal(err)
	}
	const terminal = `"id":"pty_1","title":"","command":"","args":[],"cwd":"/","status":"running","sessionID":"ses_1","foregroundProcess":null,` +
		`"size":{"cols":1,"rows":1},"output":{"head":0,"tail":0},"userTitle":null`
	for _, test := range []struct {
		name, eventType, data, finding string
		want                           recorded.Event
	}{
		{"both allow it", "vcs.branch.updated", `{"branch":"main"}`, "", recorded.Event{Borrowed: 1, Lender: "2.3.0"}},
		{"the older allows it", "credential.updated", `{}`, "", recorded.Event{Borrowed: 1, Lender: "2.3.0"}},
		{"the newer allows it", "persistent-pty.added", `{"sessionID":"ses_1","terminal":{"pid":1,` + terminal + `}}`, "", recorded.Event{Borrowed: 1, Lender: "2.3.0"}},
		{"neither does", "persistent-pty.added", `{"sessionID":"ses_1","terminal":{` + terminal + `}}`,
			"event persistent-pty.added: /data/terminal/pid: is required but missing", recorded.Event{Invalid: 1, Lender: "2.3.0"}},
		{"the one that has it does not", "persistent-pty.updated", `{"sessionID":"ses_1"}`,
			"event persistent-pty.updated: /data/terminal: is required but missing", recorded.Event{Invalid: 1, Lender: "2.3.0"}},
		{"neither has it", "gadget.created", `7`, "", recorded.Event{Unchecked: 1}},
	} {
		checker := traffic.NewChecker(api.Of(doc), &traffic.Redactor{})
		checker.Lenders = lenders
		trace, _ := checker.Trace(traffic.Sent{Method: "GET", URI: "/api/event"})
		_, found, err := trace.Events(strings.NewReader(`data: {"id":"evt_1","created":1,"type":"` + test.eventType + `","data":` + test.data + "}\n\n")).Next()
		var messages []string
		for _, f := range found {
			messages = append(messages, f.Message())
		}
		if got := strings.Join(messages, "; "); err != nil || got != test.finding {
			t.Errorf("%s: got %q (%v), want %q", test.name, got, err, test.finding)
		}
		got := checker.Events()[0]
		test.want.Type, test.want.Seen, test.want.Sample = test.eventType, 1, got.Sample
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", test.name, diff)
		}
	}
}
