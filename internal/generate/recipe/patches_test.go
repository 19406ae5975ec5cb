package recipe_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
	"github.com/ocsnap/ocsnap/receipt"
)

// Lines of the tiny repository, and their repairs.
const (
	mediaType = `    contentMediaType: "application/json",`
	linked    = mediaType + ` contentSchema: { $ref: "#/components/schemas/Event" },`
	session   = `  Session: {`
	media     = `  Media: { type: "string" }, Session: {`

	lacksLink  = `{"type": "componentLacksKeyword", "components": ["EventEncoded"], "keyword": "contentSchema"}`
	lacksMedia = `{"type": "componentAbsent", "components": ["Media"]}`
)

func (s spec) withLink() spec {
	return s.withPatch(10, "link", upstreamtest.Schemas, mediaType, linked, lacksLink)
}

func TestPatchesApplyInOrder(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	// By name this one would come first, and find nothing to edit.
	s := gitSpec(repo).withPatch(30, "a-format", upstreamtest.Schemas, media, strings.Replace(media, "{", `{ format: "uri",`, 1),
		`{"type": "componentLacksKeyword", "components": ["Media"], "keyword": "format"}`)
	result := produce(t, s.withLink().withPatch(20, "media", upstreamtest.Schemas, session, media, lacksMedia).recipe(t))

	var got []string
	pristine := []receipt.File{{Path: upstreamtest.Schemas, SHA256: hash([]byte(repo.Read(upstreamtest.Schemas)))}}
	for _, applied := range append([]recipe.Applied{{Document: result.Baseline, Preimages: pristine}}, result.Patches...) {
		has := func(text string) bool { return bytes.Contains(applied.Document, []byte(text)) }
		got = append(got, fmt.Sprint(applied.Patch.Name, ":", has("contentSchema"), has("Media\""), has("uri")))
		if diff := cmp.Diff(pristine, applied.Preimages); diff != "" {
			t.Error(diff)
		}
	}
	want := []string{":false false false", "link:true false false", "media:true true false", "a-format:true true true"}
	if diff := cmp.Diff(want, got); diff != "" || !bytes.Equal(result.Document, result.Patches[2].Document) {
		t.Errorf("the document after each patch (-want +got):\n%s", diff)
	}
}

func TestRunRefusesPatches(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	with := func(old, new, predicate string) spec {
		return gitSpec(repo).withPatch(20, "p", upstreamtest.Schemas, old, new, predicate)
	}
	for kind, c := range map[string]struct {
		spec spec
		text string
	}{
		// Upstream's repair may have taken the touched file with it.
		"patch-repaired": {gitSpec(repo).withPatch(1, "p", "gone.ts", "a", "b", `{"type": "componentAbsent", "components": ["Session"]}`),
			"`ocsnap patch retire p`"},
		"patch-partly-repaired":  {with(session, media, `{"type": "componentAbsent", "components": ["Session", "Media"]}`), "repaired Session, but not Media"},
		"patch-target-missing":   {with(session, media, strings.Replace(lacksLink, "EventEncoded", "Gone", 1)), "nothing to repair at Gone"},
		"patch-conflict":         {with(session+" ", media, lacksMedia), "hunk 1 (line 1) matches nowhere"},
		"patch-ineffective":      {with(session, media, lacksLink), "does not repair EventEncoded"},
		"patch-breaks-generator": {with(session, "  Session: {{", lacksMedia), "index.ts"},
		"patch-redundant":        {with(session, media, lacksLink).withLink(), "an earlier patch already repairs EventEncoded"},
		"patch-undoes-repair":    {with(linked, "  }, Media: {", lacksMedia).withLink(), "undoes what link repaired"},
		"not-deterministic":      {with(session, "  Media: { const: Math.random() }, Session: {", lacksMedia), "two runs differ"},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			wantRefusal(t, run(t, c.spec.recipe(t)).Refusals, kind, c.text)
		})
	}
}

func offlineSpec() spec {
	return spec{"recipe.json": `{"source": "git", "git": {"url": "upstream"}}`}.withLink()
}

