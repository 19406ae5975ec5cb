package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
	"github.com/ocsnap/ocsnap/receipt"
)

const (
	ownPatch    = "patches/001-sse-payloads.patch"
	ownManifest = "patches/001-sse-payloads.json"
)

func toCRLF(w *world, name string) { w.write(name, strings.ReplaceAll(w.read(name), "\n", "\r\n")) }

func TestVerifyNamesWhatChanged(t *testing.T) {
	for name, tt := range map[string]struct {
		change func(*world)
		want   []string
	}{
		"document":         {func(w *world) { w.replace(documentFile, "session", "sessiom") }, []string{"openapi.json", "has changed"}},
		"garbled document": {func(w *world) { w.replace(documentFile, "{", "[") }, []string{"openapi.json", "has changed"}},
		"no document":      {func(w *world) { w.check(os.Remove(w.path(documentFile))) }, []string{"openapi.json", "gone"}},
		"no recipe":        {func(w *world) { w.check(os.Remove(w.path(recipeFile))) }, []string{"recipe.json", "gone"}},
		"no curation":      {func(w *world) { w.check(os.Remove(w.path(curationFile))) }, []string{"curation.json", "gone"}},
		"no watch list":    {func(w *world) { w.check(os.Remove(w.path(watchFile))) }, []string{"no longer watches", "ocsnap prepare"}},
		"summary":          {func(w *world) { w.replace(summaryFile, "144", "145") }, []string{"SNAPSHOT.md", "has changed"}},
		"driver":           {func(w *world) { w.replace("recipe/driver.mjs", "import", "impart") }, []string{"driver.mjs", "has changed"}},
		"lockfile":         {func(w *world) { w.replace("recipe/package-lock.json", "{", "[") }, []string{"package-lock.json", "has changed"}},
		"patch":            {func(w *world) { w.replace(ownPatch, "+", "-") }, []string{ownPatch}},
		"predicate":        {func(w *world) { w.replace(ownManifest, `"contentSchema"`, `"type"`) }, []string{ownManifest, "has changed"}},
		"stray patch":      {func(w *world) { w.write("patches/stray.patch", tinyPatch) }, []string{"stray.patch", "no manifest"}},
		"new patch":        {(*world).addPatch, []string{"001-event.patch", "not in the receipt", "ocsnap prepare"}},
		"step":             {func(w *world) { w.replace(recipeFile, `"sort-components",`, "") }, []string{"recipe.json", "has changed"}},
		"receipt":          {func(w *world) { w.replace(receiptFile, `"sha512-`, `"sha513-`) }, []string{"receipt.json", "was edited"}},
		"watch hash":       {func(w *world) { w.replace(watchFile, `"sha256": "`, `"sha256": "0`) }, []string{"source-watch.json", "the receipt has"}},
		"anchor":           {func(w *world) { w.replace(watchFile, `"text": "`, `"text": "x`) }, []string{"no longer has the anchor"}},
		"pin":              {func(w *world) { w.replace(curationFile, `"v1:`, `"v1:0`) }, []string{"curation.json", "persistentPty.connect"}},
		"document CRLF":    {func(w *world) { toCRLF(w, documentFile) }, []string{"openapi.json", "line endings"}},
		"patch CRLF":       {func(w *world) { toCRLF(w, ownPatch) }, []string{ownPatch, "line endings"}},
		"forged count": {
			func(w *world) { w.forge(func(r *receipt.Receipt) { r.OperationCount++ }) }, []string{"operationCount is 145"},
		},
		"forged tag": {
			func(w *world) { w.forge(func(r *receipt.Receipt) { r.ReleaseTag = "v2.1.4" }) }, []string{"recipe.json names 2.1.2"},
		},
		"forged delta": {
			func(w *world) { w.forge(func(r *receipt.Receipt) { r.RemovedOperations = []string{"pty.connect"} }) }, []string{"as removed"},
		},
		"forged patch list": {
			func(w *world) { w.forge(func(r *receipt.Receipt) { r.Patches = nil }) }, []string{"lists other patches"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := ownWorld(t)
			tt.change(w)
			w.wantFinding(w.verify(false), tt.want...)
		})
	}
}

func TestVerifyIgnoresHowEditedFilesAreSpelt(t *testing.T) {
	w := ownWorld(t)
	for _, name := range []string{recipeFile, ownManifest, watchFile, curationFile} {
		w.write(name, "\ufeff// a note\n"+w.read(name))
		toCRLF(w, name)
	}
	w.write("patches/README.md", "why we patch")
	w.replace(watchFile, `"sources": [`, `"sources": [{"path": "@opencode/protocol/package.json", "sha256": "`+sum(nil)+
		`", "anchors": [{"text": "name", "behavior": "a watch that the next apply records"}]},`)
	t.Setenv("PATH", "")
	w.wantNone(w.verify(false))
	if _, err := os.Stat(w.project.work()); err == nil {
		t.Error("verify wrote to the project")
	}
}

