// Package persistentpty holds the cases about Persistent PTYs: terminals that
// belong to the opencode-pty daemon and not to the server process.
//
// An attachment is one connection to such a terminal, as its controller or as
// an observer. It gets output in binary frames, counted in bytes, and control
// messages in text frames: the reverse of a PTY. A checkpoint is the escape
// sequences that repaint a screen. A handoff passes the daemon from one server
// to the next.
package persistentpty

import (
	"net/http"
	"sync/atomic"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/child"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/upgrade"
)

const family = "persistent-pty"

// profile gives these cases a daemon that no other family uses. While a terminal
// is being removed, calls about any other may fail (see neighbour), so a case
// that ends one has a server of its own.
var profile = &runner.Profile{Name: family}

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "lifecycle", Claim: "A terminal can be created, read, listed by its session and removed, and each change raises its event.", Server: runner.OwnServer, Run: lifecycle},
		{ID: "environment", Claim: "A terminal's process gets the command, arguments, folder, variables and size asked for, and not the server's password.", Run: environment},
		{ID: "missing-folder", Claim: "A terminal in a folder that does not exist is refused with 400.", Run: missingFolder},
		{ID: "rename", Claim: "A terminal can be given a title of the user's, and have it cleared.", Run: rename},
		{ID: "session/unknown", Claim: "A session id only groups terminals: the session need not exist.", Run: unknownSession},
		{ID: "session/removed", Claim: "Removing a session removes its terminals.", Server: runner.OwnServer, Run: removedSession},
		{ID: "attach", Claim: "An attachment gets attached, the replay, replay_complete, then live output as raw bytes.", Run: attachSequence},
		{ID: "replay/cursor", Claim: "The cursor counts bytes and defaults to 0; there is no live-only mode, and one past the end is closed with 4404.", Run: replayCursor},
		{ID: "replay/anchors", Claim: "Both replay_complete.endOffset and info.output.tail resume without a gap or a repeat.", Run: replayAnchors},
		{ID: "replay/trimmed", Claim: "A replay from before the oldest retained byte starts at info.output.head, and says that it is truncated.", Run: replayTrimmed},
		{ID: "input/framed", Claim: "Framed input resizes to its viewport before its data is typed, and malformed frames are dropped.", Run: framedInput},
		{ID: "input/resize", Claim: "Resizing over HTTP needs the controller's attachment id.", Run: resize},
		{ID: "input/generation", Claim: "The generation counts changes of controller, and no resize.", Run: generation},
		{ID: "roles/observer", Claim: "An observer gets the output and leaves the controller in control.", Run: observer},
		{ID: "roles/observer-input", Claim: "An observer that types becomes the controller and its input runs, so the role is no read-only access.", Run: observerInput},
		{ID: "roles/second-controller", Claim: "A second controller that does not take over is closed with 4404, and the first stays in control.", Run: secondController},
		{ID: "roles/takeover", Claim: "takeover=true takes control, and control returns when the new controller leaves.", Run: takeover},
		{ID: "roles/same-id", Claim: "Reusing an attachment id closes the older socket with 1000.", Run: sameID},
		{ID: "checkpoint", Claim: "A checkpoint, replayed into a terminal emulator, repaints the snapshot's text, colours and cursor.", Run: checkpoint},
		{ID: "read", Claim: "read gives the bottom rows of the terminal last controlled, and null before there is one.", Run: read},
		{ID: "close/exit", Claim: "When the process exits, its last output and exited arrive, the socket closes with 1000, and the terminal goes.", Server: runner.OwnServer, Run: closeOnExit},
		{ID: "close/removed", Claim: "Removing a terminal closes its sockets with 1000, and later attachments with 4404.", Server: runner.OwnServer, Run: closeOnRemove},
		{ID: "close/neighbour", Claim: "Removing a terminal does not disturb calls about another.", Server: runner.OwnServer, Slow: true, Run: neighbour},
		{ID: "shutdown", Claim: "shutdown ends the daemon's terminals, and the next terminal starts a new daemon.", Server: runner.OwnServer, Run: shutdown},
		{ID: "handoff/restart", Claim: "A terminal survives a server restart through a handoff, claimed by the time the new server is ready.", Server: runner.NoServer, Run: handoffRestart},
		{ID: "handoff/single-use", Claim: "A handoff that was claimed gives a second claimant nothing.", Server: runner.NoServer, Run: handoffSingleUse},
		{ID: "handoff/wrong-ticket", Claim: "A server whose claim fails discards the handoff, which ends its terminals, and starts afresh.", Server: runner.NoServer, Run: handoffWrongTicket},
		{ID: "handoff/none", Claim: "Without a handoff, the terminals end with their server, even a killed one.", Server: runner.NoServer, Run: handoffNone},
		{ID: "handoff/expiry", Claim: "A handoff that nobody claims ends its terminals when it expires.", Server: runner.NoServer, Slow: true, Timeout: 5 * time.Minute, Run: handoffExpiry},
	}
	for i := range cases {
		cases[i].ID = family + "/" + cases[i].ID
	}
	cases = append(cases, upgrade.Cases(runner.Case{ID: family}, door)...)
	for i := range cases {
		cases[i].Unix, cases[i].Needs, cases[i].Profile = true, []string{createOp}, profile
	}
	return cases
}

