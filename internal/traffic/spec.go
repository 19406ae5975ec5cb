package traffic

import (
	"net/url"
	"strconv"
	"strings"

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

// Spec is a document arranged for checking exchanges. It compiles a schema only
// when an exchange needs it.
type Spec struct {
	Document *contract.Document

	operations []*Operation
	byRoute    map[string]*Operation
}

// Operation is one operation of a Spec.
type Operation struct {
	contract.Operation
	Summary   string
	Transport Transport

	responses map[string]*contract.Node // by status, as the document writes it
	events    *eventSchema              // for SSE
}

// NewSpec arranges a document.
func NewSpec(doc *contract.Document) *Spec {
	s := &Spec{Document: doc, byRoute: map[string]*Operation{}}
	for _, declared := range doc.Operations() {
		op := &Operation{
			Operation: declared, Summary: declared.Node.Get("summary").Text(), Transport: HTTP,
			responses: map[string]*contract.Node{},
		}
		for status, response := range declared.Node.Get("responses").Members() {
			if !strings.HasPrefix(status, "x-") {
				op.responses[status] = response.Resolve()
			}
		}
		if stream := op.responses["200"].Get("content").Get(eventStream); stream != nil {
			op.Transport, op.events = SSE, newEventSchema(stream)
		}
		if op.WebSocket {
			op.Transport = WebSocket
		}
		s.operations = append(s.operations, op)
		s.byRoute[route(op.String())] = op
	}
	return s
}

// Operations returns every operation, in the document's order.
func (s *Spec) Operations() []*Operation { return s.operations }

// Find returns the operation named "METHOD /path/{template}", or nil. The names
// of path parameters do not matter.
func (s *Spec) Find(name string) *Operation {
	return s.byRoute[route(name)]
}

func route(name string) string {
	return pathSlot.ReplaceAllStringFunc(name, func(slot string) string {
		if slot == "*" {
			return slot
		}
		return "{}"
	})
}

func (o *Operation) String() string { return o.Method + " " + o.Path }

// Slots returns the names of the path's parameters in order, with "*" for a tail.
func (o *Operation) Slots() []string {
	slots := pathSlot.FindAllString(o.Path, -1)
	for i, slot := range slots {
		slots[i] = strings.Trim(slot, "{}")
	}
	return slots
}

// Fill returns the path with one value in each slot.
func (o *Operation) Fill(values []string) string {
	return pathSlot.ReplaceAllStringFunc(o.Path, func(slot string) string {
		value := url.PathEscape(values[0])
		values = values[1:]
		if slot == "*" {
			return strings.ReplaceAll(value, "%2F", "/")
		}
		return value
	})
}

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
func (o *Operation) RequestBody() *contract.Node {
	return o.Node.Get("requestBody").Resolve()
}

// Response returns the response object that covers a status, or nil.
func (o *Operation) Response(status int) *contract.Node {
	for _, key := range []string{strconv.Itoa(status), strconv.Itoa(status/100) + "XX", "default"} {
		if response, ok := o.responses[key]; ok {
			return response
		}
	}
	return nil
}
