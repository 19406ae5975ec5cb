package api

import (
	"cmp"
	"iter"
	"strconv"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
)

// Transport is how an operation answers when it succeeds.
type Transport string

// The transports.
const (
	HTTP      Transport = "http"
	SSE       Transport = "sse"
	WebSocket Transport = "websocket"
)

// FaultKey marks a response that an export declares only so that a client can
// decode it. An answer that it covers is still the server's fault.
const FaultKey = "x-ocsnap-fault"

// Operation is one method on one path, or a webhook or a callback.
type Operation struct {
	contract.Operation
	Summary   string
	Transport Transport

	events func() *Events
}

// OperationsOf returns the model of each operation.
func OperationsOf(declared ...contract.Operation) []*Operation {
	all := make([]*Operation, len(declared))
	for i, op := range declared {
		o := &Operation{Operation: op, Summary: op.Node.Get("summary").Text(), Transport: HTTP}
		if stream := o.Success(IsEventStream); stream != nil {
			o.Transport, o.events = SSE, sync.OnceValue(func() *Events { return eventsOf(stream) })
		}
		if op.WebSocket {
			o.Transport = WebSocket
		}
		all[i] = o
	}
	return all
}

// String returns the route, as "METHOD /path/{template}".
func (o *Operation) String() string { return o.Method + " " + o.Path }

// Name returns the operation's id, or its route for want of one.
func (o *Operation) Name() string { return cmp.Or(o.ID, o.String()) }

// Parameter returns a declared parameter object, or nil.
func (o *Operation) Parameter(in, name string) *contract.Node {
	for _, p := range o.Parameters() {
		if p.Get("in").Text() == in && p.Get("name").Text() == name {
			return p
		}
	}
	return nil
}

// RequestBody returns the request body object, or nil.
func (o *Operation) RequestBody() *contract.Node { return o.Node.Get("requestBody").Resolve() }

// Responses yields each response object under its status as written: a code, a
// range such as 4XX, or "default".
func (o *Operation) Responses() iter.Seq2[string, *contract.Node] {
	return func(yield func(string, *contract.Node) bool) {
		for status, response := range o.Node.Get("responses").Members() {
			if !strings.HasPrefix(status, "x-") && !yield(status, response.Resolve()) {
				return
			}
		}
	}
}

// Response returns the response object that covers a status, or nil.
func (o *Operation) Response(status int) *contract.Node {
	return o.Covering(strconv.Itoa(status)).Resolve()
}

// Covering returns the entry of responses that applies to a status as written:
// its own, its range, or the default. The entry may be a reference.
func (o *Operation) Covering(status string) *contract.Node {
	responses := o.Node.Get("responses")
	class := status[:min(len(status), 1)]
	return cmp.Or(responses.Get(status), responses.Get(class+"XX"), responses.Get(class+"xx"), responses.Get("default"))
}

// Success returns the first media object of a 2xx response whose media type is
// wanted, or nil.
func (o *Operation) Success(wanted func(mediaType string) bool) *contract.Node {
	for status, response := range o.Responses() {
		for mediaType, media := range response.Get("content").Members() {
			if strings.HasPrefix(status, "2") && wanted(mediaType) {
				return media.Resolve()
			}
		}
	}
	return nil
}

// Events returns what the document says of the operation's stream. It is empty
// for an operation that has none.
func (o *Operation) Events() *Events {
	if o.events == nil {
		return &Events{}
	}
	return o.events()
}
