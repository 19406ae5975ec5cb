package runner

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// locationPrefix starts the name of each Location's folder.
const locationPrefix = "location-"

var sharedLocation = &Location{Name: "shared", Git: true, Files: Files{"README.md": "# Fixture\n"}}

// Dir returns the case's Location, and makes it on first use.
func (t *T) Dir() string {
	if !t.hasLocations() {
		return t.defaultDir()
	}
	t.mu.Lock()
	dir, ok := t.dirs[t.site.grounds]
	t.mu.Unlock()
	if ok {
		return dir
	}
	dir = t.NewDir(*cmp.Or(t.c.Location, sharedLocation))
	t.mu.Lock()
	defer t.mu.Unlock()
	t.dirs[t.site.grounds] = cmp.Or(t.dirs[t.site.grounds], dir)
	return t.dirs[t.site.grounds]
}

// hasLocations reports whether the server can see folders that ocsnap makes.
func (t *T) hasLocations() bool { return t.site.root != "" }

// defaultDir returns the working folder of a server that cannot be given another.
func (t *T) defaultDir() string {
	if !t.c.ReadOnly {
		t.Skipf("%s", needsLocalServer)
	}
	operation := "GET /api/location"
	if t.run.runtime == V1 {
		operation = "GET /path"
	}
	var dir string
	t.Setup(func() {
		dir = Body[struct {
			Directory string `json:"directory"`
		}](t, operation).Directory
	})
	return dir
}

// NewDir makes another folder, or returns the one of that name.
func (t *T) NewDir(l Location) string {
	if !t.hasLocations() {
		t.Skipf("%s", needsLocalServer)
	}
	if l.Git {
		t.needTool("git")
	}
	for name := range l.Files {
		if !l.ConfigOptional && (strings.HasPrefix(name, ".opencode/") || strings.HasPrefix(name, "opencode.json")) {
			t.NeedProjectConfig()
		}
	}
	places := map[string]string{"MODEL_URL": ""}
	if t.site.sandbox != nil {
		places["MODEL_URL"] = t.site.sandbox.ModelURL
	}
	if t.site.server != nil {
		places["HOME"] = t.site.server.Home
	}
	g := t.site.grounds
	// The run's context: the case that happens to make a named folder may end first.
	create := sync.OnceValues(func() (string, error) { return g.makeLocation(t.run.ctx, l, places) })
	if l.Name != "" {
		first, _ := g.named.LoadOrStore(l.Name, create)
		create = first.(func() (string, error))
	}
	dir, err := create()
	t.Must(err)
	t.noteFolder(dir, l, places)
	return dir
}

// NeedProjectConfig skips the case on a server that ignores the opencode.json and
// .opencode of its Locations. A Location that has such files does so by itself.
func (t *T) NeedProjectConfig() {
	if g := t.site.guest; g != nil && t.hasLocations() && !g.readsProjectConfig() {
		t.Skipf("needs a server that reads a project's configuration, as 'ocsnap serve --project-config' does")
	}
}

func (g *grounds) makeLocation(ctx context.Context, l Location, places map[string]string) (string, error) {
	dir, err := os.MkdirTemp(g.root, locationPrefix)
	if err != nil {
		return "", err
	}
	places["DIR"] = dir
	for name, content := range expandAll(l.Files, places) {
		if err := g.writeWithin(filepath.Join(dir, filepath.FromSlash(name)), content); err != nil {
			return "", err
		}
	}
	if !l.Git {
		return dir, nil
	}
	for _, args := range firstCommit(dir) {
		if _, err := g.git(ctx, dir, args); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// firstCommit names the folder, since a Project is known by that commit.
func firstCommit(dir string) [][]string {
	return [][]string{
		{"init", "--quiet", "--template=", "--initial-branch=main"},
		{"add", "--all"},
		{"commit", "--quiet", "--allow-empty", "--message", "Start " + filepath.Base(dir)},
	}
}

// Git runs git in a folder, apart from the user's configuration, and returns its
// trimmed output. A failure is an error of the case.
func (t *T) Git(dir string, args ...string) string {
	t.needTool("git")
	t.note(scenario.Step{Kind: scenario.Git, Path: dir, Args: args})
	out, err := t.site.git(t.Context(), dir, args)
	t.Must(err)
	return out
}

func (g *grounds) git(ctx context.Context, dir string, args []string) (string, error) {
	program, err := exec.LookPath("git")
	if err != nil {
		return "", err
	}
	all := append([]string{"-c", "user.name=ocsnap", "-c", "user.email=ocsnap@example.invalid", "-c", "maintenance.auto=false"}, args...)
	result, err := g.seal.Run(ctx, seal.Command{Path: program, Args: all, Dir: dir})
	if err == nil && !result.Exit.Success() {
		err = fmt.Errorf("%s: %s", result.Exit, bytes.TrimSpace(result.Stderr))
	}
	if err != nil {
		return "", fmt.Errorf("git %s: %w", strings.Join(args, " "), err)
	}
	return string(bytes.TrimSpace(result.Stdout)), nil
}

// WriteFile writes a file, and the folders above it. A relative path starts at the case's Location.
func (t *T) WriteFile(path, content string) {
	if t.run.readOnly() {
		t.Skipf("%s", needsWrites)
	}
	t.Must(writeFile(t.resolve(path), content))
	t.note(scenario.Step{Kind: scenario.Write, Path: t.resolve(path), Content: content})
}

// RemoveFile removes a file. A relative path starts at the case's Location.
func (t *T) RemoveFile(path string) {
	t.Must(os.Remove(t.resolve(path)))
	t.note(scenario.Step{Kind: scenario.Remove, Path: t.resolve(path)})
}

// ReadFile returns a file's content, and ends the case if there is no such
// file. A relative path starts at the case's Location.
func (t *T) ReadFile(path string) string {
	t.noteUse(scenario.ReadFiles)
	content, err := os.ReadFile(t.resolve(path))
	if err != nil {
		t.stop(mismatch{message: "file " + path + " cannot be read", detail: err.Error()})
	}
	return string(content)
}

// Exists reports whether there is a file or folder. A relative path starts at the case's Location.
func (t *T) Exists(path string) bool {
	t.noteUse(scenario.ReadFiles)
	_, err := os.Lstat(t.resolve(path))
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		t.Must(err)
	}
	return err == nil
}

func (t *T) resolve(path string) string {
	if !t.hasLocations() {
		t.Skipf("%s", needsLocalServer)
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(t.Dir(), filepath.FromSlash(path))
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), modeOf(content))
}

func modeOf(content string) os.FileMode {
	if strings.HasPrefix(content, "#!") {
		return 0o755
	}
	return 0o644
}