func TestCheckRefusesPatches(t *testing.T) {
	const patch, manifest = "patches/link.patch", "patches/link.json"
	for name, c := range map[string]struct {
		spoil      func(spec)
		kind, text string
	}{
		"one changed byte": {func(s spec) { s.replace(t, patch, "Event", "event") }, "patch-hash", "spec/patches/link.patch: its SHA-256 is"},
		"CRLF":             {func(s spec) { s[patch] = strings.ReplaceAll(s[patch], "\n", "\r\n") }, "patch-hash", ".gitattributes"},
		"no diff":          {func(s spec) { delete(s, patch) }, "patch-missing", "link.json names it"},
		"no manifest":      {func(s spec) { delete(s, manifest) }, "patch-orphan", "spec/patches/link.patch"},
		"unlisted file":    {func(s spec) { s.replace(t, manifest, "index.ts", "other.ts") }, "patch-touches", "it touches " + upstreamtest.Schemas},
		"untouched file":   {func(s spec) { s.replace(t, manifest, `"touches": [`, `"touches": ["a",`) }, "patch-touches", "lists a, "},
		"other preimage":   {func(s spec) { s.replace(t, manifest, "{", `{"preimages": [{"path": "a"}],`) }, "patch-touches", "preimages of a"},
		"outside the tree": {func(s spec) { s.withPatch(1, "link", "../a", "a", "b", lacksLink) }, "patch-malformed", "outside the tree"},
		"server source": {func(s spec) { s["recipe.json"] = `{"source": "server", "server": {"version": "2.2.5"}}` },
			"patch-unsupported", "takes no patches"},
	} {
		t.Run(name, func(t *testing.T) {
			s := offlineSpec()
			if refusals := s.recipe(t).Check(nil); len(refusals) > 0 {
				t.Fatal(refusals)
			}
			c.spoil(s)
			// Run gets no further than Check, so it needs no upstream.
			wantRefusal(t, run(t, s.recipe(t)).Refusals, c.kind, c.text)
		})
	}
}

func TestManifestHashCoversMeaningAlone(t *testing.T) {
	hashAfter := func(old, new string) string {
		return offlineSpec().replace(t, "patches/link.json", old, new).recipe(t).Patches()[0].ManifestSHA256
	}
	if plain := hashAfter("{", "{"); plain != hashAfter("{", "\uFEFF{ // why\r\n") || plain == hashAfter("contentSchema", "type") {
		t.Error("the hash must move with the predicate, and not with a comment")
	}
}

func TestWithEditsFromAWorkTree(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	r := gitSpec(repo).withLink().recipe(t)
	repo.Write("packages/protocol/old.ts", "no line feed")
	repo.Release("v1.1.0")
	dir := filepath.Join(t.TempDir(), "work")
	if refusals, err := retarget(t, r, "v1.1.0", "").Checkout(t.Context(), dir); err != nil || len(refusals) > 0 {
		t.Fatal(refusals, err)
	}
	if _, err := r.Checkout(t.Context(), dir); !badinput.Is(err) {
		t.Errorf("a work tree was overwritten: %v", err)
	}
	draft := recipe.Draft{Name: "media", UpstreamReport: "report", Retirement: "soon"}
	if _, _, err := r.WithEdits(t.Context(), dir, draft); !badinput.Is(err) || !strings.Contains(err.Error(), "no edits") {
		t.Errorf("got %v", err)
	}

	tree := repo.At(dir)
	tree.Remove("packages/protocol/old.ts")
	tree.Write("packages/schema/src/média type.ts", "export const Media = {}\r\n")
	tree.Write(upstreamtest.Schemas+"~", "an editor's backup")
	tree.Write(upstreamtest.Document, "generated by hand")
	if _, result, err := r.WithEdits(t.Context(), dir, draft); err != nil {
		t.Fatal(err)
	} else {
		wantRefusal(t, result.Refusals, "patch-ineffective", "change nothing in the document")
	}

	tree.Replace(upstreamtest.Schemas, "export const schemas = {", "import { Media } from \"./média type\"\nexport const schemas = {\n  Media,")
	next, result, err := r.WithEdits(t.Context(), dir, draft)
	if err != nil || len(result.Refusals) > 0 {
		t.Fatal(result, err)
	}
	want := []receipt.File{
		{Path: "packages/protocol/old.ts", SHA256: hash([]byte("no line feed"))},
		{Path: upstreamtest.Schemas, SHA256: hash([]byte(repo.Read(upstreamtest.Schemas)))},
		{Path: "packages/schema/src/média type.ts"},
	}
	if diff := cmp.Diff([][]receipt.File{want, want}, [][]receipt.File{next.Patches()[1].Preimages, result.Patches[1].Preimages}); diff != "" {
		t.Error(diff)
	}
	s := specOf(next)
	if !strings.Contains(s["patches/011-media.json"], `"/components/schemas/Media"`) || s["recipe.json"] != specOf(r)["recipe.json"] {
		t.Errorf("got %v", s)
	}
	satisfiesSchema(t, "patch", s["patches/011-media.json"])
}

