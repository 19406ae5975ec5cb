// Package pty holds the cases about PTYs: pseudo-terminals that the server
// process owns, and that outlive any connection to them.
//
// A connection gets the retained output as text frames, then one binary cursor
// frame, then live text frames. The replay cursor is a position in that output,
// in UTF-16 code units.
package pty

import (
	_ "embed"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/conform/upgrade"
)

//go:embed pty.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "pty/round-trip", Claim: "What is typed on a PTY's WebSocket reaches its process, whose output comes back on every connection.", Run: roundTrip},
		{ID: "pty/environment", Claim: "A PTY's process gets the folder and variables asked for, and not the server's password.", Run: environment},
		{ID: "pty/arguments", Claim: "A PTY's command gets the arguments that were given, and a shell gets -l after them, to be a login shell.", Run: arguments},
		{ID: "pty/location", Claim: "A PTY starts in its Location with what it was given and no more, and no other Location knows it.", Run: ofLocation},
		{ID: "pty/missing-command", Claim: "A command that does not exist is refused with a declared error.", Run: missingCommand},
		{ID: "pty/missing-folder", Claim: "A PTY's process runs in the folder that the PTY reports.", Run: missingFolder},
		{ID: "pty/resize", Claim: "A PTY starts at 24 rows by 80 columns, and its process sees a new size.", Run: resize},
		{ID: "pty/input", Claim: "Input may be text or binary, and binary input that is not UTF-8 is dropped.", Run: input},
		{ID: "pty/reconnect", Claim: "A PTY outlives its connections, and a new one resumes where the last one stopped.", Run: reconnect},
		{ID: "pty/cursor/omitted", Claim: "Without a usable cursor a connection replays all retained output.", Run: cursorOmitted},
		{ID: "pty/cursor/live-only", Claim: "With cursor -1 a connection replays nothing and gets live output.", Run: cursorLiveOnly},
		{ID: "pty/cursor/resume", Claim: "With cursor N a connection replays from there, and nothing from the end or past it.", Run: cursorResume},
		{ID: "pty/cursor/utf-16", Claim: "The cursor counts UTF-16 code units, neither bytes nor characters.", Run: cursorUnits},
		{ID: "pty/cursor/frame", Claim: "Exactly one binary frame comes, after the replay; output is always text, NUL included.", Run: cursorFrame},
		{ID: "pty/cursor/trimmed", Claim: "A replay is the last 2 Mi code units at most, in frames of up to 64 Ki, and the cursor keeps counting.", Run: cursorTrimmed},
		{ID: "pty/close/exit", Claim: "When the process exits, its last output arrives, the socket closes with 1000, and the PTY keeps the exit code.", Run: closeOnExit},
		{ID: "pty/close/exited", Claim: "A connection to an exited PTY is upgraded, gets no replay, and is closed with 4404.", Run: closeWhenExited},
	}
	cases = slices.Concat(cases, written(), upgrade.Cases(runner.Case{ID: "pty"}, door))
	for i := range cases {
		cases[i].Unix = true
	}
	return cases
}

func door(t *runner.T) upgrade.Door {
	return upgrade.Door{
		Connect: connectOp,
		Mint:    "POST /api/pty/{ptyID}/connect-token",
		Target:  runner.Path(start(t, "exec cat").ID),
		Greeted: func(socket *runner.Socket) { awaitCursor(t, socket) },
	}
}

func roundTrip(t *runner.T) {
	p := start(t, `echo ready; while read -r line; do echo "got $line"; done`)
	first, second := connect(t, p), connect(t, p)
	first.expect("ready\r\n")
	second.expect("ready\r\n")
	for _, c := range []*connection{first, second} {
		c.SendText("é😀\n")
		first.expect("got é😀\r\n")
		second.expect("got é😀\r\n")
	}
}

func environment(t *runner.T) {
	folder := filepath.Dir(t.Dir())
	body := script(`pwd; echo "$GIVEN"; echo "${OPENCODE_PASSWORD:+password}${OPENCODE_SERVER_PASSWORD:+password}"; exec cat`)
	body.Cwd, body.Env = folder, map[string]string{"GIVEN": "a value"}
	c := connect(t, create(t, body))
	t.Equal("the working folder", c.line(), folder)
	t.Equal("the given variable", c.line(), "a value")
	t.About(createOp).True(c.line() == "", "the process can read the server's password in its environment")
}

func arguments(t *runner.T) {
	args := []string{"-c", `echo "$*"; exec cat`, "name", "one"}
	shell := create(t, createBody{Command: "/bin/sh", Args: args})
	t.Equal("the arguments of sh", connect(t, shell).line(), "one -l")
	other := create(t, createBody{Command: "/usr/bin/env", Args: append([]string{"sh"}, args...)})
	t.Equal("the arguments of a command that is no shell", connect(t, other).line(), "one")
	t.Shows(createOp, "command", "args")
}

