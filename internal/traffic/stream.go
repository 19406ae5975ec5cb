package traffic

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

const keptComments = 100

// Stream is an open event stream. Its feed ends with io.EOF if the server
// closed it properly. Each frame is checked once, as it arrives, and booked in the ledger.
type Stream struct {
	Feed[*Event]

	op     *api.Operation
	ledger *Ledger
	record *Record
	cancel context.CancelCauseFunc
	resume func()
	done   chan struct{}

	commentsMu sync.Mutex
	comments   []string
}

var errClosedHere = errors.New("closed by ocsnap")

// Subscribe opens an event stream. ctx bounds the opening only. The stream is
// nil if the answer is anything but a 200 of that media type; otherwise it reads
// nothing until Resume, and must be closed.
func (c *Client) Subscribe(ctx context.Context, req *Request) (*Stream, *Response, error) {
	life, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() { cancel(context.Cause(ctx)) })
	defer detach()
	res, record, err := c.send(life, req)
	if err != nil {
		cancel(nil)
		return nil, nil, err
	}
	if res.StatusCode != http.StatusOK || !api.IsEventStream(res.Header.Get("Content-Type")) {
		defer cancel(nil)
		answer, err := c.finish(life, req, res, record)
		return nil, answer, err
	}
	record.answered(res.StatusCode, res.Header, nil)
	answer := &Response{Answer: Answer{Status: res.StatusCode, Header: res.Header}, Record: record}
	answer.Findings = c.Ledger.Spec.checkAnswer(req.Operation, answer.Answer)
	c.Ledger.answered(req, answer, true)

	resumed := make(chan struct{})
	s := &Stream{
		op: req.Operation, ledger: c.Ledger, record: record, cancel: cancel,
		resume: sync.OnceFunc(func() { close(resumed) }), done: make(chan struct{}),
	}
	go func() {
		defer close(s.done)
		defer func() { _ = res.Body.Close() }()
		<-resumed
		end := s.read(res.Body)
		if life.Err() != nil {
			end = context.Cause(life)
		} else if !errors.Is(end, io.EOF) {
			record.failed(end)
		}
		s.finish(end)
	}()
	return s, answer, nil
}

func (s *Stream) read(body io.Reader) error {
	parser := newSSEParser(body)
	var order order
	for {
		item, err := parser.next()
		if errors.Is(err, errCutFrame) || errors.Is(err, errFrameTooLarge) {
			s.ledger.frameFinding(eventAt(s.op, "").in(InFrame, "").about(RuleFraming, "%v", err), s.record, &Event{})
		}
		if err != nil {
			return err
		}
		if item.comment {
			s.addComment(item.data)
			continue
		}
		s.record.addFrame(runfile.Frame{Kind: runfile.EventFrame, Event: item.Event}, item.data)
		e := parseEvent(item)
		verdict := s.ledger.Spec.checkFrame(s.op, e)
		s.ledger.received(e, verdict)
		for _, f := range append(verdict.findings, order.check(eventAt(s.op, short(e.Type)), e)...) {
			s.ledger.frameFinding(f, s.record, e)
		}
		s.add(e, len(e.Raw)+len(e.Data)+len(e.Frame.Event)+len(e.Frame.ID))
	}
}

func (s *Stream) addComment(text []byte) {
	s.record.addFrame(runfile.Frame{Kind: runfile.CommentFrame}, text)
	s.commentsMu.Lock()
	defer s.commentsMu.Unlock()
	if len(s.comments) < keptComments {
		s.comments = append(s.comments, short(string(text)))
	}
}

// Comments returns the first comment lines, which servers use as keep-alives.
func (s *Stream) Comments() []string {
	s.commentsMu.Lock()
	defer s.commentsMu.Unlock()
	return slices.Clone(s.comments)
}

// Record returns the exchange that opened the stream.
func (s *Stream) Record() *Record { return s.record }

// Resume starts reading.
func (s *Stream) Resume() { s.resume() }

// Close ends the stream and waits until no more of it will be booked.
func (s *Stream) Close() {
	s.cancel(errClosedHere)
	s.resume()
	<-s.done
}
