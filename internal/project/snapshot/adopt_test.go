package snapshot

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/testrig/testdocs"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

const publishedCommit = "68bc26b7da1990ce10ffecfbc1e09eb13aa5d824"

// sdkWorld is a spec folder as the .NET SDK's tool writes it, with the figures
// that it published for v2.1.4 and a stand-in for its patch.
func sdkWorld(t *testing.T, schema int) *world {
	w := emptyWorld(t)
	w.write(project.Document, string(testdocs.Read(t, "npm-2.1.4-restored")))
	w.write("patches/001-event.patch", tinyPatch)
	w.write("patches/001-event.json", strings.Replace(tinyManifest, `"EventEncoded"`, `"V2EventEncoded"`, 1))
	w.write(project.Summary, "# Ours\n\nDate: 2026-01-01\n\n| Fact | Value |\n|---|---|\n"+
		"| Upstream release tag | `v2.1.4` |\n| Commit | `"+publishedCommit+"` |\n")

	anchor := `"behavior": "tickets", "anchor": {"type": "contains", "text": "a \u003C b"}`
	watchSchema, matched, tag := 1, `"anchorMatched": true`, `"releaseTag": "v2.1.4",`
	switch schema {
	case 1:
		tag = ""
	case 3:
		anchor = `"behaviors": [{"owner": "opencode-agents-ai", ` + anchor + `},]`
		watchSchema, matched = 2, `"anchors": [{"text": "a < b", "matched": true}]`
	}
	w.write(project.Watches, fmt.Sprintf(`{"schemaVersion": %d, /* ours */ "sources": [{"path": "src/pty.ts", "sha256": %q, %s},]}`,
		watchSchema, project.Sum([]byte("pty")), anchor))
	w.write(project.Receipt, fmt.Sprintf(`{
  "schemaVersion": %d, %s
  "upstreamCommit": %q, // reviewed
  "rawDocumentSha256": "4a01890f5810d71dca59ee39d9fb101c95f3bdf46332986a0bab0fa3885b68b9",
  "generatedBaselineSha256": "4a01890f5810d71dca59ee39d9fb101c95f3bdf46332986a0bab0fa3885b68b9",
  "patches": [{"manifest": "001-event.json", "patchSha256": %q, "preimages": [{"path": "packages/schema/src/index.ts", "sha256": %q}]}],
  "normalizedDocumentSha256": "7c533932df147b53902f75f1347d34f7b5df841c00b5eb674fbde76f647868dd",
  "normalizedDocumentPath": null,
  "operationSetDigest": "a7958dce526f98f51f7a804c92e2f1585dc99faef03b3530fc446366951addcb",
  "operationCount": 149, "addedOperations": ["debug.heapDump"], "removedOperations": [],
  "componentCount": 427, "contentSchemaCount": 2,
  "watchedSources": [{"path": "src/pty.ts", "sha256": %q, %s}],
}`, schema, tag, publishedCommit, project.Sum([]byte(tinyPatch)), project.Sum(nil), project.Sum([]byte("pty")), matched))
	return w
}

func (w *world) wantSchema(name, text string) {
	w.Helper()
	schema, err := jsonschema.NewCompiler().Compile("../../../schemas/" + name + ".schema.json")
	w.check(err)
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	w.check(err)
	w.check(schema.Validate(value))
}

func TestAdoptEverySchema(t *testing.T) {
	for schema := 1; schema <= 3; schema++ {
		t.Run(fmt.Sprint(schema), func(t *testing.T) {
			w := sdkWorld(t, schema)
			original := w.files()
			verdict, err := w.project.Verify(t.Context(), false)
			if err != nil || verdict.Outcome != checks.Pass {
				t.Fatal(verdict, err)
			}
			for _, open := range []string{"baseline", "anchors", "gitlink", "fingerprint"} {
				w.wantFinding(verdict.Unchecked, open)
			}
			if _, err := w.project.Prepare(t.Context(), "", ""); !badinput.Is(err) || !strings.Contains(err.Error(), "--adopt") {
				t.Errorf("prepare before adoption: %v", err)
			}

			change, err := w.project.Adopt(t.Context(), "", noTolerances)
			w.check(err)
			w.wantStatus(change, Accepted)
			w.wantNone(w.verify(false))
			w.wantSchema("receipt", w.read(project.Receipt))
			for name, data := range original {
				if kept := w.files(); string(kept[name]) != string(data) && string(kept["adopted/"+name]) != string(data) {
					t.Errorf("%s was lost", name)
				}
			}
			if change.ReleaseTag != "v2.1.4" || change.UpstreamCommit != publishedCommit || change.AddedOperations[0] != "debug.heapDump" ||
				change.WatchedSources[0].Anchors[0].Text != "a < b" || change.Patches[0].Preimages[0].SHA256 != project.Sum(nil) {
				t.Errorf("receipt %+v", change.Receipt)
			}
			if want := map[bool]string{false: "tickets", true: "opencode-agents-ai: tickets"}[schema == 3]; !strings.Contains(w.read(project.Watches), want) {
				t.Errorf("no %q in:\n%s", want, w.read(project.Watches))
			}
			if _, err := w.project.Adopt(t.Context(), "", noTolerances); !badinput.Is(err) {
				t.Errorf("a second adoption: %v", err)
			}
		})
	}
}