func ofLocation(t *runner.T) {
	const mintOp = "POST /api/pty/{ptyID}/connect-token"
	here, elsewhere, folder := runner.In(t.Dir()), scene.Elsewhere(t), t.NewDir(runner.Location{})
	for _, test := range []struct {
		in, notIn runner.Option
		createBody
		line string
	}{
		{here, elsewhere, createBody{Title: "near", Cwd: folder, Env: map[string]string{"GIVEN": "a value"}}, folder + " [a value]"},
		{elsewhere, here, createBody{Title: "far"}, scene.OtherDir(t) + " []"},
	} {
		test.Command, test.Args = "/usr/bin/env", []string{"sh", "-c", `echo "$(pwd) [$GIVEN]"; exec cat`}
		p := runner.Data[info](t, createOp, test.in, runner.JSON(test.createBody))
		id := runner.Path(p.ID)
		t.Cleanup(func() { t.Try(removeOp, id, test.in) })
		for _, call := range []struct {
			op   string
			with runner.Option
		}{{getOp, runner.All()}, {updateOp, runner.JSON(updateBody{})}, {mintOp, runner.Header("x-opencode-ticket", "1")}} {
			t.Call(http.StatusNotFound, call.op, id, call.with, test.notIn)
			t.Call(http.StatusOK, call.op, id, call.with, test.in)
		}
		t.Refused(http.StatusNotFound, connectOp, id, test.notIn)
		t.Call(http.StatusNotFound, removeOp, id, test.notIn)
		t.Equal("the title", runner.Data[info](t, getOp, id, test.in).Title, test.Title)
		t.Equal("the folder and the variable", connect(t, p, test.in).line(), test.line)
		t.Call(http.StatusNoContent, removeOp, id, test.in)
	}
	t.Shows(createOp, "title", "cwd", "env")
	t.Shows(connectOp, "ptyID", "location[directory]")
	for _, op := range []string{createOp, getOp, updateOp, mintOp, removeOp} {
		t.Shows(op, "location")
	}
}

func missingCommand(t *runner.T) {
	t.Call(http.StatusBadRequest, createOp, runner.JSON(createBody{Command: "/no/such/program"}))
}

func missingFolder(t *runner.T) {
	body := script("pwd; exec cat")
	body.Cwd = filepath.Join(t.Dir(), "missing")
	res := t.Try(createOp, runner.JSON(body))
	if res.Status != http.StatusOK {
		t.Equal("the status of the refusal", res.Status, http.StatusBadRequest)
		return
	}
	var created struct {
		Data info `json:"data"`
	}
	res.Decode(&created)
	removeLater(t, created.Data)
	t.About(createOp).True(connect(t, created.Data).line() == created.Data.Cwd, "the PTY reports a folder that does not exist, and its process runs elsewhere")
}

func resize(t *runner.T) {
	p := start(t, "stty size; while read -r line; do stty size; done")
	c := connect(t, p)
	c.expect("24 80\r\n")
	t.Call(http.StatusOK, updateOp, runner.Path(p.ID), runner.JSON(updateBody{Size: &size{Rows: 31, Cols: 101}}))
	c.SendText("\n")
	c.expect("31 101\r\n")
	t.Equal("the new title", runner.Data[info](t, updateOp, runner.Path(p.ID), runner.JSON(updateBody{Title: "renamed"})).Title, "renamed")
	c.SendText("\n")
	c.expect("31 101\r\n")
	t.Shows(updateOp, "size", "title")
}

func input(t *runner.T) {
	c := connect(t, saying(t, "ready"))
	c.expect("ready\r\n")
	c.SendText("text\n")
	c.SendBinary([]byte("dropped \xff\n"))
	c.SendBinary([]byte("binary é\n"))
	c.expect("text\r\nbinary é\r\n")
}

func closeOnExit(t *runner.T) {
	events := t.Events()
	p := start(t, "echo ready; read -r line; echo last; exit 7")
	c := connect(t, p)
	c.expect("ready\r\n")
	c.SendText("\n")
	c.expect("last\r\n")
	c.expectClose(1000)
	events.Await("pty.exited", runner.Containing(p.ID))
	exited := get(t, p)
	t.Equal("the status", exited.Status, "exited")
	t.Equal("the exit code", exited.ExitCode, new(7))
}

func closeWhenExited(t *runner.T) {
	p := start(t, "echo gone")
	t.Eventually("the PTY exits", func() bool { return get(t, p).Status == "exited" })
	closure := t.Dial(connectOp, runner.Path(p.ID)).AwaitClose()
	t.Equal("the close", closure, runner.Closure{Code: 4404, Reason: "session exited"})
}
