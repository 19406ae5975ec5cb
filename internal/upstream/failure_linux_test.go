package upstream_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// standIn puts a script on PATH in place of a program.
func standIn(t *testing.T, dir, name, script string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}

func TestAFailingGitIsNotAnAnswer(t *testing.T) {
	repo := newRepo(t)
	repo.Write(".gitmodules", "[submodule \"up\"]\n\tpath = up\n\turl = https://example.invalid/up.git\n")
	repo.Write("client/file", "")
	repo.Write("up/.git", "gitdir: nowhere\n")
	project := filepath.Join(repo.Dir, "client")
	found, err := upstream.Submodules(t.Context(), project)
	if err != nil || len(found) != 1 {
		t.Fatalf("got %v, %v", found, err)
	}
	if commit, err := found[0].Committed(t.Context()); commit != "" || err != nil {
		t.Errorf("before the first commit: %q, %v", commit, err)
	}
	if head, err := found[0].CheckedOut(t.Context()); err == nil {
		t.Errorf("a broken submodule is checked out at %q", head)
	}

	standIn(t, t.TempDir(), "git", "echo 'fatal: detected dubious ownership' >&2; exit 128")
	_, listing := upstream.Submodules(t.Context(), project)
	_, committed := found[0].Committed(t.Context())
	for name, err := range map[string]error{"Submodules": listing, "Committed": committed} {
		if err == nil || !strings.Contains(err.Error(), "dubious ownership") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if found, err := upstream.Submodules(t.Context(), t.TempDir()); found != nil || err != nil {
		t.Errorf("outside a repository: %v, %v", found, err)
	}
}

// As under a version manager, the program on PATH only starts the real one.
const shim = `(exec sleep 771) & wait`

func TestAnInterruptedDownloadLeavesNoProcess(t *testing.T) {
	temp := sealtest.NewTemp(t)
	standIn(t, string(temp), "npm", shim)
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := upstream.Latest(ctx, "left")
		ended <- err
	}()
	started := sealtest.Eventually(func() bool { return temp.Running("sleep 771") })
	interrupt()
	if err := <-ended; !started || !errors.Is(err, context.Canceled) {
		t.Errorf("started: %t, ended with %v", started, err)
	}
	requireNoProcess(t, temp)
}

func TestAKilledDownloadLeavesNoProcess(t *testing.T) {
	const victim = "OCSNAP_TEST_VICTIM"
	if os.Getenv(victim) != "" {
		_, err := upstream.Latest(t.Context(), "left")
		t.Fatalf("not killed: %v", err)
	}
	temp := sealtest.NewTemp(t)
	standIn(t, string(temp), "npm", shim)
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), victim+"=1", "TMPDIR="+string(temp))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	if !sealtest.Eventually(func() bool { return temp.Running("sleep 771") }) {
		t.Error("npm never ran")
	}
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	requireNoProcess(t, temp)
}

func requireNoProcess(t *testing.T, temp sealtest.Temp) {
	t.Helper()
	if !sealtest.Eventually(func() bool { return len(temp.Processes()) == 0 }) {
		t.Errorf("left: %v", temp.Processes())
		for _, left := range temp.Processes() {
			process, _ := os.FindProcess(left.PID)
			_ = process.Kill()
		}
	}
}
