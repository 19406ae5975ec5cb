package snapshot

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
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

func TestEffect(t *testing.T) {
	got, err := effectOf([]byte(`{"a/b":1,"gone":{},"list":[1,{"x":1}],"grown":[],"same":"1"}`),
		[]byte(`{"same":"1","a/b":"1","list":[1,{"x":2}],"grown":[0],"new":null}`))
	want := &receipt.Effect{Added: []string{"/new"}, Removed: []string{"/gone"}, Changed: []string{"/a~1b", "/list/1/x", "/grown"}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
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
	_, err := w.project.Apply(t.Context(), w.candidate(""), Acknowledgements{Items: []string{"pin:session.got"}, All: true})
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

// The hashes of 2.1.4 and 2.3.0 were published by the .NET SDK.
func TestWalkThroughEveryRelease(t *testing.T) {
	testenv.Live(t)
	t.Parallel()
	w := emptyWorld(t)
	w.init(recipe.Origin{Source: recipe.NPM, Ref: "2.0.12"})
	step := func(version string, operations int) *receipt.Receipt {
		t.Helper()
		previous := project.Sum([]byte(w.read(project.Receipt)))
		r := w.refresh(version)
		if r.ReleaseTag != "v"+version || r.OperationCount != operations || r.Previous.ReceiptSHA256 != previous {
			t.Fatalf("%s: %s with %d operations, after %+v", version, r.ReleaseTag, r.OperationCount, r.Previous)
		}
		w.wantNone(w.verify(false))
		return r
	}
	step("2.0.18", 138)
	step("2.0.28", 142)
	step("2.0.32", 143)
	step("2.1.2", 144)
	r := step("2.1.4", 149)
	got := []string{r.OperationSetDigest, r.GeneratedBaselineSHA256, r.NormalizedDocumentSHA256}

	w.wantFinding(w.prepare("2.3.0").Refusals, "upstream has repaired", "patch retire sse-payloads")
	w.check(os.RemoveAll(w.path(project.PatchesFolder)))
	r = step("2.3.0", 170)
	got = append(got, r.OperationSetDigest, r.GeneratedBaselineSHA256)
	want := []string{
		"a7958dce526f98f51f7a804c92e2f1585dc99faef03b3530fc446366951addcb",
		"4a01890f5810d71dca59ee39d9fb101c95f3bdf46332986a0bab0fa3885b68b9",
		"7c533932df147b53902f75f1347d34f7b5df841c00b5eb674fbde76f647868dd",
		"8985cd36ad8de68fec00e7a5d00639a4e96905b03fdc6ef0ebfaa5fbf06fd4a9",
		"cbb2182b56063bf6b37f0273602546a13be62e86fe0f46b36d834a99d4f5c474",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("hashes (-want +got):\n%s", diff)
	}
	if change := w.review().Patches[0].Change; change != "retired" {
		t.Errorf("the SSE patch is %s", change)
	}
	w.wantSchema("receipt", w.read(project.Receipt))
	w.wantSchema("candidate", w.read("../.ocsnap/candidates/"+w.candidate("").ID+"/"+recordFile))
}
