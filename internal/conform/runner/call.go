package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// anyStatus is expected by a case that judges the status itself.
const anyStatus = 0

// Response is an answer that has been checked against the document.
type Response struct {
	traffic.Answer

	t      *T
	origin origin
}

// Call sends a request to the operation "METHOD /path/{template}", and ends the
// case unless it is answered with that status. If the operation takes a
// location, the case's is sent.
func (t *T) Call(status int, operation string, opts ...Option) *Response {
	req := t.request(operation, opts)
	ctx, cancel := t.Bounded()
	defer cancel()
	res, err := t.connected().Do(ctx, &req.Request)
	return t.settle(req, status, res, err)
}

// Try is Call for a poll or a race: any status that the document declares will do.
func (t *T) Try(operation string, opts ...Option) *Response {
	return t.Call(anyStatus, operation, opts...)
}

// Raw sends a request to a path outside the document, and checks nothing.
func (t *T) Raw(method, path string, opts ...Option) *Response {
	req := t.newRequest(opts)
	req.Method, req.Path = method, path
	ctx, cancel := t.Bounded()
	defer cancel()
	res, err := t.connected().Do(ctx, &req.Request)
	return t.settle(req, anyStatus, res, err)
}

// Body calls an operation, expects 200, and decodes the whole body.
func Body[V any](t *T, operation string, opts ...Option) V {
	var body V
	t.Call(http.StatusOK, operation, opts...).Decode(&body)
	return body
}

// Data calls an operation, expects 200, and decodes the body's member data.
func Data[V any](t *T, operation string, opts ...Option) V {
	return Body[struct {
		Data V `json:"data"`
	}](t, operation, opts...).Data
}

// Decode decodes the body into what v points to, or ends the case.
func (r *Response) Decode(v any) {
	if err := json.Unmarshal(r.Body, v); err != nil {
		r.t.stop(r.origin.mismatch(ruleClaim, traffic.InBody, "the case cannot read the body", err.Error()))
	}
}

// Tag returns the kind of an error body: its _tag, or on 1.x its name.
func (r *Response) Tag() string {
	var body struct {
		Tag  string `json:"_tag"`
		Name string `json:"name"`
	}
	_ = json.Unmarshal(r.Body, &body)
	return cmp.Or(body.Tag, body.Name)
}

func (t *T) newRequest(opts []Option) *request {
	req := &request{Request: traffic.Request{Case: t.c.ID, Query: url.Values{}, Header: http.Header{}}}
	for _, opt := range opts {
		opt(req)
	}
	t.Must(req.err)
	return req
}

// drivesModel matches the operations that can spend a user's tokens.
var drivesModel = regexp.MustCompile(`^POST .*/(prompt(_async)?|message|command|compact|summarize|init|skill|synthetic|shell|generate(/\w+)?|voice/session)$`)

func (t *T) request(operation string, opts []Option) *request {
	req := t.newRequest(opts)
	op := t.operation(operation)
	req.Operation = op
	if t.run.attached() && !req.Invalid && !req.NoAuth && req.Login == nil && drivesModel.MatchString(op.String()) {
		t.Skipf("%s could start a turn, and a server that ocsnap did not launch has no mock model", op)
	}
	t.mu.Lock()
	if !slices.Contains(t.operations, op.String()) {
		t.operations = append(t.operations, op.String())
	}
	t.mu.Unlock()

	name := LocationParameter(op, t.run.runtime)
	if name == "" && req.dir != "" {
		t.giveUp(fmt.Sprintf("the case uses In, but %s takes no location", op))
	}
	if name != "" && !req.noLocation && !req.Query.Has(name) && (req.dir != "" || t.hasLocations()) {
		if req.dir == "" {
			req.dir = t.Dir()
		}
		req.Query.Set(name, req.dir)
	}
	return req
}

// operation finds an operation, or skips the case. A case about one operation
// of the document calls it even if the server does not claim to have it.
func (t *T) operation(name string) *api.Operation {
	op := t.run.spec.Find(name)
	if lacks := t.run.lacks(name); lacks != "" && (op == nil || name != t.c.Subject) {
		t.Skipf("%s", lacks)
	}
	return op
}

