// Package traffic speaks HTTP, SSE and WebSocket to one server, and checks both
// directions against an OpenAPI document.
//
// A Spec is the document arranged for that. A Client sends Requests; what the
// server does wrong comes back as mismatches, each one line without ids or
// positions, so that it can serve as a key. A Record is an exchange as it
// happened. The Ledger gathers what all the clients of a run have seen. No
// server can make a client use unbounded memory or outlive its context.
package traffic

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// User is the only user name that opencode accepts.
const User = "opencode"

// maxBody bounds a response body.
const maxBody = 32 << 20

// Client is a checked client of one server. It is safe for concurrent use.
type Client struct {
	URL       string // may have a base path
	Password  string
	Transport http.RoundTripper
	Ledger    *Ledger
	// ReadOnly refuses every request but GET, HEAD and OPTIONS.
	ReadOnly bool
}

// Answer is what a server answered. The Body of a stream or a socket is empty.
type Answer struct {
	Status int
	Header http.Header
	Body   []byte
}

// MediaType returns the Content-Type without its parameters.
func (a Answer) MediaType() string { return api.Essence(a.Header.Get("Content-Type")) }

func (a Answer) empty() bool { return len(a.Body) == 0 && a.MediaType() != api.EventStream }

// Response is an answer, with how it differs from the document.
type Response struct {
	Answer
	Findings []Finding
	Record   *Record
}

// NoAnswer is the error for a request that got no whole answer.
type NoAnswer struct {
	// Summary is the same whenever the server misbehaves in the same way.
	Summary string
	Err     error
	Record  *Record
}

func (e *NoAnswer) Error() string { return e.Summary + ": " + e.Err.Error() }
func (e *NoAnswer) Unwrap() error { return e.Err }

// ErrReadOnly is the error for a write through a read-only client.
var ErrReadOnly = errors.New("the run is read-only")

// Do sends a request and reads the whole answer, within ctx. An error is a
// *NoAnswer if the server is at fault, and otherwise means that nothing was sent.
func (c *Client) Do(ctx context.Context, req *Request) (*Response, error) {
	res, record, err := c.send(ctx, req)
	if err != nil {
		return nil, err
	}
	return c.finish(ctx, req, res, record)
}

func (c *Client) send(ctx context.Context, req *Request) (*http.Response, *Record, error) {
	record, err := c.prepare(req)
	if err != nil {
		return nil, nil, err
	}
	out, err := http.NewRequestWithContext(ctx, record.method, record.base, bytes.NewReader(req.Body))
	if err != nil {
		return nil, nil, err
	}
	// An opaque path goes out as it is written, even with a broken escape.
	path, query, _ := strings.Cut(record.uri, "?")
	out.URL.Opaque, out.URL.RawQuery = out.URL.EscapedPath()+path, query
	out.Header = record.header.Clone()
	res, err := c.Transport.RoundTrip(out)
	if err != nil {
		return nil, nil, noAnswer(ctx, record, "no answer", err)
	}
	return res, record, nil
}

// prepare checks a request and starts its record.
func (c *Client) prepare(req *Request) (*Record, error) {
	method := req.method()
	if c.ReadOnly && method != http.MethodGet && method != http.MethodHead && method != http.MethodOptions {
		return nil, ErrReadOnly
	}
	uri, err := req.uri()
	if err != nil {
		return nil, err
	}
	if req.Operation != nil && !req.Invalid {
		if found := c.Ledger.Spec.CheckRequest(req); len(found) > 0 {
			return nil, fmt.Errorf("our request to %s breaks the document: %s", req.Operation, messages(found))
		}
	}
	record := &Record{
		caseID: req.Case, started: time.Now(), method: method, base: strings.TrimRight(c.URL, "/"), uri: uri,
		body: excerptOf(req.Body, shownBody),
	}
	record.header, record.credential = req.header(c.Password)
	if req.Operation != nil {
		record.operation = req.Operation.String()
	}
	if !req.Invalid {
		c.Ledger.Redactor.learn(uri, record.body.head)
	}
	return record, nil
}

// finish reads, checks and books an answer that is not a stream.
func (c *Client) finish(ctx context.Context, req *Request, res *http.Response, record *Record) (*Response, error) {
	defer func() { _ = res.Body.Close() }()
	var body []byte
	var err error
	// A stream has no end to wait for, whatever the caller expected.
	if !api.IsEventStream(res.Header.Get("Content-Type")) {
		body, err = io.ReadAll(io.LimitReader(res.Body, maxBody+1))
	}
	record.answered(res.StatusCode, res.Header, body)
	switch {
	case err != nil:
		return nil, noAnswer(ctx, record, fmt.Sprintf("status %d without a whole body", res.StatusCode), err)
	case len(body) > maxBody:
		err := fmt.Errorf("stopped reading after %d MiB", maxBody>>20)
		return nil, noAnswer(ctx, record, fmt.Sprintf("status %d with an endless body", res.StatusCode), err)
	}
	if record.method != http.MethodGet {
		c.Ledger.Redactor.learn(record.uri, record.received.head)
	}
	answer := &Response{Answer: Answer{res.StatusCode, res.Header, body}, Record: record}
	if req.Operation != nil {
		answer.Findings = c.Ledger.Spec.checkAnswer(req.Operation, answer.Answer)
		// Only an upgrade or an open stream is a success for the other transports.
		c.Ledger.answered(req, answer, req.Operation.Transport == api.HTTP && answer.Status/100 == 2)
	}
	return answer, nil
}

func noAnswer(ctx context.Context, record *Record, summary string, err error) *NoAnswer {
	if ctx.Err() != nil {
		summary, err = summary+" in time", context.Cause(ctx)
	}
	record.failed(fmt.Errorf("%s: %w", summary, err))
	return &NoAnswer{Summary: summary, Err: err, Record: record}
}
