package repotest

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// One case of each transport; the whole suite has a test of its own.
const fewCases = "identity,session/create,pty/round-trip"

// The test of the docs tries the program that go install gives.
func TestReleaseArchive(t *testing.T) {
	testenv.Live(t)
	goreleaser, tar, dir := testenv.Program(t, "goreleaser"), testenv.Program(t, "tar"), t.TempDir()
	// Only this platform: each other one would compile every dependency again.
	config := regexp.MustCompile(`goos: \[.*\]\n(\s+)goarch: \[.*\]`).
		ReplaceAllString(read(t, ".goreleaser.yaml"), fmt.Sprintf("goos: [%s]\n${1}goarch: [%s]", runtime.GOOS, runtime.GOARCH))
	write(t, filepath.Join(dir, "config.yaml"), config+fmt.Sprintf("dist: %q\n", filepath.Join(dir, "dist")))
	succeed(t, root, nil, goreleaser, "release", "--snapshot", "--config", filepath.Join(dir, "config.yaml"))

	archives, _ := filepath.Glob(filepath.Join(dir, "dist", "ocsnap_*_"+runtime.GOARCH+".*"))
	if len(archives) != 1 {
		t.Fatalf("archives: %v", archives)
	}
	succeed(t, dir, nil, tar, "-xf", archives[0], "ocsnap", "LICENSE", "THIRD_PARTY_NOTICES.md")
	program := filepath.Join(dir, "ocsnap")
	if out := succeed(t, dir, nil, program, "--version"); !strings.Contains(out, "SNAPSHOT") {
		t.Errorf("the archive's version is %q", out)
	}
	empty := t.TempDir()
	succeed(t, empty, nil, program, "conform", "--run", fewCases)
	succeed(t, empty, nil, program, "init", "--npm", "2.1.2")
	if out := succeed(t, empty, nil, program, "gate", "--run", fewCases); !strings.Contains(out, "v2.1.2 from npm: holds") {
		t.Errorf("the gate said:\n%s", out)
	}
}
