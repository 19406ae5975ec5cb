// Package upstreamtest builds git repositories in upstream's layout, since
// tests cannot have upstream's own. Both kinds need the real bun, and hold a
// committed document that is stale.
package upstreamtest

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// Bun is the version that the repositories name in packageManager.
const Bun = "1.4.2"

// Paths that tests edit. API and Schemas exist in a Tiny repository only.
const (
	Generator = "packages/protocol/script/generate-openapi.ts"
	Document  = "packages/protocol/openapi.json"
	API       = "packages/protocol/src/api.ts"
	Schemas   = "packages/schema/src/index.ts"
)

//go:embed testdata
var testdata embed.FS

// A Repo is a repository with a work tree. Its methods end the test on failure.
type Repo struct {
	Dir string
	t   testing.TB
}

// Empty returns a repository without commits, on the branch main.
func Empty(t testing.TB) *Repo {
	r := &Repo{Dir: t.TempDir(), t: t}
	r.Git("init", "--quiet", "--initial-branch=main", "--template=")
	t.Cleanup(func() {
		Uncache(t, r.Dir)
		Uncache(t, "file://"+r.Dir)
	})
	return r
}

// Uncache removes what was fetched from a repository from the download cache.
func Uncache(t testing.TB, remote string) {
	dir, unlock, err := upstream.Remote(remote).LockCache(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	unlock()
	// No other run knows a temporary repository, so its lock file can go too.
	files, _ := filepath.Glob(dir + "*")
	for _, file := range files {
		_ = os.RemoveAll(file)
	}
}

// Tiny returns a repository with the release v1.0.0, whose generator writes a
// document of two operations in a few milliseconds. An install fails there
// unless it is filtered and runs no scripts.
func Tiny(t testing.TB) *Repo {
	t.Helper()
	testenv.Live(t)
	r := Empty(t)
	tiny, err := fs.Sub(testdata, "testdata/tiny")
	r.check(err)
	r.check(os.CopyFS(r.Dir, tiny))
	r.Release("v1.0.0")
	return r
}

// MoveToV1Layout lays a Tiny repository out as upstream's 1.x is: the program in
// packages/opencode prints the document, which is kept in packages/sdk, and
// packages/protocol has no generator.
func (r *Repo) MoveToV1Layout() {
	r.t.Helper()
	for _, name := range []string{"bun.lock", "packages/protocol/package.json", Generator, Document} {
		r.Remove(name)
	}
	v1, err := fs.Sub(testdata, "testdata/v1")
	r.check(err)
	r.check(os.CopyFS(r.Dir, v1))
}

// Releases returns a repository with a tag vVERSION for each version, in which
// the published protocol and schema packages are workspaces. For versions
// before 2.3.0 its generator writes the same bytes as upstream's.
func Releases(t testing.TB, versions ...string) *Repo {
	t.Helper()
	testenv.Live(t)
	bun, err := upstream.FetchBun(t.Context(), Bun)
	r := Empty(t)
	r.check(err)
	r.Write(".gitignore", "node_modules\n")
	r.Write("package.json", r.fixture("tiny/package.json"))
	for _, version := range versions {
		r.Remove("packages")
		r.addWorkspace("schema", version, nil)
		r.addWorkspace("protocol", version, map[string]string{"prettier": "3.6.2"})
		r.Write(Generator, r.fixture("release/generate-openapi.ts"))
		r.Write(Document, r.fixture("tiny/"+Document))
		r.check(bun.Install(t.Context(), r.Dir, "--lockfile-only"))
		r.Release("v" + version)
	}
	return r
}

func (r *Repo) addWorkspace(name, version string, devDependencies map[string]string) {
	release, err := upstream.FetchPackage(r.t.Context(), "@opencode/"+name, version)
	r.check(err)
	folder := "packages/" + name
	r.check(os.CopyFS(r.path(folder), os.DirFS(release.Dir)))
	var manifest struct {
		Name            string            `json:"name"`
		Version         string            `json:"version"`
		Type            string            `json:"type"`
		Exports         json.RawMessage   `json:"exports"`
		Scripts         map[string]string `json:"scripts"`
		Dependencies    map[string]string `json:"dependencies"`
		DevDependencies map[string]string `json:"devDependencies,omitempty"`
	}
	r.check(json.Unmarshal([]byte(r.Read(folder+"/package.json")), &manifest))
	manifest.DevDependencies = devDependencies
	for dependency := range manifest.Dependencies {
		if strings.HasPrefix(dependency, "@opencode/") {
			manifest.Dependencies[dependency] = "workspace:*"
		}
	}
	text, err := json.MarshalIndent(manifest, "", "  ")
	r.check(err)
	r.Write(folder+"/package.json", string(text))
}

// At returns a Repo for editing another folder, such as a clone.
func (r *Repo) At(dir string) *Repo { return &Repo{Dir: dir, t: r.t} }

// Git runs git without the user's configuration and returns its output, trimmed.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	cmd := exec.Command("git", append([]string{
		"-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "protocol.file.allow=always", "-c", "gc.auto=0",
	}, args...)...)
	cmd.Dir = r.Dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Commit commits the whole work tree and returns the commit.
func (r *Repo) Commit() string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message=change")
	return r.Git("rev-parse", "HEAD")
}

// Release commits, and puts an annotated tag there even if that moves it.
func (r *Repo) Release(tag string) (commit string) {
	r.t.Helper()
	commit = r.Commit()
	r.Git("tag", "--force", "--annotate", "--message=release", tag)
	return commit
}

// Read returns a file of the work tree.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.path(name))
	r.check(err)
	return string(content)
}

// Write writes a file of the work tree.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	r.check(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.check(os.WriteFile(r.path(name), []byte(content), 0o644))
}

// Replace changes the first old in a file, which must have one.
func (r *Repo) Replace(name, old, new string) {
	r.t.Helper()
	content := r.Read(name)
	if !strings.Contains(content, old) {
		r.t.Fatalf("%s does not contain %q", name, old)
	}
	r.Write(name, strings.Replace(content, old, new, 1))
}

// Remove removes a file or folder of the work tree.
func (r *Repo) Remove(name string) {
	r.t.Helper()
	r.check(os.RemoveAll(r.path(name)))
}

func (r *Repo) path(name string) string { return filepath.Join(r.Dir, filepath.FromSlash(name)) }

func (r *Repo) fixture(name string) string {
	content, err := testdata.ReadFile("testdata/" + name)
	r.check(err)
	return string(content)
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
