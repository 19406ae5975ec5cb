package recipe_test

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
	"github.com/ocsnap/ocsnap/receipt"
)

func TestGitSourceWithRealPackages(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Releases(t, "2.1.2", "2.1.4")
	r, result := initialise(t, t.TempDir(), recipe.Origin{Source: recipe.Git, URL: "file://" + repo.Dir, Ref: "v2.1.2"})
	if got := hash(result.Document); got != baseline212 {
		t.Errorf("2.1.2 gave %s", got)
	}
	result = produce(t, retarget(t, r, "latest", ""))
	if got := hash(result.Document); got != baseline214 {
		t.Errorf("2.1.4 gave %s", got)
	}
	want := receipt.Receipt{
		Source: "git", Version: "2.1.4", ReleaseTag: "v2.1.4", UpstreamCommit: repo.Git("rev-parse", "HEAD"),
		Toolchain:         receipt.Toolchain{LockfileSHA256: hash([]byte(repo.Read("bun.lock"))), BunVersion: upstreamtest.Bun},
		RawDocumentSHA256: hash([]byte(repo.Read(upstreamtest.Document))),
	}
	if diff := cmp.Diff(want, result.Receipt); diff != "" || !strings.Contains(result.Notes[0], "is stale") {
		t.Errorf("%v\n%s", result.Notes, diff)
	}
}

func TestGitRecipeRunsFromAWarmCache(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	repo.Write(upstreamtest.Document, string(produce(t, gitSpec(repo).recipe(t)).Document))
	repo.Commit()
	r := gitSpec(repo).recipe(t)
	first := produce(t, r)
	if first.Receipt.RawDocumentSHA256 != hash(first.Baseline) || len(first.Notes) > 0 {
		t.Errorf("the committed document is current, but got %v", first.Notes)
	}
	repo.Remove(".git")
	if diff := cmp.Diff(first, produce(t, r)); diff != "" {
		t.Error(diff)
	}
}

// prepend puts a statement before the generator writes the document.
func prepend(repo *upstreamtest.Repo, statement string) {
	repo.Replace(upstreamtest.Generator, "await Bun.write", statement+";\nawait Bun.write")
}

func TestGitSourceRefuses(t *testing.T) {
	t.Parallel()
	type repo = *upstreamtest.Repo
	for name, c := range map[string]struct {
		spoil      func(repo)
		kind, text string
	}{
		"no lockfile": {func(r repo) { r.Remove("bun.lock") }, "no-lockfile", "has no lockfile bun.lock"},
		"stale lockfile": {func(r repo) {
			r.Write("packages/extra/package.json", `{"name": "@opencode/extra"}`)
			r.Replace("packages/protocol/package.json", `"dependencies": {`, `"dependencies": { "@opencode/extra": "workspace:*",`)
		}, "stale-lockfile", "does not fit"},
		"no bun named":      {func(r repo) { r.Replace("package.json", "bun@"+upstreamtest.Bun, "bun@latest") }, "no-bun", "--bun VERSION"},
		"unpublished bun":   {func(r repo) { r.Replace("package.json", upstreamtest.Bun, "1.4.999") }, "no-bun", "bun 1.4.999"},
		"no package":        {func(r repo) { r.Remove("packages/protocol") }, "wrong-layout", "git.directory"},
		"no generator":      {func(r repo) { r.Replace("packages/protocol/package.json", `"generate"`, `"build"`) }, "wrong-layout", `no script "generate"; choose another revision, or set git.command`},
		"no root manifest":  {func(r repo) { r.Remove("package.json") }, "wrong-layout", "package.json"},
		"nothing generated": {func(r repo) { r.Write(upstreamtest.Generator, "") }, "no-document", "wrote no packages/protocol/openapi.json"},
		"random output":     {func(r repo) { prepend(r, "document.info.version = crypto.randomUUID()") }, "not-deterministic", "line 5"},
		"own path":          {func(r repo) { prepend(r, "document.info.title = process.cwd()") }, "not-deterministic", "temporary folder"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := upstreamtest.Tiny(t)
			c.spoil(repo)
			repo.Commit()
			wantRefusal(t, run(t, gitSpec(repo).recipe(t)).Refusals, c.kind, c.text)
		})
	}
}

