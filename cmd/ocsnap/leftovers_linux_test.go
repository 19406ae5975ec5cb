package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal/sealtest"
	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
)

// job is ocsnap in a process group of its own, as a shell would start it.
type job struct {
	*exec.Cmd
	temp   sealtest.Temp
	output *strings.Builder
}

func startJob(t *testing.T, kind string, args ...string) job {
	t.Helper()
	j := job{exec.CommandContext(t.Context(), "ocsnap", args...), sealtest.NewTemp(t), &strings.Builder{}}
	j.Dir, j.Stdout, j.Stderr = t.TempDir(), j.output, j.output
	j.Env = append(os.Environ(), "TMPDIR="+string(j.temp), seal.Variable+"="+kind)
	j.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := j.Start(); err != nil {
		t.Fatal(err)
	}
	return j
}

func realServer(t *testing.T) launcher.Program {
	t.Helper()
	testenv.Live(t)
	program, err := launcher.Resolve(t.Context(), "2.1.2")
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// These cases end with a pending handoff, a PTY that ignores signals, and a
// detached service. Without namespaces only the supervisor can end them.
func TestNothingIsLeftAfterTheCasesThatLeaveProcesses(t *testing.T) {
	j := startJob(t, "proxy", "conform", "--server", realServer(t).Version, "--spec", "served",
		"--run", "persistent-pty/handoff/restart,standalone/process-tree,service/lifecycle")
	if err := j.Wait(); err != nil || !strings.Contains(j.output.String(), string(seal.Proxy)) {
		t.Errorf("%v\n%s", err, j.output)
	}
	if left := j.temp.Leftovers(); len(left) > 0 {
		t.Errorf("left: %q", left)
	}
}

func TestNothingIsLeftAfterAnInterruptedHandoff(t *testing.T) {
	// The replacement never starts, so the run stays where the old server has
	// gone and its daemon would wait for two minutes.
	server := filepath.Join(t.TempDir(), "opencode")
	script := fmt.Sprintf("#!/bin/sh\n[ -z \"$OPENCODE_PTY_HANDOFF\" ] || exec sleep 777\nexec '%s' \"$@\"\n", realServer(t).Path)
	if err := os.WriteFile(server, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	for _, kind := range []string{"auto", "proxy"} {
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGKILL} {
			t.Run(kind+"/"+signal.String(), func(t *testing.T) {
				j := startJob(t, kind, "conform", "--server", server, "--spec", "served", "--run", "persistent-pty/handoff/restart")
				midway := sealtest.Eventually(func() bool { return j.temp.Running("sleep 777") })
				running, socket := j.temp.Leftovers(), daemonSocket(j.temp)
				_, unbound := os.Lstat(socket)
				daemon := j.temp.Running("opencode-pty") && j.temp.Running("cat")
				_ = syscall.Kill(-j.Process.Pid, signal)
				_ = j.Wait()
				if !midway || !daemon || unbound != nil {
					t.Fatalf("no handoff was under way: %q, %v\n%s", running, unbound, j.output)
				}
				if signal == syscall.SIGKILL {
					sealtest.Eventually(func() bool { return len(j.temp.Leftovers()) == 0 })
				} else if code := j.ProcessState.ExitCode(); code != exitUndecided {
					t.Errorf("exit %d\n%s", code, j.output)
				}
				if _, err := os.Lstat(socket); err == nil || len(j.temp.Leftovers()) > 0 {
					t.Errorf("left: %q; the socket %s: %v", j.temp.Leftovers(), socket, err)
				}
			})
		}
	}
}

// daemonSocket is the one file that 2.1.2 makes outside a seal's root.
func daemonSocket(temp sealtest.Temp) string {
	var registration struct {
		Socket string `json:"socket"`
	}
	paths, _ := filepath.Glob(string(temp) + "/*/*/.local/state/opencode/pty/*/service.json")
	for _, path := range paths {
		data, _ := os.ReadFile(path)
		_ = json.Unmarshal(data, &registration)
	}
	return registration.Socket
}
