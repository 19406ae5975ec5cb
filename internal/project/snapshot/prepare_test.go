package snapshot

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
	"github.com/ocsnap/ocsnap/receipt"
)

func TestAPatchShowsAllItChangesAndPinsItsPreimages(t *testing.T) {
	w := tinyWorld(t)
	w.addPatch()
	patch := w.refresh("").Patches[0]
	want := &receipt.Effect{
		Added:   []string{"/components/schemas/EventEncoded/contentSchema", "/components/schemas/EventEncoded/title"},
		Removed: []string{}, Changed: []string{},
	}
	if diff := cmp.Diff(want, patch.Effect); diff != "" || w.review().Patches[0].Change != "new" {
		t.Errorf("effect (-want +got):\n%s", diff)
	}

	w.upstream.Write(upstreamtest.Schemas, w.upstream.Read(upstreamtest.Schemas)+"// upstream moves on\n")
	w.upstream.Release("v1.1.0")
	w.prepare("v1.1.0")
	w.wantItems(w.apply("", Acknowledgements{}).Acknowledge, "preimage:event:"+upstreamtest.Schemas)
}

// No operation id moves here, and the change lies behind a reference.
func TestABreakingChangeAndAMovedPinTakeAnAcknowledgementEach(t *testing.T) {
	t.Parallel()
	w := emptyWorld(t)
	w.upstream = upstreamtest.Tiny(t)
	w.upstream.Replace(upstreamtest.API, `operationId: "session.get",`, `operationId: "session.get", "x-websocket": true,`)
	w.upstream.Release("v1.0.0")
	w.init(recipe.Origin{Source: recipe.Git, URL: w.upstream.Dir, Ref: "v1.0.0"})
	w.replace(project.Curation, `"pins"`, "// ours\n\"pins\"")

	w.upstream.Replace(upstreamtest.Schemas, `id: { type: "string" }`, `id: { type: "number" }`)
	w.upstream.Release("v1.1.0")
	prepared := w.prepare("v1.1.0")
	w.wantStatus(prepared, NeedsAcknowledgement)
	if !slices.Equal(prepared.ChangedOperations, []string{"session.get"}) || len(prepared.AddedOperations) > 0 {
		t.Errorf("changed %v, added %v", prepared.ChangedOperations, prepared.AddedOperations)
	}
	breaking := "breaking:" + w.review().Changes.Findings[0].ID
	w.wantItems(w.apply("", Acknowledgements{}).Acknowledge, breaking, "pin:session.get")
	w.wantItems(w.apply("", Acknowledgements{Items: []string{breaking}}).Acknowledge, "pin:session.get")
	_, err := w.project.Apply(t.Context(), w.candidate(""), Acknowledgements{Items: []string{"pin:session.got"}, All: true}, tolerance.Known{})
	if !badinput.Is(err) || !strings.Contains(err.Error(), "did you mean") {
		t.Errorf("an item that does not exist: %v", err)
	}

	accepted := w.apply("", Acknowledgements{Items: []string{"pin:session.get", breaking}})
	w.wantStatus(accepted, Accepted)
	if len(accepted.Acknowledged) != 2 || !strings.Contains(w.read(project.Receipt), breaking) || !strings.Contains(w.read(project.Curation), "// ours") {
		t.Errorf("acknowledged %v, curation.json:\n%s", accepted.Acknowledged, w.read(project.Curation))
	}
	w.wantNone(w.verify(false))
}

func TestANewIDOnAnOldRouteIsRecordedAsARename(t *testing.T) {
	w := tinyWorld(t)
	w.upstream.Replace(upstreamtest.API, `"session.get"`, `"thread.get"`)
	w.upstream.Release("v1.1.0")
	w.prepare("v1.1.0")
	accepted := w.apply("", Acknowledgements{All: true})
	if diff := cmp.Diff([]receipt.Rename{{Old: "session.get", New: "thread.get"}}, accepted.RenamedOperations); diff != "" {
		t.Error(diff)
	}
	w.wantSchema("receipt", w.read(project.Receipt))
}

