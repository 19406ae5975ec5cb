package recipe_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// The opencode .NET SDK published the hashes of 2.1.4, 2.2.5 and 2.3.0 from
// upstream's own generator. That of 2.1.2 guards against change.
const (
	baseline214 = "4a01890f5810d71dca59ee39d9fb101c95f3bdf46332986a0bab0fa3885b68b9"
	baseline225 = "92cc33ef9a107c8af6295e6fcbdf6d339d4374955910924456bd91a76844a5db"
	baseline230 = "cbb2182b56063bf6b37f0273602546a13be62e86fe0f46b36d834a99d4f5c474"
	restored230 = "271f092257e3f8f88964f722a43bf96ecb43178486fbfa7b7affd5b185cdfc87"
	baseline212 = "934cba3fb72ef2a28e8cbb5f34584b728097cc7f81400f38b4862b841bec8736"
)

// The snapshot package's walk has the bytes of every release.
func TestInitTakesNoPatchThatIsNotNeeded(t *testing.T) {
	testenv.Live(t)
	t.Parallel()
	r, result := initialise(t, t.TempDir(), recipe.Origin{Source: recipe.NPM, Ref: "2.3.0"})
	if baseline, document := hash(result.Baseline), hash(result.Document); baseline != baseline230 || document != baseline230 || len(r.Patches()) > 0 {
		t.Errorf("got the baseline %s and the document %s with %v", baseline, document, r.Patches())
	}
}

func withBuiltin(t *testing.T, r *recipe.Recipe, name string) *recipe.Recipe {
	t.Helper()
	r, err := r.WithBuiltin(name)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestRefreshToTheReleaseThatRepairsSSE(t *testing.T) {
	testenv.Live(t)
	t.Parallel()
	old := retarget(t, spec{"recipe.json": `{
		// Ask before moving this.
		"source": "npm", "npm": {"version": "2.1.2"}, "steps": ["name-anonymous", "sort-components", "format"]}`}.recipe(t), "v2.1.2", "")
	next := retarget(t, old, "2.3.0", "")
	if text := specOf(next)["recipe.json"]; !strings.Contains(text, "// Ask before") || !strings.Contains(text, "fold-duplicates") {
		t.Errorf("got %s", text)
	}
	wantRefusal(t, run(t, withBuiltin(t, next, "sse-payloads")).Refusals, "patch-repaired", "`ocsnap patch retire sse-payloads`")

	result := produce(t, withBuiltin(t, next, "artifact-location-style"))
	if baseline, document := hash(result.Baseline), hash(result.Document); baseline != baseline230 || document != restored230 {
		t.Errorf("got the baseline %s and the document %s", baseline, document)
	}
	files := next.Files()
	installed, err := upstream.Install(t.Context(), files["recipe/package.json"], files["recipe/package-lock.json"])
	if err != nil {
		t.Fatal(err)
	}
	preimage := result.Patches[0].Patch.Preimages[0]
	if cached, err := os.ReadFile(filepath.Join(installed, preimage.Path)); err != nil || hash(cached) != preimage.SHA256 {
		t.Errorf("the patch changed the cache (%v)", err)
	}
}

func TestRetargetKeepsWhatTheUserChose(t *testing.T) {
	testenv.Live(t)
	s := specOf(retarget(t, spec{"recipe.json": `{"source": "npm", "npm": {"version": "2.1.2"}, "steps": ["format"]}`}.recipe(t), "2.1.2", ""))
	s["recipe/driver.mjs"] += "// mine\n"
	s["recipe/package-lock.json"] += "\n"
	if same := specOf(retarget(t, s.recipe(t), "2.1.2", "")); !maps.Equal(same, s) {
		t.Error("the same version changed a file")
	}
	next := specOf(retarget(t, s.recipe(t), "2.3.0", ""))
	if !strings.Contains(next["recipe.json"], `["format"]`) || next["recipe/driver.mjs"] != s["recipe/driver.mjs"] {
		t.Errorf("got %s", next["recipe.json"])
	}
	s["recipe/package-lock.json"] = next["recipe/package-lock.json"]
	wantRefusal(t, run(t, s.recipe(t)).Refusals, "recipe-file", "package-lock.json: it pins @opencode/protocol at 2.3.0")
	delete(s, "recipe/driver.mjs")
	wantRefusal(t, s.recipe(t).Check(nil), "recipe-file", "driver.mjs: the file is missing")
}

func TestReadUpstreamFromPackages(t *testing.T) {
	testenv.Live(t)
	r := spec{"recipe.json": `{"source": "npm", "npm": {"version": "2.1.2"}}`}.recipe(t)
	const manifest = "@opencode/client/package.json"
	files, err := r.ReadUpstream(t.Context(), []string{manifest, "@opencode/client/absent.js", "@opencode/client/dist", manifest + "/x"})
	if err != nil || len(files) != 1 || !strings.Contains(string(files[manifest]), `"version": "2.1.2"`) {
		t.Errorf("got %d files, %v", len(files), err)
	}
	if paths, err := r.ListUpstream(t.Context(), "@opencode/client/absent.js"); err != nil || !slices.Contains(paths, manifest) {
		t.Errorf("got %d paths, %v", len(paths), err)
	}
	for _, name := range []string{"packages/server/src/a.ts", "@opencode/client/../../a"} {
		if _, err := r.ReadUpstream(t.Context(), []string{name}); !badinput.Is(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestServerSource(t *testing.T) {
	testenv.Live(t)
	t.Parallel()
	r, result := initialise(t, t.TempDir(), recipe.Origin{Source: recipe.Server, Ref: "2.2.5"})
	if p := result.Receipt; hash(result.Document) != baseline225 || len(p.Toolchain.ServerSHA256) != 64 || len(r.Patches()) > 0 {
		t.Errorf("got %s from %+v", hash(result.Document), p)
	}
	// By its path, a server gives what its protocol package does.
	server, err := upstream.FetchServer(t.Context(), "2.1.2")
	if err != nil {
		t.Fatal(err)
	}
	r = retarget(t, r, server.Path, "")
	if result = produce(t, r); hash(result.Document) != baseline212 || result.Receipt.Version != "2.1.2" {
		t.Errorf("got %s from %+v", hash(result.Document), result.Receipt)
	}
	patched := withBuiltin(t, retarget(t, spec{"recipe.json": `{"source": "npm", "npm": {"version": "2.1.2"}}`}.recipe(t), "2.1.2", ""), "sse-payloads")
	wantRefusal(t, patched.Check(result.Document), "repair-missing", "V2EventEncoded")
	replaced := specOf(r).replace(t, "recipe.json", `"version": "2.1.2"`, `"version": "2.1.1"`)
	wantRefusal(t, run(t, replaced.recipe(t)).Refusals, "server-version", "it is opencode 2.1.2")
}
