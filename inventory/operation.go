package inventory

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/naming"
)

// An Operation is what a generator needs to know of one operation.
type Operation struct {
	ID        string    `json:"id"`
	Method    string    `json:"method"`
	Path      string    `json:"path"`
	Transport Transport `json:"transport"`
	// Experimental is set when a segment of the id or the path says so.
	Experimental bool     `json:"experimental"`
	Deprecated   bool     `json:"deprecated"`
	Envelope     Envelope `json:"envelope"`
	// EnvelopeKey is the one key of a single-key envelope.
	EnvelopeKey string `json:"envelopeKey,omitempty"`
	// Pagination is "cursor", "has-more", "position" or "none".
	Pagination string `json:"pagination"`
	// ErrorTags holds the tags of all error responses, sorted.
	ErrorTags []string `json:"errorTags"`
	// Grammar is the rule of the naming grammar that gives Name: "verb", "get",
	// or "none", and then Name is empty.
	Grammar string `json:"grammar"`
	Name    string `json:"name"`

	Parameters []Parameter `json:"parameters"`
	// RequestMediaTypes is empty for an operation without a body.
	RequestMediaTypes []string   `json:"requestMediaTypes"`
	Responses         []Response `json:"responses"`
}

// A Parameter is one parameter of an operation or of its path.
type Parameter struct {
	WireName string `json:"wireName"`
	// Name is WireName in camel case.
	Name     string `json:"name"`
	In       string `json:"in"`
	Required bool   `json:"required"`
	Style    string `json:"style,omitempty"`
}

// A Response is one status of an operation.
type Response struct {
	Status     string   `json:"status"`
	MediaTypes []string `json:"mediaTypes"`
	ErrorTags  []string `json:"errorTags,omitempty"`
}

// Transport is what carries an operation's answer.
type Transport string

// The transports.
const (
	HTTP      Transport = "http"
	SSE       Transport = "sse"
	WebSocket Transport = "websocket"
)

// TransportOf returns an operation's transport.
func TransportOf(op contract.Operation) Transport {
	return Transport(api.OperationsOf(op)[0].Transport)
}

func describe(op *api.Operation) Operation {
	name, rule := naming.Operation(op.ID, op.Method, false)
	segments := strings.FieldsFunc(op.ID+op.Path, func(r rune) bool { return r == '.' || r == '/' })
	o := Operation{
		ID: op.ID, Method: op.Method, Path: op.Path,
		Transport:         Transport(op.Transport),
		Experimental:      slices.Contains(segments, "experimental"),
		Deprecated:        op.Node.Get("deprecated").IsTrue(),
		Grammar:           string(rule),
		Name:              name,
		Parameters:        parameters(op),
		RequestMediaTypes: mediaTypes(op.RequestBody()),
		Responses:         responses(op),
		ErrorTags:         []string{},
	}
	for _, r := range o.Responses {
		o.ErrorTags = append(o.ErrorTags, r.ErrorTags...)
	}
	slices.Sort(o.ErrorTags)
	o.ErrorTags = slices.Compact(o.ErrorTags)
	o.Envelope, o.EnvelopeKey = envelopeOf(op)
	o.Pagination = pagination(o)
	return o
}

func parameters(op *api.Operation) []Parameter {
	all := []Parameter{}
	for _, p := range op.Parameters() {
		name := p.Get("name").Text()
		all = append(all, Parameter{
			WireName: name, Name: naming.Parameter(name), In: p.Get("in").Text(),
			Required: p.Get("required").IsTrue(), Style: p.Get("style").Text(),
		})
	}
	return all
}

// responses keeps the document's order, but for the default, which is last.
func responses(op *api.Operation) []Response {
	all, last := []Response{}, []Response{}
	for status, response := range op.Responses() {
		r := Response{Status: status, MediaTypes: mediaTypes(response)}
		if strings.IndexAny(status, "123") != 0 {
			r.ErrorTags = errorTags(response)
		}
		if status == "default" {
			last = append(last, r)
		} else {
			all = append(all, r)
		}
	}
	return append(all, last...)
}

func mediaTypes(body *contract.Node) []string {
	all := []string{}
	for mediaType := range body.Get("content").Members() {
		all = append(all, mediaType)
	}
	return all
}

// errorTags returns what tells a response's errors apart: _tag, or on 1.x name.
func errorTags(response *contract.Node) []string {
	var tags []string
	for _, media := range response.Get("content").Members() {
		for _, arm := range api.Arms(media.Resolve().Get("schema")) {
			found := api.Literals(arm.At("/properties/_tag"))
			if found == nil {
				found = api.Literals(arm.At("/properties/name"))
			}
			tags = append(tags, found...)
		}
	}
	slices.Sort(tags)
	return slices.Compact(tags)
}

func pagination(o Operation) string {
	takesPosition := slices.ContainsFunc(o.Parameters, func(p Parameter) bool {
		return p.In == "query" && slices.Contains([]string{"cursor", "after", "before", "offset"}, p.WireName)
	})
	switch {
	case o.Transport != HTTP:
		return "none"
	case o.Envelope == CursorData:
		return "cursor"
	case o.Envelope == DataHasMore:
		return "has-more"
	case takesPosition && o.Method == "GET":
		return "position"
	}
	return "none"
}
