package inventory

import (
	"slices"
	"strings"

	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	"github.com/pb33f/libopenapi/orderedmap"

	"github.com/ocsnap/ocsnap/contract"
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
	switch {
	case op.WebSocket:
		return WebSocket
	case successSchema(op, isEventStream) != nil:
		return SSE
	}
	return HTTP
}

func describe(op contract.Operation, item *v3.PathItem) Operation {
	model := item.GetOperations().GetOrZero(strings.ToLower(op.Method))
	name, rule := naming.Operation(op.ID, op.Method, false)
	segments := strings.FieldsFunc(op.ID+op.Path, func(r rune) bool { return r == '.' || r == '/' })
	o := Operation{
		ID: op.ID, Method: op.Method, Path: op.Path,
		Transport:         TransportOf(op),
		Experimental:      slices.Contains(segments, "experimental"),
		Deprecated:        model.Deprecated != nil && *model.Deprecated,
		Grammar:           string(rule),
		Name:              name,
		Parameters:        parameters(model.Parameters, item.Parameters),
		RequestMediaTypes: []string{},
		Responses:         responses(op, model.Responses),
		ErrorTags:         []string{},
	}
	if model.RequestBody != nil {
		o.RequestMediaTypes = mediaTypes(model.RequestBody.Content)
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

func parameters(own, shared []*v3.Parameter) []Parameter {
	shared = slices.DeleteFunc(slices.Clone(shared), func(p *v3.Parameter) bool {
		return slices.ContainsFunc(own, func(q *v3.Parameter) bool { return p.Name == q.Name && p.In == q.In })
	})
	all := []Parameter{}
	for _, p := range slices.Concat(own, shared) {
		all = append(all, Parameter{
			WireName: p.Name, Name: naming.Parameter(p.Name), In: p.In,
			Required: p.Required != nil && *p.Required, Style: p.Style,
		})
	}
	return all
}

func responses(op contract.Operation, model *v3.Responses) []Response {
	all := []Response{}
	add := func(status string, response *v3.Response) {
		r := Response{Status: status, MediaTypes: mediaTypes(response.Content)}
		if !strings.ContainsAny(status[:min(len(status), 1)], "123") {
			r.ErrorTags = errorTags(op.Node.Get("responses").Get(status).Resolve())
		}
		all = append(all, r)
	}
	if model == nil {
		return all
	}
	for status, response := range model.Codes.FromOldest() {
		add(status, response)
	}
	if model.Default != nil {
		add("default", model.Default)
	}
	return all
}

func mediaTypes(content *orderedmap.Map[string, *v3.MediaType]) []string {
	return slices.AppendSeq([]string{}, content.KeysFromOldest())
}

// errorTags returns what tells a response's errors apart: _tag, or on 1.x name.
func errorTags(response *contract.Node) []string {
	var tags []string
	for _, media := range response.Get("content").Members() {
		for _, arm := range arms(media.Get("schema")) {
			found := literals(arm.At("/properties/_tag"))
			if found == nil {
				found = literals(arm.At("/properties/name"))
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
