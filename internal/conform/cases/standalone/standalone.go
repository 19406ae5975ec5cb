// Package standalone holds the cases about the standalone server: a private
// "opencode serve --stdio" that announces itself in one readiness line on
// stdout, and belongs to whoever holds its stdin.
package standalone

import (
	"encoding/json"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/child"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

const infoOp = "GET /api/info"

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "standalone/readiness", Claim: "stdout gets one line of JSON with the URL, the API answers at once, and stderr stays empty.", Run: readiness},
		{ID: "standalone/stdin", Claim: "The server ignores what is written to stdin, and exits with 0 when it closes, whatever streams are open.", Run: stdin},
		{ID: "standalone/stdin-with-socket", Claim: "The server exits within a minute of stdin closing, even if a WebSocket client does not answer its close frame.", Unix: true, Slow: true, Run: stdinWithSocket},
		{ID: "standalone/signal/term", Claim: "SIGTERM stops the server with exit code 130.", Unix: true, Run: stoppedBy(syscall.SIGTERM)},
		{ID: "standalone/signal/int", Claim: "SIGINT stops the server with exit code 130.", Unix: true, Run: stoppedBy(syscall.SIGINT)},
		{ID: "standalone/process-tree", Claim: "Stopping the server ends its PTYs' processes, and does not wait for one that ignores HUP and TERM.", Unix: true, Run: processTree},
		{ID: "standalone/password/first-wins", Claim: "OPENCODE_PASSWORD outranks OPENCODE_SERVER_PASSWORD.", Run: firstPasswordWins},
		{ID: "standalone/password/older-name", Claim: "OPENCODE_SERVER_PASSWORD works alone.", Run: olderPasswordName},
		{ID: "standalone/password/none", Claim: "Given no password, a standalone server makes one up, tells nobody, and refuses every request.", Run: noPassword},
		{ID: "standalone/busy-port", Claim: "On a busy port the server prints no readiness line and exits with 1, naming the cause on stderr.", Run: busyPort},
		{ID: "standalone/sessions", Claim: "Sessions belong to the database, so all servers on one data folder share them.", Run: sessions},
	}
	for i := range cases {
		cases[i].Server = runner.NoServer
	}
	return cases
}

// serve starts a server without the launcher's help, and returns its URL.
func serve(t *runner.T, env map[string]string) (child.Process, string) {
	p := child.Start(t, launcher.Options{Env: env}, "serve", "--stdio", "--port", "0")
	var announced struct {
		URL string `json:"url"`
	}
	if json.Unmarshal([]byte(p.Lines(1)[0]), &announced) != nil || !loopbackURL.MatchString(announced.URL) {
		t.Fatalf(`the readiness line is not {"url":"http://127.0.0.1:PORT"}`)
	}
	return p, announced.URL
}

var loopbackURL = regexp.MustCompile(`^http://127\.0\.0\.1:[1-9]\d*$`)

func readiness(t *runner.T) {
	password := child.Password(t)
	p, url := serve(t, map[string]string{"OPENCODE_PASSWORD": password})
	info := runner.Body[struct {
		Version string   `json:"version"`
		URLs    []string `json:"urls"`
	}](t.At(url, password), infoOp)
	t.Equal("the version", info.Version, t.Version())
	t.Equal("the server's own addresses", info.URLs, []string{url})
	t.Must(p.CloseStdin())
	p.End()
	stdout, stderr := p.Output()
	t.Equal("stdout", stdout, `{"url":"`+url+`"}`+"\n")
	t.Equal("stderr", stderr, "")
}

func stdin(t *runner.T) {
	server := t.Launch(nil)
	p := child.Of(t, server.Server().Process)
	stream := server.Stream("GET /api/event")
	stream.Next()
	t.Must(p.WriteStdin("exit\n\x03\x04"))
	server.Call(http.StatusOK, infoOp)
	t.Must(p.CloseStdin())
	t.Equal("the end", p.End().String(), "exit code 0")
	stream.AwaitEnd()
}

