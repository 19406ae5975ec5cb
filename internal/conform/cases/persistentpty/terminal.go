package persistentpty

import (
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	sessionPath  = "/api/experimental/session/{sessionID}/terminal"
	terminalPath = "/api/experimental/persistent-pty/{ptyID}"

	createOp  = "POST " + sessionPath
	getOp     = "GET " + terminalPath
	updateOp  = "PUT " + terminalPath
	removeOp  = "DELETE " + terminalPath
	connectOp = "GET " + terminalPath + "/connect"
)

// These end the reading from a server that sends without end.
const (
	outputLimit  = 16 << 20
	controlLimit = 1000
)

type info struct {
	ID        string  `json:"id"`
	SessionID string  `json:"sessionID"`
	Title     string  `json:"title"`
	UserTitle *string `json:"userTitle"`
	Status    string  `json:"status"`
	PID       int     `json:"pid"`
	Size      size    `json:"size"`
	Output    struct {
		Head int `json:"head"`
		Tail int `json:"tail"`
	} `json:"output"`
}

type size struct {
	Cols int `json:"cols"`
	Rows int `json:"rows"`
}

type createBody struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Cwd     string            `json:"cwd,omitempty"`
	Title   string            `json:"title"`
	Env     map[string]string `json:"env"`
	Size    *size             `json:"size,omitempty"`
}

// script turns echo off, so that once it has printed anything, all output is its own.
func script(text string) createBody {
	return createBody{Command: "/bin/sh", Args: []string{"-c", "stty -echo; " + text}, Title: "sh", Env: map[string]string{}}
}

// newSession opens no Location and no event stream, which terminals do not need.
func newSession(t *runner.T) (id string) {
	t.Setup(func() {
		id = runner.Data[scene.Info](t, scene.CreateSession, runner.JSON(scene.Options{Title: "terminals"})).ID
	})
	return id
}

// create leaves the terminal to end with the seal.
func create(t *runner.T, session string, body createBody) info {
	if body.Args == nil {
		body.Args, body.Env = []string{}, map[string]string{}
	}
	return runner.Data[info](t, createOp, runner.Path(session), runner.JSON(body))
}

func start(t *runner.T, text string) info { return create(t, newSession(t), script(text)) }

// printed starts a script and waits for that much output, without attaching.
func printed(t *runner.T, length int, text string) info {
	term := start(t, text)
	t.Eventually("the terminal prints", func() bool { return get(t, term).Output.Tail >= length })
	return term
}

// saying returns a terminal that has printed one line and repeats its input.
func saying(t *runner.T, line string) info {
	return printed(t, len(line+"\r\n"), "echo '"+line+"'; exec cat")
}

func get(t *runner.T, term info) info { return runner.Data[info](t, getOp, runner.Path(term.ID)) }

func list(t *runner.T, session string) (ids []string) {
	for _, term := range runner.Data[[]info](t, "GET "+sessionPath, runner.Path(session)) {
		ids = append(ids, term.ID)
	}
	return ids
}

// happens polls for something that a claim needs only a short wait for.
func happens(t *runner.T, within time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(within); !done(); t.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// control is a text frame of any type.
type control struct {
	Type          string `json:"type"`
	AttachmentID  string `json:"attachmentID"`
	InputProtocol int    `json:"inputProtocol"`
	Info          info   `json:"info"`
	Role          string `json:"role"`
	Generation    int    `json:"generation"`
	Replay        bounds `json:"replay"`
	EndOffset     int    `json:"endOffset"`
	Checkpoint    []byte `json:"checkpoint"`
	ExitCode      int    `json:"exitCode"`
	FinalOffset   int    `json:"finalOffset"`
	size
}

type bounds struct {
	Requested int  `json:"requestedOffset"`
	Available int  `json:"availableOffset"`
	End       int  `json:"endOffset"`
	Truncated bool `json:"truncated"`
}

var (
	asObserver = runner.Query("role", "observer")
	takingOver = runner.Query("takeover", "true")
	framing    = runner.Query("input_protocol", "1")
)

// attachment is a socket whose replay is complete.
type attachment struct {
	*runner.Socket
	t        *runner.T
	attached control
	replay   string
	end      int // replay_complete's offset
	// What has arrived and no expectation has taken yet. unread starts as the replay.
	unread   string
	controls []control
}

func dial(t *runner.T, term info, opts ...runner.Option) *runner.Socket {
	return t.Dial(connectOp, append(opts, runner.Path(term.ID))...)
}

// attach makes up an attachment id, so that the server need not.
func attach(t *runner.T, term info, opts ...runner.Option) *attachment {
	return awaitReplay(t, dial(t, term, append(opts, runner.Query("attachment_id", rand.Text()))...))
}

func awaitReplay(t *runner.T, socket *runner.Socket) *attachment {
	a := &attachment{Socket: socket, t: t}
	a.receive()
	if len(a.controls) == 0 || a.controls[0].Type != "attached" {
		t.Fatalf("the first frame is not attached")
	}
	a.attached = a.await("attached")
	a.end = a.await("replay_complete").EndOffset
	a.replay = a.unread
	replayed := a.attached.Replay
	t.Equal("replay_complete.endOffset", a.end, replayed.End)
	t.True(len(a.replay) == replayed.End-replayed.Available, "the replay does not fill the bounds that attached gave")
	return a
}

func (a *attachment) receive() {
	frame := a.Next()
	if frame.Binary {
		a.unread += string(frame.Data)
	} else {
		var c control
		if err := json.Unmarshal(frame.Data, &c); err != nil || c.Type == "" {
			a.t.Fatalf("a text frame is not a control message")
		}
		a.controls = append(a.controls, c)
	}
	if len(a.unread) > outputLimit || len(a.controls) > controlLimit {
		a.t.Fatalf("the terminal sends without end")
	}
}

// await takes the oldest control message of a type.
func (a *attachment) await(kind string) control {
	for {
		if i := slices.IndexFunc(a.controls, func(c control) bool { return c.Type == kind }); i >= 0 {
			c := a.controls[i]
			a.controls = slices.Delete(a.controls, i, i+1)
			return c
		}
		a.receive()
	}
}

// awaitController skips the announcements of earlier controllers.
func (a *attachment) awaitController(controller *attachment) {
	for announced := ""; announced != controller.attached.AttachmentID; {
		announced = a.await("controller_changed").AttachmentID
	}
}

// expect requires the next output to be this, however it is cut into frames.
func (a *attachment) expect(want string) {
	for len(a.unread) < len(want) && strings.HasPrefix(want, a.unread) {
		a.receive()
	}
	rest, ok := strings.CutPrefix(a.unread, want)
	if !ok {
		a.t.Logf("the output is %.200q", a.unread)
		a.t.Fatalf("the output is not %q", want)
	}
	a.unread = rest
}

func expectUnavailable(t *runner.T, what string, socket *runner.Socket) {
	t.Equal("the close of "+what, socket.AwaitClose(), runner.Closure{Code: 4404, Reason: "terminal unavailable"})
}