func TestFailingGeneratorIsUndecided(t *testing.T) {
	t.Parallel()
	for generator, want := range map[string]string{
		`console.error("out of ideas"); process.exit(7)`: "out of ideas",
		`await Bun.write("openapi.json", "<html>")`:      "is not JSON",
		`await Bun.write("openapi.json", "{}")`:          "not an OpenAPI document",
		`await Bun.sleep(1e9)`:                           "passed its deadline of 1s",
	} {
		repo := upstreamtest.Tiny(t)
		repo.Write(upstreamtest.Generator, generator)
		repo.Commit()
		s := gitSpec(repo)
		if strings.Contains(want, "deadline") {
			s.replace(t, "recipe.json", "{", `{"timeoutSeconds": 1,`)
		}
		if _, err := s.recipe(t).Run(t.Context()); err == nil || badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", generator, err, want)
		}
	}
}

func TestAnotherBunIsRecorded(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	repo.Replace("package.json", upstreamtest.Bun, "1.4.999")
	prepend(repo, "document.info.title = `bun ${Bun.version}`")
	repo.Release("v1.1.0")
	_, result := initialise(t, t.TempDir(), recipe.Origin{Source: recipe.Git, URL: repo.Dir, Ref: "v1.1.0", Bun: upstreamtest.Bun})
	if p := result.Receipt; p.Toolchain.BunVersion != upstreamtest.Bun || p.Toolchain.BunWanted != "bun@1.4.999" ||
		!strings.Contains(string(result.Document), "bun "+upstreamtest.Bun) {
		t.Errorf("got %+v", p)
	}
}

func TestUpstreamCodeIsKeptApart(t *testing.T) {
	repo := upstreamtest.Tiny(t)
	t.Setenv("CI_TOKEN", "the caller's secret")
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	prepend(repo, fmt.Sprintf(`document.info.title = [
		Object.values(process.env).filter((value) => value.includes("secret")).length + " secrets",
		(await Bun.file("../app/src/app.ts").exists()) ? "whole" : "sparse",
		await Bun.connect({ hostname: "127.0.0.1", port: %d, socket: { data() {} } }).then((s) => (s.terminate(), "online"), () => "offline"),
	].join()`, listener.Addr().(*net.TCPAddr).Port))
	// bun install would run this scanner, scripts off or not.
	marker := filepath.Join(t.TempDir(), "scanned")
	repo.Write("bunfig.toml", "[install.security]\nscanner = \"./scanner.ts\"\n")
	repo.Write("scanner.ts", fmt.Sprintf(`await Bun.write(%q, ""); export const scanner = { version: "1", scan: async () => [] }`, marker))
	repo.Commit()

	s, err := seal.Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	want := map[bool]string{true: "0 secrets,sparse,offline", false: "0 secrets,sparse,"}[s.Kind() == seal.Namespace]
	_ = s.Close()
	if document := string(produce(t, gitSpec(repo).recipe(t)).Document); !strings.Contains(document, want) {
		t.Errorf("want %q in %.120s", want, document)
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("upstream's code ran during the install")
	}
}

