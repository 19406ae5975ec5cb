package recipe_test

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

func TestEachRevisionIsGeneratedInItsOwnLayout(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	repo.Git("tag", "v2.0.0")
	repo.MoveToV1Layout()
	repo.Release("v1.18.3")
	r, v1 := initialise(t, t.TempDir(), recipe.Origin{Source: recipe.Git, URL: repo.Dir, Ref: "v1.18.3"})
	if !strings.Contains(string(v1.Document), "session.get") || v1.Receipt.RawDocumentSHA256 != hash([]byte(repo.Read("packages/sdk/openapi.json"))) ||
		!strings.Contains(strings.Join(v1.Notes, "\n"), "packages/sdk/openapi.json is stale") {
		t.Errorf("%+v, %v\n%s", v1.Receipt, v1.Notes, v1.Document)
	}

	const own = `"sparse": ["docs"], /* ours */`
	r = retarget(t, specOf(r).replace(t, "recipe.json", `"git": {`, `"git": {`+own).recipe(t), "v2.0.0", "")
	if v2 := produce(t, r); string(v2.Document) != string(v1.Document) || !strings.Contains(specOf(r)["recipe.json"], own) {
		t.Errorf("%s\n%s", specOf(r)["recipe.json"], v2.Document)
	}

	spelledOut := specOf(r).replace(t, "recipe.json", own, `"directory": "packages/opencode", "command": ["bun", "dev"],`)
	wantRefusal(t, run(t, spelledOut.recipe(t)).Refusals, "wrong-layout", "remove git.directory, git.command and git.document")
}

func TestACommandOfTheUsersRunsInEitherLayout(t *testing.T) {
	t.Parallel()
	repo := upstreamtest.Tiny(t)
	repo.MoveToV1Layout()
	repo.Commit()
	_, err := gitSpec(repo, `"command": ["bun", "run", "ours"]`).recipe(t).Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "`bun run ours` in packages/protocol; git.command") {
		t.Errorf("a script that is missing: %v", err)
	}
}