func door(t *runner.T) upgrade.Door {
	term := start(t, "exec cat")
	return upgrade.Door{
		Connect: connectOp,
		Mint:    "POST " + terminalPath + "/connect-token",
		Target:  runner.Path(term.ID),
		// An observer need not wait for the last controller to have left.
		Options: []runner.Option{asObserver},
		Greeted: func(socket *runner.Socket) { awaitReplay(t, socket) },
	}
}

func lifecycle(t *runner.T) {
	events := t.Events()
	session := newSession(t)
	t.Equal("the terminals of a new session", list(t, session), []string{})
	term := create(t, session, createBody{Command: "/bin/cat", Title: "first", Size: &size{Cols: 90, Rows: 30}})
	t.Equal("the new terminal", term, info{ID: term.ID, SessionID: session, Title: "first", Status: "running", PID: term.PID, Size: size{Cols: 90, Rows: 30}})
	t.Equal("the terminal read back", get(t, term), term)
	t.Equal("the session's terminals", list(t, session), []string{term.ID})
	t.Equal("another session's terminals", list(t, newSession(t)), []string{})
	events.Await("persistent-pty.added", runner.Containing(term.ID))

	t.Call(http.StatusNoContent, removeOp, runner.Path(term.ID))
	events.Await("persistent-pty.removed", runner.Containing(term.ID))
	t.Equal("the terminals afterwards", list(t, session), []string{})
	t.Call(http.StatusNotFound, getOp, runner.Path(term.ID))
	child.AwaitGone(t, "the removed terminal's process", term.PID)
}

func environment(t *runner.T) {
	body := script(`echo "$*"; pwd; echo "$GIVEN"; echo "[$OPENCODE_PASSWORD$OPENCODE_SERVER_PASSWORD]"; exec cat`)
	body.Args = append(body.Args, "name", "one")
	body.Cwd, body.Env = t.Dir(), map[string]string{"GIVEN": "a value"}
	attach(t, create(t, newSession(t), body)).expect("one\r\n" + t.Dir() + "\r\na value\r\n[]\r\n")
	folder := t.NewDir(runner.Location{})
	other := create(t, newSession(t), createBody{
		Command: "/usr/bin/env", Args: []string{"sh", "-c", `echo "$(pwd) [$GIVEN] $(stty size)"; exec cat`},
		Cwd: folder, Title: "other", Env: map[string]string{}, Size: &size{Cols: 91, Rows: 31},
	})
	t.Equal("the title", other.Title, "other")
	attach(t, other, asObserver).expect(folder + " [] 31 91\r\n")
	t.Shows(connectOp, "ptyID")
	t.Shows(createOp, "command", "args", "cwd", "title", "env", "size")
}

func missingFolder(t *runner.T) {
	body := script("exec cat")
	body.Cwd = t.Dir() + "/missing"
	t.Call(http.StatusBadRequest, createOp, runner.Path(newSession(t)), runner.JSON(body))
}