// LocationParameter returns the query key that aims an operation at a Location, or "".
func LocationParameter(op *api.Operation, server Runtime) string {
	const deep = "location[directory]"
	switch {
	case op.Parameter("query", "location") != nil, op.Parameter("query", deep) != nil:
		return deep
	// Under /api/, directory is a filter.
	case server == V1 && op.Parameter("query", "directory") != nil && !strings.HasPrefix(op.Path, "/api/"):
		return "directory"
	}
	return ""
}

func (t *T) connected() *traffic.Client {
	if t.client == nil {
		t.giveUp("the case has no server; use the T that Launch or At returns")
	}
	return t.client
}

// originOf names the request in its mismatches, unless the case is about its operation.
func (t *T) originOf(req *request, record *traffic.Record) origin {
	switch req.Operation {
	case nil:
		return origin{prefix: req.Method + " " + req.Path + ": ", record: record}
	case t.run.spec.Find(t.c.Subject):
		return origin{operation: req.Operation.String(), record: record}
	}
	return originAt(req.Operation.String(), record)
}

// settle books the outcome of a request, and ends the case unless it is the expected one.
func (t *T) settle(req *request, want int, res *traffic.Response, err error) *Response {
	t.requireAnswer(req, err)
	from := t.originOf(req, res.Record)
	t.addStep(step{record: res.Record})
	t.noteInputs(req, res.Status)
	t.noteRead(req, res.Answer)
	if want != anyStatus && res.Status != want {
		all := unexpected(from, res, strconv.Itoa(want))
		t.stop(all[0], all[1:]...)
	}
	for _, f := range res.Findings {
		t.mismatch(from.finding(f))
	}
	return &Response{Answer: res.Answer, t: t, origin: from}
}

func (t *T) requireAnswer(req *request, err error) {
	if reason, ok := errors.AsType[refusal](err); ok {
		t.Skipf("%s", reason)
	}
	if silence, ok := errors.AsType[*traffic.NoAnswer](err); ok {
		t.addStep(step{record: silence.Record})
		t.mu.Lock()
		t.unanswered = true
		t.mu.Unlock()
		t.stop(t.originOf(req, silence.Record).mismatch(ruleAbsent, traffic.InContent, silence.Summary, silence.Err.Error()))
	}
	if errors.Is(err, traffic.ErrReadOnly) {
		t.Skipf("%s", needsWrites)
	}
	// A document that no longer allows a user's request is news for their client.
	if bad, ok := errors.AsType[*traffic.BadRequest](err); ok && t.c.File != "" {
		first := bad.Findings[0]
		m := t.originOf(req, nil).finding(first)
		m.message = fmt.Sprintf("%s: the document does not allow the case's request: %s", req.Operation, first.Message())
		m.rule, m.detail = RuleRelied, `to send it all the same, give the step "invalid: true"`
		t.stop(m)
	}
	if err != nil {
		t.derailed(err.Error())
		runtime.Goexit()
	}
}

// unexpected returns the mismatch of an answer that is not the wanted one, then those of its headers and body.
func unexpected(from origin, res *traffic.Response, want string) []mismatch {
	all := []mismatch{from.mismatch(ruleStatus, traffic.InStatus, describe(res)+", want "+want, bodyDetail(res))}
	for _, f := range res.Findings {
		if !ofStatus(f) {
			all = append(all, from.finding(f))
		}
	}
	return all
}

func ofStatus(f traffic.Finding) bool { return f.In == traffic.InStatus }

// describe words an unexpected answer.
func describe(res *traffic.Response) string {
	var notes []string
	if slices.ContainsFunc(res.Findings, ofStatus) {
		notes = append(notes, "not declared")
	}
	switch tag := (&Response{Answer: res.Answer}).Tag(); {
	case res.Status == http.StatusNotFound && len(res.Body) == 0:
		notes = append(notes, "empty body, as for a route not served")
	case res.Status >= 400 && len(res.Body) == 0:
		notes = append(notes, "empty body")
	case res.Status >= 400 && tag != "":
		notes = append(notes, traffic.Abridge(tag, 80))
	case res.Status == http.StatusOK && res.MediaType() == "text/html":
		notes = append(notes, "text/html, like the web page fallback")
	}
	if len(notes) == 0 {
		return fmt.Sprintf("status %d", res.Status)
	}
	return fmt.Sprintf("status %d (%s)", res.Status, strings.Join(notes, ", "))
}

func bodyDetail(res *traffic.Response) string {
	if res.Status < 400 {
		return ""
	}
	return plain.Clip(string(res.Body), 2000)
}
