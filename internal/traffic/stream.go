package traffic

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Stream is an open event stream. Its feed ends with io.EOF if the server
// closed it properly. Each frame is checked once, as it arrives, and booked in the ledger.
type Stream struct {
	Feed[*Event]

	events *EventReader
	cancel context.CancelCauseFunc
	resume func()
	done   chan struct{}
}

var errClosedHere = errors.New("closed by ocsnap")

// Subscribe opens an event stream. ctx bounds the opening only. The stream is
// nil if the answer is anything but a 200 of that media type; otherwise it reads
// nothing until Resume, and must be closed.
func (c *Client) Subscribe(ctx context.Context, req *Request) (*Stream, *Response, error) {
	life, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	defer detach()
	res, trace, err := c.send(life, req)
	if err != nil {
		cancel(nil)
		return nil, nil, err
	}
	if res.StatusCode != http.StatusOK || !api.IsEventStream(res.Header.Get("Content-Type")) {
		defer cancel(nil)
		answer, err := finish(life, trace, res)
		return nil, answer, err
	}
	answer := respond(trace, res, nil)
	resumed := make(chan struct{})
	s := &Stream{
		events: trace.Events(res.Body), cancel: cancel,
		resume: sync.OnceFunc(func() { close(resumed) }), done: make(chan struct{}),
	}
	go func() {
		defer close(s.done)
		defer func() { _ = res.Body.Close() }()
		<-resumed
		end := s.read()
		if life.Err() != nil {
			end = context.Cause(life)
		} else if !errors.Is(end, io.EOF) {
			trace.Failed(end)
		}
		trace.follower.Ended()
		s.finish(end)
	}()
	return s, answer, nil
}

func (s *Stream) read() error {
	for {
		e, _, err := s.events.Next() // the ledger has the findings
		if err != nil {
			return err
		}
		s.events.trace.follower.Received(e)
		s.add(e, len(e.Raw)+len(e.Data)+len(e.Frame.Event)+len(e.Frame.ID))
	}
}

// Comments returns the first comment lines, which servers use as keep-alives.
func (s *Stream) Comments() []string { return s.events.Comments() }

// Record returns the exchange that opened the stream.
func (s *Stream) Record() *Record { return s.events.trace.Record }

// Resume starts reading.
func (s *Stream) Resume() { s.resume() }

// Close ends the stream and waits until no more of it will be booked.
func (s *Stream) Close() {
	s.cancel(errClosedHere)
	s.resume()
	<-s.done
}
