package snapshot

import (
	"errors"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// choosyWorld has declined session.get, pinned it and two components, and
// watches files. The anchors of each are named after the operation of their cases.
func choosyWorld(t *testing.T, watched map[string][]string) *world {
	t.Parallel()
	w := emptyWorld(t)
	w.project.Concerns = func(_ *contract.Document, cases []string) []string { return cases }
	w.upstream = upstreamtest.Tiny(t)
	var sources []sourcewatch.Source
	for file, anchors := range watched {
		w.upstream.Write(file, "// "+file+"\n"+strings.Join(anchors, "\n")+"\n")
		source := sourcewatch.Source{Path: file, SHA256: project.Sum([]byte(w.upstream.Read(file)))}
		for _, text := range anchors {
			anchor := sourcewatch.Anchor{Text: text, Behavior: "relied on"}
			if text != "no cases" {
				anchor.Cases = []string{text}
			}
			source.Anchors = append(source.Anchors, anchor)
		}
		sources = append(sources, source)
	}
	slices.SortFunc(sources, func(a, b sourcewatch.Source) int { return strings.Compare(a.Path, b.Path) })
	w.upstream.Release("v1.0.0")
	w.init(recipe.Origin{Source: recipe.Git, URL: w.upstream.Dir, Ref: "v1.0.0"})
	list, err := watchlist.Marshal(sources)
	w.check(err)
	w.write(project.Watches, string(list))
	_, err = w.project.EditCuration(t.Context(), func(_ *Snapshot, ed *curation.Editor) error {
		return errors.Join(ed.SetState([]string{"session.get"}, curation.Declined, "unused", false),
			ed.AddPin("session.get", false, "ours"), ed.AddPin("Session", true, "ours"), ed.AddPin("Event", true, "no operation refers to it"))
	})
	w.check(err)
	return w
}

// wantAsks compares ids without the hash that ends a finding's.
func (w *world) wantAsks(change Change, asked, unasked []string) {
	w.Helper()
	name := func(item Item) string {
		if item.Kind == BreakingChange {
			return item.ID[:strings.LastIndex(item.ID, "-")]
		}
		return item.ID
	}
	got := make([][]string, 2)
	for _, item := range change.Acknowledge {
		got[0] = append(got[0], name(item))
	}
	for _, u := range change.Unasked {
		got[1] = append(got[1], name(u.Item))
	}
	if diff := cmp.Diff([][]string{asked, unasked}, got); diff != "" {
		w.Fatalf("asked, unasked (-want +got):\n%s", diff)
	}
}

func TestWhatReachesOnlyDeclinedOperationsIsNotAsked(t *testing.T) {
	w := choosyWorld(t, map[string][]string{"a.ts": {"GET /api/session"}, "b.ts": {"session.get"}, "c.ts": {"session.get"}})
	w.upstream.Replace(upstreamtest.Schemas, `id: { type: "string" }`, `id: { type: "number" }`)
	w.upstream.Replace("a.ts", "//", "// edited")
	w.upstream.Replace("b.ts", "session.get", "rewritten")
	w.upstream.Remove("c.ts")
	w.upstream.Release("v1.1.0")
	w.wantAsks(w.prepare("v1.1.0"), nil, []string{"breaking:type-changed", "pin:session.get", "pin:Session", "anchor:b.ts", "anchor:c.ts", "watch:a.ts"})
	w.wantStatus(w.apply("", Acknowledgements{}), Accepted)
	w.wantNone(w.verify(true))
	w.wantSchema("candidate", w.read("../.ocsnap/candidates/"+w.candidate("").ID+"/"+recordFile))

	w.upstream.Replace(upstreamtest.API, `"/api/session"`, `"/api/thread"`)
	w.upstream.Replace(upstreamtest.API, `"session.get"`, `"thread.get"`)
	w.upstream.Replace(upstreamtest.Schemas, `id: { type: "number" }`, `id: { type: "boolean" }`)
	w.upstream.Release("v1.2.0")
	// The component now serves an operation that is pending, and so in scope.
	w.wantAsks(w.prepare("v1.2.0"), []string{"pin:Session"}, []string{"breaking:operation-removed", "row:pins/session.get", "row:declined/session.get"})
}

func TestWhatMayReachAnOperationInScopeIsAsked(t *testing.T) {
	w := choosyWorld(t, map[string][]string{
		"both.ts": {"session.get", "event.subscribe"}, "half.ts": {"session.get", "event.subscribe"},
		"unknown.ts": {"no.such"}, "unlinked.ts": {"session.get", "no cases"},
	})
	w.upstream.Replace(upstreamtest.Schemas, `type: { type: "string" }`, `type: { type: "number" }`)
	w.upstream.Replace(upstreamtest.API, `operationId: "event.subscribe",`, `operationId: "event.subscribe", parameters: [{ name: "q", in: "query", required: true }],`)
	for _, file := range []string{"both.ts", "unknown.ts", "unlinked.ts"} {
		w.upstream.Replace(file, "//", "// edited")
	}
	w.upstream.Replace("half.ts", "session.get", "rewritten")
	w.upstream.Release("v1.1.0")
	w.wantAsks(w.prepare("v1.1.0"),
		[]string{"breaking:parameter-added", "pin:Event", "watch:both.ts", "watch:half.ts", "watch:unknown.ts", "watch:unlinked.ts"}, []string{"anchor:half.ts"})

	w.wantItems(w.apply("", Acknowledgements{Items: []string{"watch:*", "breaking:*", "anchor:*"}}).Acknowledge, "pin:Event")
	for _, nothing := range []string{"row:*", "watch", "watch:both.t."} {
		if _, err := w.project.Apply(t.Context(), w.candidate(""), Acknowledgements{Items: []string{"*", nothing}}, tolerance.Known{}); !badinput.Is(err) {
			t.Errorf("--ack %s: %v", nothing, err)
		}
	}
	w.wantStatus(w.apply("", Acknowledgements{Items: []string{"*"}}), Accepted)
	w.wantNone(w.verify(true))
}

// realEdits holds the watched files of 2.0.12 whose code changed in each release.
var realEdits = map[string][]string{
	"2.0.18": {"service-contender-yepdgb80.js"},
	"2.0.28": {"pty.js", "persistent-pty.js", "event.js", "event.js", "service.js", "contract-a7ekbhcb.js"},
	"2.0.32": {"pty.js", "persistent-pty.js"},
	"2.1.4":  {"service-probe-032v66at.js"},
	"2.3.0":  {"persistent-pty.js", "event.js", "contract-8bbb028w.js", "contract-gne7h7mq.js", "service.js"},
}

func (w *world) wantWatchesAsked(version string) {
	w.Helper()
	s, err := w.project.Accepted(w.Context())
	w.check(err)
	var got []string
	for _, ack := range s.Receipt.Acknowledged {
		if strings.HasPrefix(ack.Item, "watch:") {
			got = append(got, path.Base(ack.Item))
		}
	}
	if diff := cmp.Diff(realEdits[version], got); diff != "" {
		w.Errorf("%s: watches that were asked about (-want +got):\n%s", version, diff)
	}
}
