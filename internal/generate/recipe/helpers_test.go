package recipe_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/upstream/upstreamtest"
)

func hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// spec is the content of a spec folder.
type spec map[string]string

func home(project string) recipe.Home { return recipe.Home{Dir: project, Folder: "spec"} }

func specOf(r *recipe.Recipe) spec {
	s := spec{}
	for name, content := range r.Files() {
		s[name] = string(content)
	}
	return s
}

func (s spec) load(project string) (*recipe.Recipe, error) {
	folder := map[string][]byte{}
	for name, content := range s {
		folder[name] = []byte(content)
	}
	return recipe.Load(folder, home(project))
}

func (s spec) recipe(t *testing.T) *recipe.Recipe {
	t.Helper()
	r, err := s.load(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func (s spec) replace(t *testing.T, name, old, new string) spec {
	t.Helper()
	if !strings.Contains(s[name], old) {
		t.Fatalf("%s does not contain %q", name, old)
	}
	s[name] = strings.Replace(s[name], old, new, 1)
	return s
}

// gitSpec aims at the repository's HEAD. Each setting is a member of "git".
func gitSpec(repo *upstreamtest.Repo, settings ...string) spec {
	url, _ := json.Marshal(repo.Dir)
	settings = append(settings, fmt.Sprintf(`"url": %s, "commit": %q`, url, repo.Git("rev-parse", "HEAD")))
	return spec{"recipe.json": `{"source": "git", "git": {` + strings.Join(settings, ", ") + `}}`}
}

// withPatch adds a patch that replaces one whole line of a file.
func (s spec) withPatch(order int, name, file, old, new, predicate string) spec {
	text := fmt.Sprintf("diff --git a/%s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1 +1 @@\n-%s\n+%s\n", file, old, new)
	s["patches/"+name+".patch"] = text
	s["patches/"+name+".json"] = fmt.Sprintf(`{"order": %d, "patch": "%s.patch", "sha256": %q, "upstreamReport": "report",
		"retirement": "soon", "touches": [%q], "repairPredicate": %s}`, order, name, hash([]byte(text)), file, predicate)
	return s
}

func run(t *testing.T, r *recipe.Recipe) *recipe.Result {
	t.Helper()
	result, err := r.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if (result.Document == nil) == (len(result.Refusals) == 0) {
		t.Fatalf("want a document or else refusals; got %d bytes and %v", len(result.Document), result.Refusals)
	}
	return result
}

func produce(t *testing.T, r *recipe.Recipe) *recipe.Result {
	t.Helper()
	result := run(t, r)
	if len(result.Refusals) > 0 {
		t.Fatal(result.Refusals)
	}
	return result
}

func initialise(t *testing.T, project string, origin recipe.Origin) (*recipe.Recipe, *recipe.Result) {
	t.Helper()
	r, result, err := recipe.Init(t.Context(), home(project), origin)
	if err != nil {
		t.Fatal(err)
	}
	if len(result.Refusals) > 0 {
		t.Fatal(result.Refusals)
	}
	return r, result
}

func retarget(t *testing.T, r *recipe.Recipe, ref, bun string) *recipe.Recipe {
	t.Helper()
	next, err := r.Retarget(t.Context(), ref, bun)
	if err != nil {
		t.Fatal(err)
	}
	return next
}

func wantRefusal(t *testing.T, refusals []recipe.Refusal, kind, text string) {
	t.Helper()
	if len(refusals) != 1 || refusals[0].Kind != kind || !strings.Contains(refusals[0].Message, text) {
		t.Errorf("got %v, want one %s with %q", refusals, kind, text)
	}
}