func rename(t *runner.T) {
	if !t.AtLeast("2.2.0") {
		t.Skipf("%s cannot rename a terminal", t.Version())
	}
	type body struct {
		Title *string `json:"title"`
	}
	events := t.Events()
	term := start(t, "exec cat")
	for _, title := range []*string{new("mine"), nil} {
		renamed := runner.Data[info](t, updateOp, runner.Path(term.ID), runner.JSON(body{title}))
		t.Equal("userTitle", renamed.UserTitle, title)
		events.Await("persistent-pty.updated", runner.Containing(term.ID))
	}
	t.Shows(updateOp, "title")
}

func unknownSession(t *runner.T) {
	const session = "ses_neverCreated"
	term := create(t, session, script("exec cat"))
	t.Equal("the terminals under that id", list(t, session), []string{term.ID})
	known := start(t, "exec cat")
	t.Equal("the terminals under another", list(t, known.SessionID), []string{known.ID})
	t.Shows(createOp, "sessionID")
	t.Shows("GET "+sessionPath, "sessionID")
}

func removedSession(t *runner.T) {
	term := start(t, "exec cat")
	t.Call(http.StatusNoContent, "DELETE /api/session/{sessionID}", runner.Path(term.SessionID))
	gone := happens(t, 3*time.Second, func() bool { return isGone(t, term) })
	t.About("DELETE /api/session/{sessionID}").True(gone, "a terminal outlives its session")
}

func closeOnExit(t *runner.T) {
	term := start(t, "echo ready; read -r line; echo last; exit 7")
	a := attach(t, term)
	a.expect("ready\r\n")
	a.SendText("\n")
	a.expect("last\r\n")
	exited := a.await("exited")
	t.Equal("the exit code", exited.ExitCode, 7)
	t.Equal("finalOffset", exited.FinalOffset, len("ready\r\nlast\r\n"))
	t.Equal("the close code", a.AwaitClose().Code, 1000)
	t.Eventually("the exited terminal is removed", func() bool { return isGone(t, term) })
}

// isGone is for polling; the answer may be 503 during the removal.
func isGone(t *runner.T, term info) bool {
	return t.Try(getOp, runner.Path(term.ID)).Status == http.StatusNotFound
}

// neighbour looks for a race, and stops at the first sight of it. Each call
// visits all of the daemon's terminals, so a crowd of them makes it likelier.
func neighbour(t *runner.T) {
	const rounds, readers, crowd = 300, 4, 30
	bystander := start(t, "exec cat")
	for range crowd {
		create(t, bystander.SessionID, script("exec cat"))
	}
	var disturbed atomic.Bool
	round := 0
	for ; round < rounds && !disturbed.Load(); round++ {
		victim := create(t, bystander.SessionID, script("exec cat"))
		var removed atomic.Bool
		t.Parallel(1+readers, func(i int) {
			if i == 0 {
				defer removed.Store(true)
				t.Call(http.StatusNoContent, removeOp, runner.Path(victim.ID))
			}
			for i > 0 && !removed.Load() {
				if t.Try(getOp, runner.Path(bystander.ID)).Status == http.StatusServiceUnavailable {
					disturbed.Store(true)
				}
			}
		})
	}
	t.Logf("after %d removals", round)
	t.About(getOp).True(!disturbed.Load(), "reading a terminal gave 503 while another was being removed")
}

func closeOnRemove(t *runner.T) {
	term := start(t, "exec cat")
	a := attach(t, term)
	t.Call(http.StatusNoContent, removeOp, runner.Path(term.ID))
	t.Equal("the close code", a.AwaitClose().Code, 1000)
	expectUnavailable(t, "an attachment to a removed terminal", dial(t, term))
}

func shutdown(t *runner.T) {
	const shutdownOp = "POST /api/experimental/persistent-pty/shutdown"
	t.Call(http.StatusNoContent, shutdownOp)
	t.True(requestHandoff(t) == nil, "there is a handoff before there is a daemon")
	term := saying(t, "first")
	a := attach(t, term)
	t.Call(http.StatusNoContent, shutdownOp)
	t.Equal("the close code", a.AwaitClose().Code, 1000)
	child.AwaitGone(t, "the terminal's process", term.PID)
	t.Equal("the terminals after a shutdown", list(t, term.SessionID), []string{})
	saying(t, "second")
}
