package traffic

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// User is the only user name that opencode accepts.
const User = "opencode"

// Client is a checked client of one server. It is safe for concurrent use.
type Client struct {
	URL       string // may have a base path
	Password  string
	Transport http.RoundTripper
	Checker   *Checker
	// ReadOnly refuses every request but GET, HEAD and OPTIONS.
	ReadOnly bool
	// OnFailure, if set, is told of each request that gets a 5xx, or no whole answer.
	OnFailure func(*Record)
	// Observer, if set, is told of everything.
	Observer Observer
}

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
	res, trace, err := c.send(ctx, req)
	if err != nil {
		return nil, err
	}
	return finish(ctx, trace, res)
}

func (c *Client) send(ctx context.Context, req *Request) (*http.Response, *Trace, error) {
	sent, trace, err := c.prepare(req)
	if err != nil {
		return nil, nil, err
	}
	out, err := http.NewRequestWithContext(ctx, sent.Method, sent.Base, bytes.NewReader(sent.Body))
	if err != nil {
		return nil, nil, err
	}
	// An opaque path goes out as it is written, even with a broken escape.
	path, query, _ := strings.Cut(sent.URI, "?")
	out.URL.Opaque, out.URL.RawQuery, out.Header = out.URL.EscapedPath()+path, query, sent.Header
	res, err := c.Transport.RoundTrip(out)
	if err != nil {
		return nil, nil, noAnswer(ctx, trace, "no answer", err)
	}
	return res, trace, nil
}

// prepare checks a request and starts its trace. The operation is not looked
// up, since a case may aim a broken path at one, or leave a route unjudged.
func (c *Client) prepare(req *Request) (sent Sent, trace *Trace, err error) {
	sent = Sent{Method: req.method(), Base: strings.TrimRight(c.URL, "/"), Body: req.Body}
	if c.ReadOnly && sent.Method != http.MethodGet && sent.Method != http.MethodHead && sent.Method != http.MethodOptions {
		return sent, nil, ErrReadOnly
	}
	if sent.URI, err = req.uri(); err != nil {
		return sent, nil, err
	}
	var cred credential
	sent.Header, cred = req.header(c.Password)
	if req.Operation != nil && !req.Invalid {
		if found := checkRequest(c.Checker.Model.Document, req.Operation, req.Values, sent); len(found) > 0 {
			return sent, nil, &BadRequest{found}
		}
	}
	trace = c.Checker.trace(req.Operation, sent, !req.Invalid)
	trace.Record.caseID, trace.Record.credential = req.Case, cred
	trace.onFailure = c.OnFailure
	if c.Observer != nil {
		trace.follower = c.Observer.Sending(req, trace.Record)
	}
	if !req.Invalid {
		c.Checker.Redactor.learn(sent.URI, trace.Record.body.head)
	}
	return sent, trace, nil
}

// finish reads an answer that is not to be followed as a stream.
func finish(ctx context.Context, trace *Trace, res *http.Response) (*Response, error) {
	defer func() { _ = res.Body.Close() }()
	var body []byte
	var err error
	// A stream has no end to wait for, whatever the caller expected.
	if !api.IsEventStream(res.Header.Get("Content-Type")) {
		body, err = io.ReadAll(io.LimitReader(res.Body, int64(limit.Message.Bytes)+1)) //nolint:forbidigo // the start of an endless body is evidence
	}
	summary := "without a whole body"
	if err == nil && len(body) > limit.Message.Bytes {
		summary, err = "with an endless body", fmt.Errorf("stopped reading after %d MiB", limit.Message.Bytes>>20)
	}
	if err != nil {
		trace.Record.answered(res.StatusCode, res.Header, body)
		return nil, noAnswer(ctx, trace, fmt.Sprintf("status %d %s", res.StatusCode, summary), err)
	}
	return respond(trace, res, body), nil
}

func respond(trace *Trace, res *http.Response, body []byte) *Response {
	answer := Answer{res.StatusCode, res.Header, body}
	found := append(trace.Answered(answer), trace.follower.Answered(answer)...)
	if answer.Status >= http.StatusInternalServerError && trace.onFailure != nil {
		trace.onFailure(trace.Record)
	}
	return &Response{Answer: answer, Findings: found, Record: trace.Record}
}

func noAnswer(ctx context.Context, trace *Trace, summary string, err error) *NoAnswer {
	if ctx.Err() != nil {
		summary, err = summary+" in time", context.Cause(ctx)
	}
	trace.Failed(fmt.Errorf("%s: %w", summary, err))
	trace.follower.Answered(Answer{})
	if trace.onFailure != nil {
		trace.onFailure(trace.Record)
	}
	return &NoAnswer{Summary: summary, Err: err, Record: trace.Record}
}