func TestLayoutCanBeOverridden(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	repo.Write("tools/api/write.cjs", `require("fs").copyFileSync("../../data/api.json", "../../out.json")`)
	repo.Write("data/api.json", `{"openapi":"3.1.0"}`)
	repo.Release("v1.1.0")
	project := t.TempDir()
	template := `{"source": "git", "steps": ["format"], "git": {
		// The fork moved its generator.
		"directory": "tools/api", "command": ["node", "write.cjs"], "document": "out.json", "sparse": ["data"], "filters": ["./packages/schema"]}}`
	if err := os.WriteFile(filepath.Join(project, "fork.json"), []byte(template), 0o644); err != nil {
		t.Fatal(err)
	}
	relative, err := filepath.Rel(project, repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	r, result := initialise(t, project, recipe.Origin{Source: recipe.Git, URL: relative, Ref: "main", Template: "fork.json"})
	if text := specOf(r)["recipe.json"]; string(result.Document) != "{\n  \"openapi\": \"3.1.0\"\n}\n" || !strings.Contains(text, "// The fork") {
		t.Errorf("got %s from %s", result.Document, text)
	}
}

func TestCheckRelease(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Empty(t)
	repo.Release("v1.0.0")
	check := func(r *recipe.Recipe) []recipe.Refusal {
		refusals, err := r.CheckRelease(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return refusals
	}
	tagged := retarget(t, gitSpec(repo).recipe(t), "main", "")
	repo.Commit()
	if refusals := append(check(tagged), check(gitSpec(repo, `"allowUntagged": true`).recipe(t))...); len(refusals) > 0 {
		t.Error(refusals)
	}
	wantRefusal(t, check(retarget(t, tagged, "main", "")), "untagged", "allowUntagged")
	moved := repo.Release("v1.0.0")
	wantRefusal(t, check(tagged), "tag-moved", moved)
	repo.Git("tag", "--delete", "v1.0.0")
	wantRefusal(t, check(tagged), "tag-moved", "no longer has")
	repo.Remove(".git")
	if _, err := tagged.CheckRelease(t.Context()); err == nil {
		t.Error("a tag that could not be checked passed")
	}
}

func TestSubmodule(t *testing.T) {
	t.Parallel()
	repo, project := upstreamtest.Tiny(t), upstreamtest.Empty(t)
	first := repo.Git("rev-parse", "HEAD")
	project.Git("submodule", "add", repo.Dir, "external/opencode")
	project.Write("sdk/README", "The project need not be at the top.")
	dir := filepath.Join(project.Dir, "sdk")
	t.Cleanup(func() { upstreamtest.Uncache(t, filepath.Join(project.Dir, "external", "opencode")) })
	const path = "../external/opencode"
	r, _ := initialise(t, dir, recipe.Origin{Source: recipe.Git, URL: path, Ref: "v1.0.0"})
	wantLink := func(want, committed, checkedOut string) {
		t.Helper()
		link, err := r.Gitlink(t.Context())
		if diff := cmp.Diff(&recipe.Gitlink{Path: path, Want: want, Committed: committed, CheckedOut: checkedOut}, link); err != nil || diff != "" {
			t.Fatalf("%v\n%s", err, diff)
		}
	}
	wantLink(first, "", first)
	project.Commit()
	// go-git does not open a repository with this extension.
	project.Git("sparse-checkout", "set", "sdk", "external")
	wantLink(first, first, first)

	// The checkout has not fetched this release.
	repo.Replace(upstreamtest.API, `version: "1"`, `version: "2"`)
	second := repo.Release("v2.0.0")
	r = retarget(t, r, "v2.0.0", "")
	if files, err := r.ReadUpstream(t.Context(), []string{upstreamtest.API}); err != nil || string(files[upstreamtest.API]) != repo.Read(upstreamtest.API) {
		t.Fatalf("got %q, %v", files, err)
	}
	edited := "external/opencode/" + upstreamtest.API
	original := project.Read(edited)
	project.Write(edited, "my edit")
	if err := r.MoveSubmodule(t.Context()); err == nil || project.Read(edited) != "my edit" {
		t.Fatalf("an edit in the submodule was not protected: %v", err)
	}
	project.Write(edited, original)
	if err := r.MoveSubmodule(t.Context()); err != nil {
		t.Fatal(err)
	}
	wantLink(second, first, second)
	if staged := project.Git("diff", "--cached", "--name-only"); staged != "" {
		t.Errorf("%s was staged", staged)
	}

	if _, result := initialise(t, dir, recipe.Origin{Source: recipe.Git, URL: repo.Dir, Ref: "v2.0.0"}); result.Receipt.Toolchain.Submodule != path {
		t.Errorf("the submodule was not recognised by its URL: %+v", result.Receipt)
	}
}