type pty struct {
	ID      string   `json:"id,omitempty"`
	PID     int      `json:"pid,omitempty"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

func startPTY(server *runner.T, script string) pty {
	return runner.Data[pty](server, "POST /api/pty", runner.NoLocation(), runner.JSON(pty{Command: "/bin/sh", Args: []string{"-c", script}}))
}

const connectOp = "GET /api/pty/{ptyID}/connect"

func stdinWithSocket(t *runner.T) {
	server := t.Launch(nil)
	server.Dial(connectOp, runner.Path(startPTY(server, "exec cat").ID), runner.NoLocation(), runner.Paused())
	p := child.Of(t.Within(time.Minute), server.Server().Process)
	t.Must(p.CloseStdin())
	t.Equal("the end", p.End().String(), "exit code 0")
}

func stoppedBy(signal syscall.Signal) func(*runner.T) {
	return func(t *runner.T) {
		exit := child.Of(t, t.Launch(nil).Server().Process).Stop(signal)
		t.Equal("the end", exit.String(), "exit code 130")
	}
}

func processTree(t *runner.T) {
	server := t.Launch(nil)
	meek := startPTY(server, "exec cat")
	stubborn := startPTY(server, `trap "" HUP TERM; echo trapped; exec sleep 600`)
	socket := server.Dial(connectOp, runner.Path(stubborn.ID), runner.NoLocation())
	for output := ""; !strings.Contains(output, "trapped") && len(output) < 1<<20; {
		output += string(socket.Next().Data)
	}
	socket.Close(1000)
	p := child.Of(t, server.Server().Process)
	t.Must(p.CloseStdin())
	t.Equal("the end", p.End().String(), "exit code 0")
	child.AwaitGone(t, "an ordinary PTY's process", meek.PID)
}

func firstPasswordWins(t *runner.T) {
	first, second := child.Password(t), child.Password(t)
	_, url := serve(t, map[string]string{"OPENCODE_PASSWORD": first, "OPENCODE_SERVER_PASSWORD": second})
	t.At(url, first).Call(http.StatusOK, infoOp)
	t.At(url, second).Call(http.StatusUnauthorized, infoOp)
}

func olderPasswordName(t *runner.T) {
	password := child.Password(t)
	_, url := serve(t, map[string]string{"OPENCODE_SERVER_PASSWORD": password})
	t.At(url, password).Call(http.StatusOK, infoOp)
	t.At(url, password).Call(http.StatusUnauthorized, infoOp, runner.NoAuth())
}

func noPassword(t *runner.T) {
	p, url := serve(t, nil)
	server := t.At(url, child.Password(t))
	server.Call(http.StatusUnauthorized, infoOp, runner.NoAuth())
	server.Call(http.StatusUnauthorized, infoOp, runner.Auth(launcher.User, ""))
	stdout, stderr := p.Output()
	t.True(strings.Count(stdout+stderr, "\n") == 1, "the server printed more than its readiness line")
}

func busyPort(t *runner.T) {
	holder, err := t.Seal().Listen(0)
	t.Must(err)
	t.Cleanup(func() { _ = holder.Close() })
	port := strconv.Itoa(holder.Addr().(*net.TCPAddr).Port)
	p := child.Start(t, launcher.Options{}, "serve", "--stdio", "--port", port)
	t.Equal("the end", p.End().String(), "exit code 1")
	stdout, stderr := p.Output()
	t.Equal("stdout", stdout, "")
	t.Contains("stderr", stderr, "in use")
}

func sessions(t *runner.T) {
	first := t.Launch(nil)
	second := t.Launch(nil, func(o *launcher.Options) { o.Home = first.Home() })
	created := runner.Data[scene.Info](first, scene.CreateSession, runner.JSON(scene.Options{Title: "mine"}))
	t.Equal("the session on the other server", runner.Data[scene.Info](second, scene.GetSession, runner.Path(created.ID)), created)
}
