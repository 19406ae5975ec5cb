package snapshot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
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
		"document":         {func(w *world) { w.replace(project.Document, "session", "sessiom") }, []string{"openapi.json", "has changed"}},
		"garbled document": {func(w *world) { w.replace(project.Document, "{", "[") }, []string{"openapi.json", "has changed"}},
		"no document":      {func(w *world) { w.check(os.Remove(w.path(project.Document))) }, []string{"openapi.json", "gone"}},
		"no recipe":        {func(w *world) { w.check(os.Remove(w.path(project.Recipe))) }, []string{"recipe.json", "gone"}},
		"no curation":      {func(w *world) { w.check(os.Remove(w.path(project.Curation))) }, []string{"curation.json", "gone"}},
		"no watch list":    {func(w *world) { w.check(os.Remove(w.path(project.Watches))) }, []string{"no longer watches", "ocsnap prepare"}},
		"summary":          {func(w *world) { w.replace(project.Summary, "144", "145") }, []string{"SNAPSHOT.md", "has changed"}},
		"driver":           {func(w *world) { w.replace("recipe/driver.mjs", "import", "impart") }, []string{"driver.mjs", "has changed"}},
		"lockfile":         {func(w *world) { w.replace("recipe/package-lock.json", "{", "[") }, []string{"package-lock.json", "has changed"}},
		"patch":            {func(w *world) { w.replace(ownPatch, "+", "-") }, []string{ownPatch}},
		"predicate":        {func(w *world) { w.replace(ownManifest, `"contentSchema"`, `"type"`) }, []string{ownManifest, "has changed"}},
		"stray patch":      {func(w *world) { w.write("patches/stray.patch", tinyPatch) }, []string{"stray.patch", "no manifest"}},
		"new patch":        {(*world).addPatch, []string{"001-event.patch", "not in the receipt", "ocsnap prepare"}},
		"step":             {func(w *world) { w.replace(project.Recipe, `"sort-components",`, "") }, []string{"recipe.json", "has changed"}},
		"receipt":          {func(w *world) { w.replace(project.Receipt, `"sha512-`, `"sha513-`) }, []string{"receipt.json", "was edited"}},
		"watch hash":       {func(w *world) { w.replace(project.Watches, `"sha256": "`, `"sha256": "0`) }, []string{"source-watch.json", "the receipt has"}},
		"anchor":           {func(w *world) { w.replace(project.Watches, `"text": "`, `"text": "x`) }, []string{"no longer has the anchor"}},
		"pin":              {func(w *world) { w.replace(project.Curation, `"v1:`, `"v1:0`) }, []string{"curation.json", "persistentPty.connect"}},
		"document CRLF":    {func(w *world) { toCRLF(w, project.Document) }, []string{"openapi.json", "line endings"}},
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

func TestVerifyReadsEveryFileThatInitWrites(t *testing.T) {
	for _, w := range []*world{tinyWorld(t), ownWorld(t)} {
		for name, data := range w.files() {
			for how, damage := range map[string]func(){
				"deleted":       func() { w.check(os.Remove(w.path(name))) },
				"in a conflict": func() { w.write(name, "<<<<<<< ours\n"+string(data)+"=======\n>>>>>>> theirs\n") },
			} {
				damage()
				if verdict, err := w.project.Verify(t.Context(), false); err == nil && verdict.Outcome == checks.Pass {
					t.Errorf("verify holds with %s %s", name, how)
				}
				w.write(name, string(data))
			}
		}
		w.wantNone(w.verify(false))
	}
}

func TestVerifyIgnoresHowEditedFilesAreSpelt(t *testing.T) {
	w := ownWorld(t)
	for _, name := range []string{project.Recipe, ownManifest, project.Watches, project.Curation} {
		w.write(name, "\ufeff// a note\n"+w.read(name))
		toCRLF(w, name)
	}
	w.write("patches/README.md", "why we patch")
	w.replace(project.Watches, `"sources": [`, `"sources": [{"path": "@opencode/protocol/package.json", "sha256": "`+project.Sum(nil)+
		`", "anchors": [{"text": "name", "behavior": "a watch that the next apply records"}]},`)
	t.Setenv("PATH", "")
	w.wantNone(w.verify(false))
	if _, err := os.Stat(w.project.Work()); err == nil {
		t.Error("verify wrote to the project")
	}
}

func TestReproduceCatchesAForgery(t *testing.T) {
	w := tinyWorld(t)
	w.addPatch()
	w.refresh("")
	w.wantNone(w.verify(true))

	other := project.Sum(nil)
	w.replace(project.Document, "A session", "A forgery")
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
	w := &world{T: t, upstream: upstream, project: Project{Dir: project.Dir(repo.Dir)}}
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
	before := w.read(project.Receipt)
	if _, err := w.project.Apply(t.Context(), w.candidate(""), everything, tolerance.Known{}); err == nil || w.read(project.Receipt) != before {
		t.Fatalf("apply went past a submodule that cannot move: %v", err)
	}
	repo.Git("-C", submodule, "checkout", ".")

	// An apply that was killed between moving the submodule and its commit.
	repo.Git("-C", submodule, "checkout", second)
	recovered := func() string {
		w.write(".ocsnap-staged/"+project.Recipe, string(w.candidate("").files[project.Recipe]))
		w.verify(false)
		return checkedOut()
	}
	if at := recovered(); at != first {
		t.Errorf("recovery left the submodule at %s", at)
	}
	repo.Git("-C", submodule, "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--allow-empty", "--message=mine")
	if mine := checkedOut(); recovered() != mine {
		t.Error("recovery moved a submodule that apply had not put there")
	}
	repo.Git("-C", submodule, "checkout", first)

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
	w := &world{T: t, project: Project{Dir: project.Dir(repo.Dir)}}
	w.check(os.CopyFS(w.path(""), os.DirFS("../../../spec")))
	w.check(w.project.WriteGitEntries())
	once := repo.Read(".gitignore")
	w.check(w.project.WriteGitEntries())
	if got := repo.Read(".gitignore"); got != once || !strings.HasPrefix(got, "mine\n") {
		t.Errorf(".gitignore:\n%s", got)
	}
	repo.Write(".ocsnap/lock", "")
	repo.Commit()

	clone := emptyWorld(t)
	repo.Git("clone", "--config=core.autocrlf=true", ".", string(clone.project.Dir))
	if _, err := os.Stat(clone.project.Work()); err == nil || !strings.Contains(clone.read(project.Recipe), "\r\n") {
		t.Fatal("the clone has .ocsnap, or converted nothing")
	}
	clone.wantNone(clone.verify(false))
}
