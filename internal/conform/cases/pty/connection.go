package pty

import (
	"bytes"
	"encoding/json"
	"strings"
	"unicode/utf16"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const (
	createOp  = "POST /api/pty"
	getOp     = "GET /api/pty/{ptyID}"
	updateOp  = "PUT /api/pty/{ptyID}"
	removeOp  = "DELETE /api/pty/{ptyID}"
	connectOp = "GET /api/pty/{ptyID}/connect"
)

// outputLimit ends the reading from a server that sends without end.
const outputLimit = 16 << 20

type info struct {
	ID       string `json:"id"`
	Title    string `json:"title"`
	Command  string `json:"command"`
	Cwd      string `json:"cwd"`
	Status   string `json:"status"`
	PID      int    `json:"pid"`
	ExitCode *int   `json:"exitCode,omitempty"`
}

type createBody struct {
	Command string            `json:"command"`
	Args    []string          `json:"args,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	Title   string            `json:"title,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
}

type updateBody struct {
	Title string `json:"title,omitempty"`
	Size  *size  `json:"size,omitempty"`
}

type size struct {
	Rows int `json:"rows"`
	Cols int `json:"cols"`
}

// script turns echo off, so that once it has printed anything, all output is its own.
func script(text string) createBody {
	return createBody{Command: "/bin/sh", Args: []string{"-c", "stty -echo; " + text}}
}

func create(t *runner.T, body createBody) info {
	p := runner.Data[info](t, createOp, runner.JSON(body))
	removeLater(t, p)
	return p
}

func removeLater(t *runner.T, p info) {
	t.Cleanup(func() { t.Try(removeOp, runner.Path(p.ID)) })
}

func start(t *runner.T, text string) info { return create(t, script(text)) }

// saying returns a PTY that has printed one line and repeats its input.
func saying(t *runner.T, line string) info {
	p := start(t, "echo '"+line+"'; exec cat")
	c := connect(t, p)
	c.expect(line + "\r\n")
	c.Close(1000)
	return p
}

func get(t *runner.T, p info) info { return runner.Data[info](t, getOp, runner.Path(p.ID)) }

// connection is a socket whose cursor frame has arrived.
type connection struct {
	*runner.Socket
	t      *runner.T
	replay []string // its frames
	cursor int
	// unread is output, replayed or live, that no expectation has taken yet.
	unread string
}

func connect(t *runner.T, p info, opts ...runner.Option) *connection {
	return awaitCursor(t, t.Dial(connectOp, append(opts, runner.Path(p.ID))...))
}

func awaitCursor(t *runner.T, socket *runner.Socket) *connection {
	c := &connection{Socket: socket, t: t}
	frame := socket.Next()
	for ; !frame.Binary; frame = socket.Next() {
		c.replay = append(c.replay, string(frame.Data))
		c.add(frame)
	}
	var control struct {
		Cursor *int `json:"cursor"`
	}
	payload, marked := bytes.CutPrefix(frame.Data, []byte{0})
	if !marked || json.Unmarshal(payload, &control) != nil || control.Cursor == nil {
		t.Fatalf(`the first binary frame is not 0x00 and {"cursor":N}`)
	}
	c.cursor = *control.Cursor
	return c
}

func (c *connection) add(frame runner.Message) {
	if frame.Binary {
		c.t.Fatalf("a binary frame came after the cursor frame")
	}
	if c.unread += string(frame.Data); len(c.unread) > outputLimit {
		c.t.Fatalf("the PTY sends output without end")
	}
}

// expect requires the next output to be this, however it is cut into frames.
func (c *connection) expect(want string) {
	for len(c.unread) < len(want) && strings.HasPrefix(want, c.unread) {
		c.add(c.Next())
	}
	rest, ok := strings.CutPrefix(c.unread, want)
	if !ok {
		c.t.Logf("the output is %.200q", c.unread)
		c.t.Fatalf("the output is not %q", want)
	}
	c.unread = rest
}

// until takes the output up to a mark, and returns it without the mark.
func (c *connection) until(mark string) string {
	for !strings.Contains(c.unread, mark) {
		c.add(c.Next())
	}
	before, after, _ := strings.Cut(c.unread, mark)
	c.unread = after
	return before
}

func (c *connection) line() string { return c.until("\r\n") }

func (c *connection) expectClose(code int) {
	closure := c.AwaitClose()
	for _, frame := range closure.Unread {
		c.add(frame)
	}
	c.t.Equal("the output before the close", c.unread, "")
	c.t.Equal("the close code", closure.Code, code)
}

func (c *connection) expectReplay(what, replay string, cursor int) {
	c.t.Equal("the replay "+what, strings.Join(c.replay, ""), replay)
	c.t.Equal("the cursor frame "+what, c.cursor, cursor)
}

// units is the length of a text as the cursor counts it.
func units(text string) int { return len(utf16.Encode([]rune(text))) }