func TestNewOperationsArrivePendingAndStaleRowsAreNamed(t *testing.T) {
	w := tinyWorld(t)
	w.upstream.Replace(upstreamtest.API, `"/api/session"`, `"/api/thread"`)
	w.upstream.Replace(upstreamtest.API, `"session.get"`, `"thread.get"`)
	w.upstream.Release("v1.1.0")
	prepared := w.prepare("v1.1.0")
	got := [][]string{prepared.AddedOperations, prepared.RemovedOperations, prepared.Pending}
	if diff := cmp.Diff([][]string{{"thread.get"}, {"session.get"}, {"thread.get"}}, got); diff != "" {
		t.Errorf("added, removed, pending (-want +got):\n%s", diff)
	}
	open := w.apply("", Acknowledgements{}).Acknowledge
	if !slices.ContainsFunc(open, func(item Item) bool { return item.Kind == StaleRow && strings.Contains(item.ID, "session.get") }) {
		t.Errorf("no item names the stale row: %v", open)
	}
}

func TestWatchedSources(t *testing.T) {
	w := tinyWorld(t)
	for _, name := range []string{"changed", "deleted", "lost"} {
		w.upstream.Write("src/"+name+".ts", "// "+name+"\nanchor of "+name+"\n")
	}
	w.upstream.Release("v1.1.0")
	w.refresh("v1.1.0")
	w.watch("src/changed.ts", "anchor of changed", "src/deleted.ts", "anchor of deleted", "src/lost.ts", "anchor of lost")
	w.refresh("")

	w.upstream.Replace("src/changed.ts", "// changed", "// now different")
	w.upstream.Replace("src/lost.ts", "anchor of lost", "rewritten")
	w.upstream.Remove("src/deleted.ts")
	w.upstream.Release("v1.2.0")
	w.prepare("v1.2.0")
	if diff := w.review().Watches[0].Diff; !strings.Contains(diff, "+// now different") {
		t.Errorf("the review lacks the change:\n%s", diff)
	}
	refusals := w.apply("", everything).Refusals
	w.wantFinding(refusals, "src/deleted.ts", "deleted")
	w.wantFinding(refusals, "src/lost.ts", "anchor of lost")

	// Dropping the two lost watches is the way on; typing in the new hash is not.
	w.watch("src/changed.ts", "anchor of changed")
	if notes := w.prepare("v1.2.0").Notes; !slices.Contains(notes, "src/lost.ts is no longer watched") {
		t.Errorf("notes: %v", notes)
	}
	w.wantItems(w.apply("", Acknowledgements{}).Acknowledge, "watch:src/changed.ts")
	w.wantStatus(w.apply("", Acknowledgements{Items: []string{"watch:src/changed.ts"}}), Accepted)
	w.wantNone(w.verify(true))
}

func TestPrepareRepairsADamagedSnapshotButDoesNotTrustIt(t *testing.T) {
	w := tinyWorld(t)
	w.write(project.Document, "damaged")
	w.release("v1.1.0")
	w.wantItems(w.prepare("v1.1.0").Acknowledge, "base:damaged")
	w.prepare("")
	w.wantStatus(w.apply("", Acknowledgements{}), Accepted)
	w.wantNone(w.verify(false))
}

