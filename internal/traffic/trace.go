package traffic

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// Sent is a request as it went out.
type Sent struct {
	Method string
	// Base is the server's URL, with any base path. URI is the rest, escaped as it was sent.
	Base, URI string
	Header    http.Header
	Body      []byte
}

// Answer is what a server answered. Body is without any content coding, and
// empty for a stream or a socket.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// MediaType returns the Content-Type without its parameters.
func (a Answer) MediaType() string { return api.Essence(a.Header.Get("Content-Type")) }

func (a Answer) empty() bool { return len(a.Body) == 0 && a.MediaType() != api.EventStream }

// Message is one WebSocket message.
type Message struct {
	Binary bool
	Data   []byte
}

// A Trace judges and records one exchange as it goes on: a request, its answer,
// and then any events or messages.
type Trace struct {
	// Operation is nil for a route outside the document, whose answer is not judged.
	Operation *api.Operation
	Record    *Record

	checker   *Checker
	valid     bool // the request keeps the document
	onFailure func(*Record)
	follower  Follower
}

// Trace starts on an exchange, and says how its request breaks the document.
func (c *Checker) Trace(sent Sent) (*Trace, []Finding) {
	path, _, _ := strings.Cut(sent.URI, "?")
	op, values := c.Model.Match(sent.Method, path)
	var found []Finding
	if op == nil {
		at := Finding{Side: ClientSide, In: InRoute}
		found = append(found, at.about(RuleUndeclared, "the document has no operation for %s", short(sent.Method+" "+path)))
	} else {
		found = checkRequest(c.Model.Document, op, values, sent)
	}
	t := c.trace(op, sent, len(found) == 0)
	c.Redactor.learn(sent.URI, t.Record.body.head)
	return t, found
}

func (c *Checker) trace(op *api.Operation, sent Sent, valid bool) *Trace {
	record := &Record{
		started: time.Now(), method: sent.Method, base: strings.TrimRight(sent.Base, "/"), uri: sent.URI,
		header: sent.Header.Clone(), body: excerptOf(sent.Body, shownBody),
	}
	if op != nil {
		record.operation = op.String()
	}
	return &Trace{Operation: op, Record: record, checker: c, valid: valid, follower: unfollowed{}}
}

// Answered says how the answer differs from the document.
func (t *Trace) Answered(a Answer) []Finding {
	t.Record.answered(a.Status, a.Header, a.Body)
	if t.Record.method != http.MethodGet {
		t.checker.Redactor.learn(t.Record.uri, t.Record.received.head)
	}
	if t.Operation == nil {
		return nil
	}
	var found []Finding
	// No document declares the upgrade itself, and that of 1.x does not mark all its sockets.
	upgraded := a.Status == http.StatusSwitchingProtocols && t.Record.header.Get("Upgrade") != ""
	if !upgraded {
		found = t.checker.checkAnswer(t.Operation, a)
	}
	served := a.Status/100 == 2 && (t.Operation.Transport == api.HTTP || t.Operation.Transport == api.SSE && a.MediaType() == api.EventStream)
	t.checker.answered(t, a.Status, len(found) == 0, upgraded || served)
	return found
}

// Failed records why there was no whole answer.
func (t *Trace) Failed(err error) { t.Record.failed(err) }

// keptComments bounds the comments of a stream that are kept.
const keptComments = 100

// An EventReader judges the frames of a stream as it reads them. It reads no
// further than the frame that it returns needs, so it can follow a copy of a live stream.
type EventReader struct {
	trace  *Trace
	parser *sseParser
	order  order

	mu       sync.Mutex
	comments []string
}

// Events returns a reader of the answer's body, for a trace with an Operation.
func (t *Trace) Events(body io.Reader) *EventReader {
	return &EventReader{trace: t, parser: newSSEParser(body)}
}

// Next returns the next event with what is wrong with it. The error is io.EOF
// at a proper end; one that the server caused comes with a finding.
func (r *EventReader) Next() (*Event, []Finding, error) {
	t := r.trace
	item, err := r.parser.next()
	for ; err == nil && item.comment; item, err = r.parser.next() {
		r.addComment(item.data)
	}
	if errors.Is(err, errCutFrame) || errors.Is(err, errFrameTooLarge) {
		found := []Finding{t.inFrame(ServerSide).about(RuleFraming, "%v", err)}
		t.checker.frameFindings(found, t.Record, &Event{})
		return nil, found, err
	}
	if err != nil {
		return nil, nil, err
	}
	t.Record.addFrame(recorded.Frame{Kind: recorded.EventFrame, Event: item.Event}, item.data)
	e := parseEvent(item)
	verdict := t.checker.checkFrame(t.Operation, e)
	t.checker.received(e, verdict)
	found := append(verdict.findings, r.order.check(eventAt(t.Operation, short(e.Type)), e)...)
	t.checker.frameFindings(found, t.Record, e)
	return e, found, nil
}

func (r *EventReader) addComment(text []byte) {
	r.trace.Record.addFrame(recorded.Frame{Kind: recorded.CommentFrame}, text)
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.comments) < keptComments {
		r.comments = append(r.comments, short(string(text)))
	}
}

// Comments returns the first comment lines, which servers use as keep-alives.
func (r *EventReader) Comments() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.comments)
}

// Message says how a WebSocket message breaks the protocol. OpenAPI cannot
// describe what messages hold. It may be called for both sides at once.
func (t *Trace) Message(from Side, m Message) []Finding {
	kind := recorded.TextFrame
	if m.Binary {
		kind = recorded.BinaryFrame
	}
	t.Record.addFrame(recorded.Frame{Kind: kind, Sent: from == ClientSide}, m.Data)
	if !m.Binary && !utf8.Valid(m.Data) {
		return []Finding{t.inFrame(from).about(RuleFraming, "a text frame is not UTF-8")}
	}
	return nil
}

// Closed records a WebSocket's close frame.
func (t *Trace) Closed(from Side, code int, reason string) {
	t.Record.addFrame(recorded.Frame{Kind: recorded.CloseFrame, Sent: from == ClientSide, Code: code}, []byte(reason))
}

func (t *Trace) inFrame(side Side) Finding {
	return Finding{Side: side, Operation: t.Record.operation, In: InFrame}
}
