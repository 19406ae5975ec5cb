package conformance

import (
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// T is a running case. As with testing.T, its methods may end the case, and so
// must be called from the case's own goroutine. Against a server given by URL, a
// line keeps its format or its "what", and the values in it are withheld.
type T struct {
	t *runner.T
}

// Request is what a call sends. It is checked against the document before it is
// sent; if the operation takes a location, the case's is added.
type Request struct {
	// Path fills the operation's path template in order.
	Path   []string
	Query  url.Values
	Header http.Header
	// Body, unless nil, is sent as JSON.
	Body any
	// Invalid says that the request breaks the document on purpose.
	Invalid bool
}

// Response is an answer that has been checked against the document.
type Response struct {
	Header http.Header
	Body   []byte

	res *runner.Response
}

// Decode decodes the JSON body into what v points to, or ends the case.
func (r *Response) Decode(v any) { r.res.Decode(v) }

// Event is one event of the live stream.
type Event struct {
	Type string
	// Data is the event's member data, or on 1.x its properties.
	Data json.RawMessage
}

// Call sends a request to an operation such as "GET /api/session/{sessionID}",
// and ends the case unless it is answered with that status. It skips the case if
// the document or the server has no such operation.
func (t *T) Call(status int, operation string, req Request) *Response {
	opts := []runner.Option{runner.Path(req.Path...)}
	for name, values := range req.Query {
		for _, value := range values {
			opts = append(opts, runner.Query(name, value))
		}
	}
	for name, values := range req.Header {
		for _, value := range values {
			opts = append(opts, runner.Header(name, value))
		}
	}
	if req.Body != nil {
		opts = append(opts, runner.JSON(req.Body))
	}
	if req.Invalid {
		opts = append(opts, runner.Invalid())
	}
	res := t.t.Call(status, operation, opts...)
	return &Response{Header: res.Header, Body: res.Body, res: res}
}

// Await returns a session's first event of a type since the case began that it
// has not returned before, and ends the case if none comes in time. An empty
// sessionID takes any event of the type.
func (t *T) Await(eventType, sessionID string) Event {
	e := t.t.Events().Await(eventType, func(e runner.Event) bool { return sessionID == "" || e.SessionID == sessionID })
	return Event{Type: e.Type, Data: e.Data}
}

// ModelSays has the mock model answer a session's next turn with text.
func (t *T) ModelSays(sessionID, text string) {
	t.t.Model().Queue(mockmodel.Match{Session: sessionID}, mockmodel.Say(text))
}

// ModelCalls has the mock model call a tool in a session's next step. The
// arguments are sent as JSON. Calls and text are used in the order given.
func (t *T) ModelCalls(sessionID, tool string, arguments any) {
	t.t.Model().Queue(mockmodel.Match{Session: sessionID}, mockmodel.Call(tool, arguments))
}

// Dir returns the folder of the case's Location.
func (t *T) Dir() string { return t.t.Dir() }

// Version returns the server's version.
func (t *T) Version() string { return t.t.Version() }

// own keeps the caller's wording where the values of a server given by URL are withheld.
func (t *T) own(wording string) *runner.T {
	t.t.Own(wording)
	return t.t
}

// Equal records the mismatch "what: got X, want Y" unless the two are deeply equal.
func (t *T) Equal(what string, got, want any) bool { return t.own(what).Equal(what, got, want) }

// Errorf records a mismatch and goes on.
func (t *T) Errorf(format string, args ...any) { t.own(format).Errorf(format, args...) }

// Fatalf records a mismatch and ends the case.
func (t *T) Fatalf(format string, args ...any) { t.own(format).Fatalf(format, args...) }

// Skipf ends a case that does not apply, with the reason.
func (t *T) Skipf(format string, args ...any) { t.own(format).Skipf(format, args...) }

// Must ends the case as an Error unless err is nil.
func (t *T) Must(err error) { t.t.Must(err) }
