package runner

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

// closeGrace is how long the end of a case waits for the server's close frame.
const closeGrace = time.Second

// Socket is an open WebSocket, for one reader at a time. It is closed when the case ends.
type Socket struct {
	t        *T
	source   *traffic.Socket
	prefix   string
	record   *traffic.Record
	position int
}

// Closure is how a socket ended.
type Closure struct {
	// Code is 1006 if there was no close frame.
	Code   int
	Reason string
	// Unread holds the messages that came after the last one read.
	Unread []Message
}

// Dial upgrades an operation to a WebSocket, and expects 101.
func (t *T) Dial(operation string, opts ...Option) *Socket {
	socket, _ := t.dial(http.StatusSwitchingProtocols, operation, opts)
	return socket
}

// TryDial is Dial for any declared status. The socket is nil unless it is 101.
func (t *T) TryDial(operation string, opts ...Option) (*Socket, *Response) {
	return t.dial(anyStatus, operation, opts)
}

// Refused asks for an upgrade, and expects that status instead.
func (t *T) Refused(status int, operation string, opts ...Option) *Response {
	_, res := t.dial(status, operation, opts)
	return res
}

func (t *T) dial(want int, operation string, opts []Option) (*Socket, *Response) {
	req := t.request(operation, opts)
	ctx, cancel := t.Bounded()
	defer cancel()
	source, answer, err := t.connected().Dial(ctx, &req.Request)
	if source != nil {
		t.Cleanup(func() { hangUp(source) })
	}
	res := t.settle(req, want, answer, err)
	if source == nil {
		return nil, res
	}
	if !req.paused {
		source.Resume()
	}
	return &Socket{t: t, source: source, prefix: res.prefix, record: res.record}, res
}

func hangUp(socket *traffic.Socket) {
	if socket.End() == nil {
		impatient := time.AfterFunc(closeGrace, socket.Drop)
		defer impatient.Stop()
		_ = socket.Close(1000)
	}
	socket.Drop()
}

// Next returns the next message, and ends the case if the socket closes first.
func (s *Socket) Next() Message {
	m, ok := s.Read()
	if !ok {
		s.stop(s.source.End().Error()+" while a message was awaited", "")
	}
	return m
}

// Read returns the next message, or false once the socket has closed. It ends
// the case if neither happens in time.
func (s *Socket) Read() (Message, bool) {
	ctx, cancel := s.t.Bounded()
	defer cancel()
	return s.read(ctx, "no message arrived")
}

func (s *Socket) read(ctx context.Context, timeout string) (Message, bool) {
	m, err := s.source.At(ctx, s.position)
	if _, closed := errors.AsType[*traffic.Closed](err); closed {
		return Message{}, false
	}
	if ctx.Err() != nil {
		s.stop(timeout, context.Cause(ctx).Error())
	}
	if err != nil {
		s.stop(err.Error(), "")
	}
	s.position++
	return m, true
}

// AwaitClose waits for the socket to end.
func (s *Socket) AwaitClose() Closure {
	ctx, cancel := s.t.Bounded()
	defer cancel()
	var closure Closure
	for size := 0; size < maxUnread; {
		m, ok := s.read(ctx, "the socket did not close")
		if !ok {
			closed, _ := errors.AsType[*traffic.Closed](s.source.End())
			closure.Code, closure.Reason = closed.Code, closed.Reason
			return closure
		}
		closure.Unread, size = append(closure.Unread, m), size+len(m.Data)+messageOverhead
	}
	s.stop("the socket did not close", "it sends without end")
	return closure
}

const (
	maxUnread       = 32 << 20
	messageOverhead = 64
)

// Closed reports whether the socket has ended.
func (s *Socket) Closed() bool { return s.source.End() != nil }

// Errorf records a mismatch that this socket's frames show, and goes on.
func (s *Socket) Errorf(format string, args ...any) {
	s.t.mismatch(mismatch{message: fmt.Sprintf(format, args...), record: s.record})
}

// Resume starts reading a socket that was opened Paused.
func (s *Socket) Resume() { s.source.Resume() }

// SendText sends a text message.
func (s *Socket) SendText(text string) { s.send(Message{Data: []byte(text)}) }

// SendBinary sends a binary message.
func (s *Socket) SendBinary(data []byte) { s.send(Message{Binary: true, Data: data}) }

// SendJSON sends a value as a text message.
func (s *Socket) SendJSON(value any) {
	data, err := json.Marshal(value)
	s.t.Must(err)
	s.send(Message{Data: data})
}

func (s *Socket) send(m Message) {
	ctx, cancel := s.t.Bounded()
	defer cancel()
	if err := s.source.Send(ctx, m); err != nil {
		s.stop("the socket took no message", err.Error())
	}
}

// Ping ends the case unless a ping is answered.
func (s *Socket) Ping() {
	ctx, cancel := s.t.Bounded()
	defer cancel()
	if err := s.source.Ping(ctx); err != nil {
		s.stop("a ping was not answered", err.Error())
	}
}

// Close sends a close frame. AwaitClose then tells how the server answered.
func (s *Socket) Close(code int) {
	if err := s.source.Close(code); err != nil {
		s.t.Logf("closing with %d: %v", code, err)
	}
}

// Drop ends the connection without a close frame.
func (s *Socket) Drop() { s.source.Drop() }

func (s *Socket) stop(message, detail string) {
	s.t.stop(mismatch{fmt.Sprint(s.prefix, message), detail, s.record})
}
