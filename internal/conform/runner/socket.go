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
	origin   origin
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

// Upgrade is Dial with the answer.
func (t *T) Upgrade(operation string, opts ...Option) (*Socket, *Response) {
	return t.dial(http.StatusSwitchingProtocols, operation, opts)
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
	var socket *Socket
	if source != nil {
		socket = &Socket{t: t, source: source, origin: t.originOf(req, answer.Record)}
		t.Cleanup(socket.hangUp)
	}
	res := t.settle(req, want, answer, err)
	if source == nil {
		return nil, res
	}
	if !req.paused {
		source.Resume()
	}
	return socket, res
}

// hangUp ends the connection, and records a breach of the protocol that came after the case's last read.
func (s *Socket) hangUp() {
	if s.source.End() == nil {
		impatient := time.AfterFunc(closeGrace, s.source.Drop)
		defer impatient.Stop()
		_ = s.source.Close(1000) // how a socket closes is for the cases that await it
	}
	s.source.Drop()
	if _, closed := errors.AsType[*traffic.Closed](s.source.End()); !closed {
		s.t.mismatch(s.fault(s.source.End()))
	}
}

func (s *Socket) fault(err error) mismatch {
	m := s.origin.mismatch(traffic.RuleFraming, traffic.InFrame, err.Error(), "")
	if errors.Is(err, traffic.ErrForgotten) {
		m.rule = traffic.RuleUnchecked
	}
	return m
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
		s.t.stop(s.fault(err))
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

// Errorf records a mismatch that this socket's frames show, and goes on.
func (s *Socket) Errorf(format string, args ...any) {
	s.t.mismatch(mismatch{message: fmt.Sprintf(format, args...), record: s.origin.record, operation: s.origin.operation})
}

// Cite makes this socket the exchange of mismatches, until the case's next request.
func (s *Socket) Cite() {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	s.t.last, s.t.cited = s.origin.record, s.origin.operation
}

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
	s.t.stop(s.origin.mismatch(ruleAbsent, traffic.InFrame, message, detail))
}
