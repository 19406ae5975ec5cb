package traffic

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"

	"github.com/coder/websocket"
)

// Closed is how a socket's feed ends when the connection does. Code is 1006 if
// there was no close frame.
type Closed struct {
	Code   int
	Reason string
}

func (c *Closed) Error() string { return fmt.Sprintf("the socket closed with code %d", c.Code) }

// Socket is an open WebSocket. Its feed ends with a *Closed, or with another
// error if the server broke the protocol. It always reads, so that pings and the
// server's close frame are answered: 2.2.5 does not exit until they are.
type Socket struct {
	Feed[Message]

	conn   *websocket.Conn
	trace  *Trace
	resume func()
	done   chan struct{}
}

// Dial asks for an upgrade. ctx bounds the handshake only. The socket is nil if
// the server refused; otherwise it reads nothing until Resume, and must be
// dropped in the end.
func (c *Client) Dial(ctx context.Context, req *Request) (*Socket, *Response, error) {
	sent, trace, err := c.prepare(req)
	if err != nil {
		return nil, nil, err
	}
	tap := &upgradeTap{transport: c.Transport, trace: trace}
	conn, res, err := websocket.Dial(ctx, sent.Base+sent.URI, &websocket.DialOptions{
		HTTPClient: &http.Client{Transport: tap}, HTTPHeader: sent.Header,
	})
	switch {
	case tap.refusal != nil || tap.err != nil:
		return nil, tap.refusal, tap.err
	case err != nil:
		return nil, nil, noAnswer(ctx, trace, "no valid answer to the upgrade", err)
	}
	answer := respond(trace, res, nil)
	conn.SetReadLimit(maxFrame)
	resumed := make(chan struct{})
	s := &Socket{conn: conn, trace: trace, resume: sync.OnceFunc(func() { close(resumed) }), done: make(chan struct{})}
	go func() {
		defer close(s.done)
		<-resumed
		s.finish(s.read())
	}()
	return s, answer, nil
}

// upgradeTap sees the handshake, which the WebSocket library reports only in
// part: the headers it adds, and the whole body of a refusal.
type upgradeTap struct {
	transport http.RoundTripper
	trace     *Trace

	refusal *Response
	err     error
}

func (t *upgradeTap) RoundTrip(out *http.Request) (*http.Response, error) {
	t.trace.Record.header = out.Header.Clone()
	res, err := t.transport.RoundTrip(out)
	if err != nil || res.StatusCode == http.StatusSwitchingProtocols {
		return res, err
	}
	t.refusal, t.err = finish(out.Context(), t.trace, res)
	return nil, errors.New("upgrade refused")
}

func (s *Socket) read() error {
	for {
		kind, data, err := s.conn.Read(context.Background())
		if err != nil {
			return s.ending(err)
		}
		message := Message{Binary: kind == websocket.MessageBinary, Data: data}
		if found := s.trace.Message(ServerSide, message); found != nil {
			_ = s.conn.CloseNow()
			return errors.New(messages(found))
		}
		s.add(message, len(data))
	}
}

func (s *Socket) ending(err error) error {
	if errors.Is(err, websocket.ErrMessageTooBig) {
		return errFrameTooLarge
	}
	var frame websocket.CloseError
	if !errors.As(err, &frame) {
		return &Closed{Code: int(websocket.StatusAbnormalClosure)}
	}
	s.trace.Closed(ServerSide, int(frame.Code), frame.Reason)
	return &Closed{Code: int(frame.Code), Reason: frame.Reason}
}

// Resume starts reading.
func (s *Socket) Resume() { s.resume() }

// Send writes one message.
func (s *Socket) Send(ctx context.Context, m Message) error {
	s.trace.Message(ClientSide, m) // a case may break the protocol on purpose
	if m.Binary {
		return s.conn.Write(ctx, websocket.MessageBinary, m.Data)
	}
	return s.conn.Write(ctx, websocket.MessageText, m.Data)
}

// Ping sends a ping and waits for its pong.
func (s *Socket) Ping(ctx context.Context) error {
	return s.conn.Ping(ctx)
}

// Close sends a close frame and waits a few seconds for the server's.
func (s *Socket) Close(code int) error {
	s.resume()
	s.trace.Closed(ClientSide, code, "")
	return s.conn.Close(websocket.StatusCode(code), "")
}

// Drop ends the connection without a close frame, if it is still there.
func (s *Socket) Drop() {
	_ = s.conn.CloseNow()
	s.resume()
	<-s.done
}
