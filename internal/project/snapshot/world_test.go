package snapshot

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

var (
	noTolerances = []byte(`{"tolerances":[]}`)
	everything   = Acknowledgements{All: true}
)

// A world is a project and, for the git source, a tiny upstream.
type world struct {
	*testing.T
	upstream *upstreamtest.Repo
	project  Project
}

func emptyWorld(t *testing.T) *world {
	return &world{T: t, project: Project{Dir: project.Dir(t.TempDir())}}
}

// tinyWorld has accepted v1.0.0.
func tinyWorld(t *testing.T) *world {
	t.Parallel()
	w := emptyWorld(t)
	w.upstream = upstreamtest.Tiny(t)
	w.init(recipe.Origin{Source: recipe.Git, URL: w.upstream.Dir, Ref: "v1.0.0"})
	return w
}

// ownWorld is a copy of this repository's snapshot.
func ownWorld(t *testing.T) *world {
	w := emptyWorld(t)
	w.check(os.CopyFS(w.path(""), os.DirFS("../../../spec")))
	return w
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) init(origin recipe.Origin) {
	w.Helper()
	change, err := w.project.Init(w.Context(), origin, noTolerances)
	w.check(err)
	w.wantStatus(change, Accepted)
}

func (w *world) prepare(ref string) Change {
	w.Helper()
	change, err := w.project.Prepare(w.Context(), ref, "")
	w.check(err)
	return change
}

func (w *world) candidate(name string) *Candidate {
	w.Helper()
	c, err := w.project.Candidate(name)
	w.check(err)
	return c
}

func (w *world) review() Review {
	w.Helper()
	review, err := w.project.Review(w.Context(), w.candidate(""))
	w.check(err)
	return review
}

func (w *world) apply(name string, acks Acknowledgements) Change {
	w.Helper()
	before := w.files()
	change, err := w.project.Apply(w.Context(), w.candidate(name), acks, tolerance.Known{})
	w.check(err)
	if change.Status != Accepted && !cmp.Equal(before, w.files()) {
		w.Errorf("an apply that ended as %s changed spec", change.Status)
	}
	return change
}

func (w *world) refresh(ref string) *receipt.Receipt {
	w.Helper()
	if prepared := w.prepare(ref); prepared.Status == Refused {
		w.Fatalf("prepare %s: %v", ref, prepared.Refusals)
	}
	change := w.apply("", everything)
	w.wantStatus(change, Accepted)
	return change.Receipt
}

func (w *world) verify(reproduce bool) (findings []checks.Finding) {
	w.Helper()
	verdict, err := w.project.Verify(w.Context(), reproduce)
	w.check(err)
	if verdict.Outcome == checks.Error {
		w.Fatal(verdict.Err())
	}
	for _, stage := range verdict.Stages {
		findings = append(findings, stage.Findings...)
	}
	return findings
}

func (w *world) wantStatus(change Change, want Status) {
	w.Helper()
	if change.Status != want {
		w.Fatalf("status %s, want %s; refusals %v, items %v", change.Status, want, change.Refusals, change.Acknowledge)
	}
}

// wantFinding requires one finding that holds all the words.
func (w *world) wantFinding(findings []checks.Finding, words ...string) {
	w.Helper()
next:
	for _, f := range findings {
		for _, word := range words {
			if !strings.Contains(f.String(), word) {
				continue next
			}
		}
		return
	}
	w.Errorf("no finding with %q in %v", words, findings)
}

func (w *world) wantNone(findings []checks.Finding) {
	w.Helper()
	if len(findings) > 0 {
		w.Fatalf("unexpected findings: %v", findings)
	}
}

func (w *world) wantItems(items []Item, want ...string) {
	w.Helper()
	var got []string
	for _, item := range items {
		got = append(got, item.ID)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		w.Fatalf("items (-want +got):\n%s", diff)
	}
}

func (w *world) files() project.Files {
	w.Helper()
	all, err := project.ReadFolder(w.path(""))
	w.check(err)
	return all
}

func (w *world) path(name string) string {
	return filepath.Join(string(w.project.Dir), project.Shown(name))
}

func (w *world) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(w.path(name))
	w.check(err)
	return string(data)
}

func (w *world) write(name, content string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w *world) replace(name, old, new string) {
	w.Helper()
	if !strings.Contains(w.read(name), old) {
		w.Fatalf("%s does not contain %q", name, old)
	}
	w.write(name, strings.Replace(w.read(name), old, new, 1))
}

// forge edits the receipt, and mends every hash that would show it offline.
func (w *world) forge(edit func(*receipt.Receipt)) {
	w.Helper()
	d := &draft{files: w.files()}
	var err error
	d.receipt, err = receipt.Parse(project.Receipt, d.files[project.Receipt])
	w.check(err)
	d.receipt.NormalizedDocumentSHA256 = project.Sum(d.files[project.Document])
	edit(d.receipt)
	w.check(d.seal())
	w.write(project.Receipt, string(d.files[project.Receipt]))
	w.write(project.Summary, string(d.files[project.Summary]))
}

// watch replaces the watch list with one anchor for each upstream path.
func (w *world) watch(pathsAndAnchors ...string) {
	w.Helper()
	var sources []sourcewatch.Source
	for i := 0; i < len(pathsAndAnchors); i += 2 {
		path := pathsAndAnchors[i]
		sources = append(sources, sourcewatch.Source{
			Path: path, SHA256: project.Sum([]byte(w.upstream.Read(path))),
			Anchors: []sourcewatch.Anchor{{Text: pathsAndAnchors[i+1], Behavior: "relied on"}},
		})
	}
	data, err := watchlist.Marshal(sources)
	w.check(err)
	w.write(project.Watches, string(data))
}

// tinyPatch links the event payload, and also slips in a title.
const tinyPatch = `diff --git a/packages/schema/src/index.ts b/packages/schema/src/index.ts
--- a/packages/schema/src/index.ts
+++ b/packages/schema/src/index.ts
@@ -6,6 +6,8 @@
   EventEncoded: {
     type: "string",
     contentMediaType: "application/json",
+    contentSchema: { $ref: "#/components/schemas/Event" },
+    title: "slipped in",
   },
   Session: {
     type: "object",
`

var tinyManifest = fmt.Sprintf(`{
  // A manifest may have comments and trailing commas.
  "order": 10, "patch": "001-event.patch", "sha256": %q,
  "upstreamReport": "not reported", "retirement": "when upstream links the payload",
  "touches": ["packages/schema/src/index.ts"],
  "repairPredicate": {"type": "componentLacksKeyword", "components": ["EventEncoded"], "keyword": "contentSchema"},
}`, project.Sum([]byte(tinyPatch)))

func (w *world) addPatch() {
	w.write("patches/001-event.patch", tinyPatch)
	w.write("patches/001-event.json", tinyManifest)
}

// release publishes an upstream whose document differs harmlessly.
func (w *world) release(tag string) (commit string) {
	w.upstream.Replace(upstreamtest.API, `title: "opencode`, `title: "opencode `+tag)
	return w.upstream.Release(tag)
}
