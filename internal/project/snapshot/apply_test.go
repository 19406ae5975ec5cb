package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

func TestApplyIsACompareAndSwap(t *testing.T) {
	w := tinyWorld(t)
	first, before := w.read(project.Receipt), w.files()
	commit := w.release("v1.1.0")
	id := w.prepare("v1.1.0").Candidate
	if again := w.prepare("v1.1.0").Candidate; again != id || !cmp.Equal(before, w.files()) {
		t.Fatalf("candidates %s and %s, or prepare changed spec", id, again)
	}
	refuses := func(words ...string) {
		t.Helper()
		change := w.apply(id, everything)
		w.wantStatus(change, Refused)
		w.wantFinding(change.Refusals, words...)
	}

	for _, name := range []string{project.Document, project.Receipt, recordFile, project.Curation} {
		name = filepath.Join("..", project.WorkName, candidatesFolder, id, name)
		original := w.read(name)
		w.write(name, original+" ")
		refuses(filepath.Base(name), "edited")
		w.write(name, original)
	}
	for _, name := range []string{project.Document, project.Recipe, project.Watches, project.Curation} {
		w.write(name, string(before[name])+" ")
		refuses(name, "stale")
		w.write(name, string(before[name]))
	}
	w.addPatch()
	refuses("001-event.patch", "patch set")
	if review := w.review(); review.Status != Refused || review.Apply != "" {
		t.Errorf("the review of a stale candidate says %s, %q", review.Status, review.Apply)
	}
	w.check(os.RemoveAll(w.path(project.PatchesFolder)))
	w.release("v1.1.0")
	refuses("v1.1.0", "has moved")
	w.upstream.Git("tag", "--force", "v1.1.0", commit)

	edited := "// edited for the candidate\n" + string(noTolerances)
	w.write(project.Tolerances, edited)
	accepted := w.apply(id[:6], Acknowledgements{})
	w.wantStatus(accepted, Accepted)
	if accepted.Previous.ReceiptSHA256 != project.Sum([]byte(first)) || accepted.UpstreamCommit != commit || w.read(project.Tolerances) != edited {
		t.Errorf("accepted %+v after %+v", accepted.Receipt, accepted.Previous)
	}
	w.wantNone(w.verify(false))
	refuses("already the accepted snapshot")
	if status := w.review().Status; status != Accepted {
		t.Errorf("review says %s", status)
	}
	w.wantStatus(w.prepare(""), Unchanged)
}

func TestOfTwoAppliesAtOnceOneWins(t *testing.T) {
	w := tinyWorld(t)
	var candidates []*Candidate
	for _, tag := range []string{"v1.1.0", "v1.2.0"} {
		w.release(tag)
		w.prepare(tag)
		candidates = append(candidates, w.candidate(tag))
	}
	changes := make([]Change, len(candidates))
	var wg sync.WaitGroup
	for i, c := range candidates {
		wg.Go(func() {
			var err error
			if changes[i], err = w.project.Apply(t.Context(), c, everything, tolerance.Known{}); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	if changes[1].Status == Accepted {
		changes[0], changes[1] = changes[1], changes[0]
	}
	w.wantStatus(changes[0], Accepted)
	w.wantFinding(changes[1].Refusals, "stale", changes[0].ReleaseTag)
	w.wantNone(w.verify(false))
}

func TestACommitWithoutATagIsRefusedUnlessAllowed(t *testing.T) {
	w := tinyWorld(t)
	w.upstream.Write("NEWS", "unreleased")
	w.upstream.Commit()
	w.wantFinding(w.prepare("main").Refusals, "no release tag")
	w.wantFinding(w.apply("", everything).Refusals, "no release tag")

	w.replace(project.Recipe, `"git": {`, `"git": {"allowUntagged": true,`)
	if r := w.refresh("main"); r.ReleaseTag != "" {
		t.Errorf("release tag %q", r.ReleaseTag)
	}
	w.wantNone(w.verify(false))
}

func TestInitOverwritesNothing(t *testing.T) {
	for _, name := range []string{project.Document, project.Receipt, project.Tolerances, ownPatch} {
		w := emptyWorld(t)
		w.write(name, "mine")
		_, err := w.project.Init(t.Context(), recipe.Origin{Source: recipe.NPM, Ref: "2.1.2"}, noTolerances)
		if !badinput.Is(err) || w.read(name) != "mine" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestInitStartsFromNothing(t *testing.T) {
	w := tinyWorld(t)
	accepted, err := w.project.Accepted(t.Context())
	w.check(err)
	r := accepted.Receipt
	if r.UpstreamCommit != w.upstream.Git("rev-parse", "HEAD") || r.Toolchain.BunVersion != upstreamtest.Bun ||
		r.Toolchain.LockfileSHA256 != project.Sum([]byte(w.upstream.Read("bun.lock"))) || !IsStale(r) || r.Previous != nil {
		t.Errorf("receipt %+v", r)
	}
	if text := w.read(project.Receipt); strings.Contains(text, w.upstream.Dir) || strings.Contains(text, string(w.project.Dir)) {
		t.Errorf("the receipt holds a path of this machine:\n%s", text)
	}
	again := emptyWorld(t)
	again.init(recipe.Origin{Source: recipe.Git, URL: w.upstream.Dir, Ref: "v1.0.0"})
	if diff := cmp.Diff(w.files(), again.files()); diff != "" {
		t.Errorf("two inits differ:\n%s", diff)
	}
}

func TestApplyLine(t *testing.T) {
	for want, ids := range map[string][]string{
		"ocsnap apply abc": nil,
		"ocsnap apply abc --ack pin:a.b --ack watch:@x/y.js": {"pin:a.b", "watch:@x/y.js"},
		"ocsnap apply abc --ack-all":                         {"watch:$(date) x"},
	} {
		var items []Item
		for _, id := range ids {
			items = append(items, Item{ID: id})
		}
		if got := ApplyLine("abc", items); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnOlderCandidateIsNeverTheDefault(t *testing.T) {
	w := tinyWorld(t)
	w.release("v1.1.0")
	older := w.prepare("v1.1.0").Candidate
	refuses := func(later string) {
		t.Helper()
		w.wantFinding(w.apply("", everything).Refusals, later, older, "v1.1.0")
	}

	w.release("v1.2.0")
	deleted := w.prepare("v1.2.0").Candidate
	w.check(os.RemoveAll(w.project.Work(candidatesFolder, deleted)))
	refuses(deleted)

	w.upstream.Remove("bun.lock")
	w.upstream.Release("v1.3.0")
	w.wantStatus(w.prepare("v1.3.0"), Refused)
	refuses("v1.3.0")

	if _, err := w.project.Prepare(t.Context(), "v9.9.9", ""); err == nil {
		t.Fatal("prepared a release that does not exist")
	}
	refuses("v9.9.9")
	if w.candidate("1.1.0").Snapshot == nil {
		t.Error("the older candidate cannot be named")
	}
	w.prepare("v1.1.0")
	w.wantStatus(w.apply("", everything), Accepted)
}
