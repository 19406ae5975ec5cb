// Package service holds the cases about the background service: the one
// detached server that a user's clients share, and find through its
// registration file.
//
// Every case has a home and a port of its own, so the user's service is never
// found, replaced or stopped. ocsnap sends no signal to an id from a
// registration file, and gives the CLI no id but those of its own processes.
package service

import (
	"net/http"
	"os"
	"syscall"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/child"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "service/lifecycle", Claim: "start ensures one detached service, status discovers it, and stop ends it and its registration.", Run: lifecycle},
		{ID: "service/registration", Claim: "The registration file is private and names the service, whose password outlives a restart and comes from no variable.", Run: registrationFile},
		{ID: "service/stale/status", Claim: "A stale or unreadable registration reads as stopped, and stop removes a stale one.", Run: staleStatus},
		{ID: "service/stale/start", Claim: "start replaces a stale registration.", Slow: true, Run: staleStart},
		{ID: "service/stale/reused-pid", Claim: "stop never signals an unrelated process that has the registered pid.", Run: reusedPID},
		{ID: "service/contender/same-port", Claim: "A second service for the same home and port exits with 0 and leaves the first in place.", Run: contenderOnSamePort},
		{ID: "service/contender/other-port", Claim: "A second service for the same home on another port takes the registration, and the first exits.", Slow: true, Run: contenderOnOtherPort},
		{ID: "service/contender/other-home", Claim: "A service whose port another home's service holds exits with 1 and registers nothing.", Slow: true, Run: contenderFromOtherHome},
		{ID: "service/unregistered", Claim: "A service whose registration file is deleted exits with 0.", Slow: true, Run: unregistered},
	}
	for i := range cases {
		cases[i].Server, cases[i].Unix = runner.NoServer, true
	}
	return cases
}

func lifecycle(t *runner.T) {
	u := newUser(t)
	t.Equal("start", u.run("start"), u.url())
	first := u.awaitService()
	t.Equal("status", u.run("status"), u.url())
	t.Equal("a second start", u.run("start"), u.url())
	t.True(u.registered() == first, "a second start replaced the service")

	u.run("stop")
	child.AwaitGone(t, "the service", first.PID)
	t.True(!u.hasRegistration(), "the registration outlives stop")
	t.Equal("status afterwards", u.run("status"), "stopped")
}

func registrationFile(t *runner.T) {
	u := userWithoutSettings(t, freePort(t))
	u.setPort()
	ignored := child.Password(t)
	u.env = map[string]string{"OPENCODE_PASSWORD": ignored, "OPENCODE_SERVER_PASSWORD": ignored}
	p, first := u.serve()
	t.Equal("the registered version", first.Version, t.Version())
	t.Equal("the registered URL", first.URL, u.url())
	for _, path := range []string{u.registrationPath(), u.settingsPath()} {
		info, err := os.Stat(path)
		t.Must(err)
		t.Equal("the mode of "+path, info.Mode().String(), "-rw-------")
	}
	t.At(first.URL, ignored).Call(http.StatusUnauthorized, infoOp)

	t.Equal("the end after SIGTERM", p.Stop(syscall.SIGTERM).String(), "exit code 130")
	t.True(!u.hasRegistration(), "the registration outlives SIGTERM")
	_, second := u.serve()
	t.True(second.ID != first.ID, "a restart keeps the id")
	t.True(second.Password == first.Password, "a restart changes the password")
}

// noProcess is above the highest id on Linux and macOS. The id of a process
// that has died would not do: the system may give it to a stranger.
const noProcess = 1<<22 + 1

func staleStatus(t *runner.T) {
	u := newUser(t)
	u.registerStale(noProcess)
	t.Equal("status with a stale file", u.run("status"), "stopped")
	t.True(u.hasRegistration(), "status removed the stale file")
	u.run("stop")
	t.True(!u.hasRegistration(), "stop kept the stale file")
	u.writeRegistration([]byte(`{"id":`))
	t.Equal("status with an unreadable file", u.run("status"), "stopped")
}

func staleStart(t *runner.T) {
	u := newUser(t.Within(time.Minute))
	p, killed := u.serve()
	p.Stop(syscall.SIGKILL)
	t.True(u.hasRegistration(), "a killed service left no registration")
	killed.PID = noProcess
	u.register(killed)
	t.Equal("start", u.run("start"), u.url())
	t.True(u.awaitService().ID != killed.ID, "the stale registration was kept")
}

func reusedPID(t *runner.T) {
	bystander, err := t.Seal().Start(seal.Command{Path: "/bin/sh", Args: []string{"-c", "exec sleep 600"}})
	t.Must(err)
	u := newUser(t)
	u.registerStale(bystander.PID)
	u.run("stop")
	// Whichever signal came first is the one that it dies of.
	t.Must(bystander.Signal(syscall.SIGKILL))
	exit, err := bystander.Wait(t.Context())
	t.Must(err)
	t.True(exit.Signal == syscall.SIGKILL, "service stop ended an unrelated process with signal %d", int(exit.Signal))
}

func contenderOnSamePort(t *runner.T) {
	u := newUser(t)
	_, first := u.serve()
	t.Equal("the contender's end", u.spawn("serve", "--service").End().String(), "exit code 0")
	t.True(u.awaitService() == first, "the contender changed the registration")
}

func contenderOnOtherPort(t *runner.T) {
	u := newUser(t)
	incumbent, first := u.serve()
	u.spawn("serve", "--service", "--port", "0")
	t.Eventually("the contender registers", func() bool {
		now := u.registered()
		return now.ID != "" && now.ID != first.ID
	})
	second := u.awaitService()
	t.Equal("the incumbent's end", incumbent.End().String(), "exit code 0")
	t.True(u.registered() == second, "the incumbent took the contender's registration with it")
}

func contenderFromOtherHome(t *runner.T) {
	u := newUser(t)
	_, first := u.serve()
	other := userOnPort(t.Within(time.Minute), u.port)
	contender := other.spawn("serve", "--service")
	t.Equal("the contender's end", contender.End().String(), "exit code 1")
	_, stderr := contender.Output()
	t.Contains("stderr", stderr, "in use")
	t.True(!other.hasRegistration(), "the contender registered")
	t.True(u.awaitService() == first, "the first service was disturbed")
}

func unregistered(t *runner.T) {
	u := newUser(t)
	p, _ := u.serve()
	t.Must(os.Remove(u.registrationPath()))
	t.Equal("the end", p.End().String(), "exit code 0")
}