func TestWithEditsFromAClone(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	r := gitSpec(repo).recipe(t)
	repo.Replace(upstreamtest.API, `in: "query",`, `in: "query", style: "deepObject",`)
	repo.Replace("packages/app/src/app.ts", "no generator", "no sparse checkout")
	draft := recipe.Draft{Name: "style", UpstreamReport: "report", Retirement: "soon", Predicate: []byte(lacksLink)}
	next, result, err := r.WithEdits(t.Context(), repo.Dir, draft)
	if err != nil || next != nil {
		t.Fatal(next, err)
	}
	wantRefusal(t, result.Refusals, "patch-ineffective", "does not repair EventEncoded")

	draft.Predicate = []byte(`{"type": "parameterLacksStyle", "operations": ["session.get"], "parameter": "location", "style": "deepObject"}`)
	if next, result, err = r.WithEdits(t.Context(), repo.Dir, draft); err != nil || len(result.Refusals) > 0 {
		t.Fatal(result, err)
	}
	// git agrees that the patch is the whole of the edits.
	patch := filepath.Join(t.TempDir(), "patch")
	if err := os.WriteFile(patch, next.Files()["patches/001-style.patch"], 0o644); err != nil {
		t.Fatal(err)
	}
	repo.Git("apply", "--reverse", patch)
	if left := repo.Git("status", "--porcelain"); left != "" {
		t.Errorf("the patch left out %s", left)
	}
}

func TestWithEditsChecksTheDraftFirst(t *testing.T) {
	for want, draft := range map[string]recipe.Draft{
		"cannot name a patch": {Name: "../p", UpstreamReport: "r", Retirement: "r"},
		"named link already":  {Name: "link", UpstreamReport: "r", Retirement: "r"},
		"upstream report":     {Name: "p", UpstreamReport: " ", Retirement: "r"},
		"needs a retirement":  {Name: "p", UpstreamReport: "r"},
		"the predicate":       {Name: "p", UpstreamReport: "r", Retirement: "r", Predicate: []byte("{")},
		"not a work tree":     {Name: "p", UpstreamReport: "r", Retirement: "r"},
	} {
		if _, _, err := offlineSpec().recipe(t).WithEdits(t.Context(), t.TempDir(), draft); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestBuiltinMakesRoomForTheUsersPatches(t *testing.T) {
	s := spec{"recipe.json": `{"source": "npm", "npm": {"version": "2.1.2"}}`}.withPatch(1, "mine", "a", "a", "b", lacksLink)
	r := withBuiltin(t, s.recipe(t), "sse-payloads")
	if added := r.Patches()[1]; added.Order != 2 || added.File != "002-sse-payloads.patch" || added.SHA256 != recipe.Builtins()[0].SHA256 {
		t.Errorf("got %+v", added)
	}
	for name, r := range map[string]*recipe.Recipe{"sse-payloads": r, "unknown": r, "artifact-location-style": offlineSpec().recipe(t)} {
		if _, err := r.WithBuiltin(name); !badinput.Is(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