// The .NET SDK published the hashes of 2.1.4 and 2.3.0 from upstream's own
// generator. Those of the other releases guard against change.
var releases = []struct {
	version                      string
	operations                   int
	baseline, document, idDigest string
}{
	{"2.0.12", 136, "1362671d8cfdcb925b3a9fd61eaa20152e4c587746445a0b03504674b25c88ec", "ce50e138487fdc17e290c8ab396567d6d1ff1d09f4abb3d6530fc69bd6f29ef8", ""},
	{"2.0.18", 138, "638efc194dedbfcef9cc5c5e05a3ecf3fd22cc1d37837cf6a74c2333447334a9", "26f5f08419039a8704bb3ed464130bd4a83e3f656a87b9122f5e2932f0755f0f", ""},
	{"2.0.28", 142, "0257b7d1e17471212a1759b17782ffc582cd8b76db03588a0887873861e9e898", "f675d6be98ac15ff1fd11f318ea90ec38aa714ec39651d5261bf3f472564d213", ""},
	{"2.0.32", 143, "88f2f560cfa96bbfed5cb99144e4d840b1f923a1d5a3fe2bc55819d008e55e24", "6bd6bfba0e91251f26efb53cc07a9533c9057071009afe7556d610f9bda10921", ""},
	{"2.1.2", 144, "934cba3fb72ef2a28e8cbb5f34584b728097cc7f81400f38b4862b841bec8736", "e7fe3e467008e20b7e3b7f1baaec20f0862323a5f910c99732807d07079bbfb6", ""},
	{
		"2.1.4", 149, "4a01890f5810d71dca59ee39d9fb101c95f3bdf46332986a0bab0fa3885b68b9", "7c533932df147b53902f75f1347d34f7b5df841c00b5eb674fbde76f647868dd",
		"a7958dce526f98f51f7a804c92e2f1585dc99faef03b3530fc446366951addcb",
	},
	{
		"2.3.0", 170, "cbb2182b56063bf6b37f0273602546a13be62e86fe0f46b36d834a99d4f5c474", "cbb2182b56063bf6b37f0273602546a13be62e86fe0f46b36d834a99d4f5c474",
		"8985cd36ad8de68fec00e7a5d00639a4e96905b03fdc6ef0ebfaa5fbf06fd4a9",
	},
}

// wantNPMRelease checks where the accepted snapshot says that it came from.
func (w *world) wantNPMRelease(s *Snapshot, version string) {
	w.Helper()
	r := s.Receipt
	if r.UpstreamCommit != "" || r.ReleaseTag != "v"+version || !slices.ContainsFunc(r.Toolchain.Packages, func(p receipt.Package) bool {
		return p.Name == "@opencode/protocol" && p.Version == version && strings.HasPrefix(p.Integrity, "sha512-")
	}) {
		w.Errorf("%s: got %s from %+v", version, s.Label(), r.Toolchain)
	}
	if strings.Contains(w.read("recipe/package-lock.json"), `"resolved"`) {
		w.Errorf("%s: the lockfile names a registry", version)
	}
	used, err := s.Recipe()
	w.check(err)
	for i, patch := range used.Patches() {
		if !slices.Equal(patch.Preimages, r.Patches[i].Preimages) {
			w.Errorf("%s: the manifest pins %v, but the tree has %v", version, patch.Preimages, r.Patches[i].Preimages)
		}
	}
}

func TestWalkThroughEveryRelease(t *testing.T) {
	testenv.Live(t)
	t.Parallel()
	w := emptyWorld(t)
	for i, want := range releases {
		if want.version == "2.3.0" {
			w.wantFinding(w.prepare("2.3.0").Refusals, "upstream has repaired", "patch retire sse-payloads")
			_, err := w.project.RetirePatch(t.Context(), "sse-payloads")
			w.check(err)
		}
		if i == 0 {
			w.init(recipe.Origin{Source: recipe.NPM, Ref: want.version})
		} else if previous := project.Sum([]byte(w.read(project.Receipt))); w.refresh(want.version).Previous.ReceiptSHA256 != previous {
			t.Errorf("%s does not name the receipt before it", want.version)
		}
		w.wantWatchesAsked(want.version)
		w.wantNone(w.verify(false))
		s, err := w.project.Accepted(t.Context())
		w.check(err)
		w.wantNPMRelease(s, want.version)
		if r := s.Receipt; r.OperationCount != want.operations || r.GeneratedBaselineSHA256 != want.baseline ||
			project.Sum(s.DocumentBytes()) != want.document || !strings.HasPrefix(r.OperationSetDigest, want.idDigest) {
			t.Errorf("got %d operations (%s), the baseline %s and the document %s; want %v",
				r.OperationCount, r.OperationSetDigest, r.GeneratedBaselineSHA256, r.NormalizedDocumentSHA256, want)
		}
	}
	if change := w.review().Patches[0].Change; change != "retired" {
		t.Errorf("the SSE patch is %s", change)
	}
	w.wantSchema("receipt", w.read(project.Receipt))
	w.wantSchema("candidate", w.read("../.ocsnap/candidates/"+w.candidate("").ID+"/"+recordFile))
}