func TestTheSDKsFolderIsCheckedAsItStands(t *testing.T) {
	for name, tt := range map[string]struct{ file, old, new, want string }{
		"document":    {project.Document, "session", "sessiom", "openapi.json: has changed"},
		"statistics":  {project.Receipt, ": 427", ": 428", "componentCount"},
		"patch":       {"patches/001-event.patch", "slipped", "slapped", "001-event.patch"},
		"patch list":  {project.Receipt, `"001-event.json"`, `"002-other.json"`, "002-other.json"},
		"repair":      {"patches/001-event.json", `"contentSchema"`, `"format"`, "lacks its repair"},
		"watch hash":  {project.Watches, project.Sum([]byte("pty")), project.Sum(nil), "pins src/pty.ts"},
		"extra watch": {project.Receipt, `"src/pty.ts"`, `"src/other.ts"`, "src/pty.ts is not in the receipt"},
		"lost anchor": {project.Receipt, `"matched": true`, `"matched": false`, "lost the anchor"},
		"summary":     {project.Summary, "68bc", "68bd", "SNAPSHOT.md"},
	} {
		t.Run(name, func(t *testing.T) {
			w := sdkWorld(t, 3)
			w.replace(tt.file, tt.old, tt.new)
			w.wantFinding(w.verify(false), tt.want)
			change, err := w.project.Adopt(t.Context(), "", noTolerances)
			w.check(err)
			w.wantStatus(change, Refused)
			if _, err := os.Stat(w.path(project.Recipe)); err == nil {
				t.Error("a refused adoption wrote files")
			}
		})
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	sdk, own := sdkWorld(t, 4), ownWorld(t)
	own.replace(project.Receipt, `"formatVersion": 1`, `"formatVersion": 2`)
	for _, w := range []*world{sdk, own} {
		if _, err := w.project.Verify(t.Context(), false); !badinput.Is(err) || !strings.Contains(err.Error(), "Version") {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnAdoptedSnapshotReproducesAndRefreshes(t *testing.T) {
	made := tinyWorld(t)
	made.addPatch()
	r := made.refresh("")

	repo := upstreamtest.Empty(t)
	repo.Git("submodule", "add", made.upstream.Dir, "external/opencode")
	w := &world{T: t, upstream: made.upstream, project: Project{Dir: project.Dir(repo.Dir)}}
	w.addPatch()
	w.write(project.Document, made.read(project.Document))
	w.write(project.Receipt, fmt.Sprintf(`{"schemaVersion": 2, "releaseTag": "v1.0.0", "upstreamCommit": %q, "generatedBaselineSha256": %q,
		"patches": [{"manifest": "001-event.json", "patchSha256": %q, "preimages": %s}], "normalizedDocumentSha256": %q,
		"operationSetDigest": %q, "operationCount": 2, "componentCount": 3, "contentSchemaCount": 1}`,
		r.UpstreamCommit, r.GeneratedBaselineSHA256, r.Patches[0].PatchSHA256, spelled(r.Patches[0].Preimages),
		r.NormalizedDocumentSHA256, r.OperationSetDigest))
	repo.Commit()
	w.wantNone(w.verify(true))
	w.replace(project.Receipt, r.GeneratedBaselineSHA256, project.Sum(nil))
	w.wantFinding(w.verify(true), "generatedBaselineSha256")
	repo.Git("checkout", "spec")

	change, err := w.project.Adopt(t.Context(), "", noTolerances)
	w.check(err)
	w.wantStatus(change, Accepted)
	w.release("v1.1.0")
	w.refresh("v1.1.0")
	repo.Commit()
	w.wantNone(w.verify(false))
	verdict, err := w.project.Verify(t.Context(), false)
	w.check(err)
	w.wantFinding(verdict.Unchecked, "adopted/receipt.json")
}