func TestReproduceCatchesAForgery(t *testing.T) {
	w := tinyWorld(t)
	w.addPatch()
	w.refresh("")
	w.wantNone(w.verify(true))

	other := sum(nil)
	w.replace(documentFile, "A session", "A forgery")
	w.forge(func(r *receipt.Receipt) {
		r.GeneratedBaselineSHA256, r.RawDocumentSHA256, r.ReleaseTag = other, other, "v9.0.0"
		r.Toolchain.BunVersion, r.Toolchain.LockfileSHA256 = "9.0.0", other
		r.Patches[0].Preimages[0].SHA256, r.Patches[0].Effect.Added = other, nil
	})
	w.wantNone(w.verify(false))
	findings := w.verify(true)
	w.wantFinding(findings, "openapi.json", "not what the recipe produces", "A forgery")
	for _, field := range []string{"generatedBaselineSha256", "rawDocumentSha256", "releaseTag", "bunVersion", "lockfileSha256", "preimage", "effect"} {
		w.wantFinding(findings, "receipt.json", field)
	}
}

func TestGitlink(t *testing.T) {
	t.Parallel()
	const submodule = "external/opencode"
	upstream, repo := upstreamtest.Tiny(t), upstreamtest.Empty(t)
	w := &world{T: t, upstream: upstream, project: Project(repo.Dir)}
	repo.Git("submodule", "add", upstream.Dir, submodule)
	checkedOut := func() string { return repo.Git("-C", submodule, "rev-parse", "HEAD") }
	first := checkedOut()
	w.init(recipe.Origin{Source: recipe.Git, URL: upstream.Dir, Ref: "v1.0.0"})
	w.wantFinding(w.verify(false), submodule, "no gitlink is committed")
	repo.Commit()
	w.wantNone(w.verify(false))

	second := w.release("v1.1.0")
	w.prepare("v1.1.0")
	repo.Write(filepath.Join(submodule, upstreamtest.API), "an edit that a checkout would lose")
	before := w.read(receiptFile)
	if _, err := w.project.Apply(t.Context(), w.candidate(""), everything); err == nil || w.read(receiptFile) != before {
		t.Fatalf("apply went past a submodule that cannot move: %v", err)
	}
	repo.Git("-C", submodule, "checkout", ".")

	// An apply that was killed between moving the submodule and its commit.
	repo.Git("-C", submodule, "checkout", second)
	w.write(".ocsnap-staged/openapi.json", "half")
	w.check(w.project.Recover(t.Context()))
	if checkedOut() != first {
		t.Errorf("recovery left the submodule at %s", checkedOut())
	}

	w.wantStatus(w.apply("", everything), Accepted)
	if staged := repo.Git("diff", "--cached", "--name-only"); checkedOut() != second || staged != "" {
		t.Errorf("submodule at %s, want %s; staged: %q", checkedOut(), second, staged)
	}
	repo.Git("add", "spec")
	repo.Git("commit", "--message=without the gitlink")
	w.wantFinding(w.verify(false), "committed gitlink is "+first)
	repo.Commit()
	w.wantNone(w.verify(false))
	repo.Git("-C", submodule, "checkout", first)
	w.wantFinding(w.verify(false), "checked out at "+first)
}

func TestCheckoutWithAutoCRLFVerifies(t *testing.T) {
	repo := upstreamtest.Empty(t)
	repo.Write(".gitignore", "mine")
	w := &world{T: t, project: Project(repo.Dir)}
	w.check(os.CopyFS(w.project.spec(), os.DirFS("../../../spec")))
	w.check(w.project.writeGitEntries())
	once := repo.Read(".gitignore")
	w.check(w.project.writeGitEntries())
	if got := repo.Read(".gitignore"); got != once || !strings.HasPrefix(got, "mine\n") {
		t.Errorf(".gitignore:\n%s", got)
	}
	repo.Write(".ocsnap/lock", "")
	repo.Commit()

	clone := emptyWorld(t)
	repo.Git("clone", "--config=core.autocrlf=true", ".", string(clone.project))
	if _, err := os.Stat(clone.project.work()); err == nil || !strings.Contains(clone.read(recipeFile), "\r\n") {
		t.Fatal("the clone has .ocsnap, or converted nothing")
	}
	clone.wantNone(clone.verify(false))
}
