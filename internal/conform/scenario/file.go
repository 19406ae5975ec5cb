package scenario

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// File is a scenario as it is exported. See schemas/scenario.schema.json.
type File struct {
	Format        string  `json:"format"`
	FormatVersion int     `json:"formatVersion"`
	Server        string  `json:"server"`
	Case          string  `json:"case"`
	Claim         string  `json:"claim"`
	Steps         []Entry `json:"steps"`
}

// An Entry is a request with its answer, or an event of a stream.
type Entry struct {
	Operation string    `json:"operation,omitempty"`
	Request   *Request  `json:"request,omitempty"`
	Response  *Response `json:"response,omitempty"`
	Frames    []Frame   `json:"frames,omitempty"`
	Event     *Content  `json:"event,omitempty"`
	// Truncated is set if a body was cut or frames were left out.
	Truncated bool `json:"truncated,omitempty"`
}

// Request is what the client sent.
type Request struct {
	Method string `json:"method"`
	Target string `json:"target"`
	Message
}

// Response is what the server answered.
type Response struct {
	Status int `json:"status"`
	Message
}

// Message is what requests and answers share.
type Message struct {
	Headers []recorded.Header `json:"headers,omitempty"`
	Content
}

// Frame is one frame of a WebSocket.
type Frame struct {
	Kind recorded.FrameKind `json:"kind"`
	Sent bool               `json:"sent,omitempty"`
	Code int                `json:"code,omitempty"`
	Content
}

// Content has one field set, or none if it is empty.
type Content struct {
	JSON   json.RawMessage `json:"json,omitempty"`
	Text   string          `json:"text,omitempty"`
	Base64 string          `json:"base64,omitempty"`
}

// Export returns the scenario that a run saved of a case, made steady.
func Export(run *runfile.Run, c runfile.Case) File {
	file := File{Format: "ocsnap/scenario", FormatVersion: 1, Server: run.Server.Version, Case: c.ID, Claim: c.Claim}
	steady := NewSteady(run.Started)
	for _, step := range c.Scenario {
		if step.Exchange != nil {
			file.Steps = append(file.Steps, entryOf(steady.Exchange(*step.Exchange)))
			continue
		}
		event := contentOf(&recorded.Body{Text: steady.Text(step.Event)}, true)
		file.Steps = append(file.Steps, Entry{Operation: step.Stream, Event: &event})
	}
	return file
}

func entryOf(x recorded.Exchange) Entry {
	t := Entry{Operation: x.Operation, Truncated: x.FramesOmitted > 0}
	t.Request = &Request{x.Request.Method, x.Request.Target(), t.message(x.Request.Headers, x.Request.Body)}
	if res := x.Response; res != nil {
		t.Response = &Response{res.Status, t.message(res.Headers, res.Body)}
	}
	for _, f := range x.Frames {
		t.Frames, t.Truncated = append(t.Frames, Frame{f.Kind, f.Sent, f.Code, contentOf(&f.Data, false)}), t.Truncated || f.Data.Truncated
	}
	return t
}

// message leaves out the headers that whoever replays it must set for itself.
func (t *Entry) message(headers []recorded.Header, body *recorded.Body) Message {
	t.Truncated = t.Truncated || body != nil && body.Truncated
	headers = slices.DeleteFunc(headers, func(h recorded.Header) bool {
		return slices.Contains([]string{"content-length", "date", "keep-alive", "connection"}, strings.ToLower(h.Name))
	})
	return Message{headers, contentOf(body, api.IsJSON(api.Essence(recorded.Value(headers, "Content-Type"))))}
}

func contentOf(body *recorded.Body, isJSON bool) Content {
	switch {
	case body == nil:
		return Content{}
	case body.Base64:
		return Content{Base64: body.Text}
	case isJSON && json.Valid([]byte(body.Text)):
		return Content{JSON: json.RawMessage(body.Text)}
	}
	return Content{Text: body.Text}
}
