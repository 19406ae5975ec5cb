// Package child lets a case start and watch processes in its own seal. The
// seal ends them all with the case.
package child

import (
	"crypto/rand"
	"strconv"
	"strings"
	"syscall"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// Process is a process of the case's seal. Its methods end the case if they
// wait in vain.
type Process struct {
	*launcher.Process
	t *runner.T
}

// Start runs the program under test with any arguments, and gives it no password.
func Start(t *runner.T, o launcher.Options, args ...string) Process {
	o.Program = t.Program()
	command, err := launcher.Command(t.Seal(), o, args...)
	t.Must(err)
	t.Logf("opencode %s", strings.Join(args, " "))
	process, err := launcher.Spawn(t.Seal(), command)
	t.Must(err)
	return Of(t, process)
}

// Of lets a case wait on a process.
func Of(t *runner.T, process *launcher.Process) Process { return Process{process, t} }

// Lines waits for the first n lines of stdout.
func (p Process) Lines(n int) []string {
	ctx, cancel := p.t.Bounded()
	defer cancel()
	stdout, err := p.AwaitStdout(ctx, func(stdout string) bool { return strings.Count(stdout, "\n") >= n })
	if err != nil {
		p.t.Logf("%v\n%s", err, p.LogTail())
		p.t.Fatalf("the process did not print %d lines", n)
	}
	return strings.Split(stdout, "\n")[:n]
}

// End waits for the process to end.
func (p Process) End() seal.Exit {
	ctx, cancel := p.t.Bounded()
	defer cancel()
	exit, err := p.Wait(ctx)
	if err != nil {
		p.t.Logf("%v\n%s", err, p.LogTail())
		p.t.Fatalf("the process did not end")
	}
	p.t.Logf("the process ended with %s", exit)
	return exit
}

// Stop sends a signal and waits for the process to end.
func (p Process) Stop(signal syscall.Signal) seal.Exit {
	p.t.Must(p.Signal(signal))
	return p.End()
}

// Alive reports whether a process id that the server told exists in the seal.
// It sends no signal.
func Alive(t *runner.T, pid int) bool {
	if pid <= 0 {
		t.Fatalf("%d is not a process id", pid)
	}
	ctx, cancel := t.Bounded()
	defer cancel()
	result, err := t.Seal().Run(ctx, seal.Command{Path: "/bin/sh", Args: []string{"-c", "kill -0 " + strconv.Itoa(pid)}})
	t.Must(err)
	return result.Exit.Success()
}

// AwaitGone waits until a process id that the server told no longer exists.
func AwaitGone(t *runner.T, what string, pid int) {
	t.Eventually(what+" ends", func() bool { return !Alive(t, pid) })
}

// Password makes one up. Without a network namespace, anyone on the machine
// can reach the server that gets it.
func Password(t *runner.T) string {
	password := rand.Text()
	t.Secret(password)
	return password
}
