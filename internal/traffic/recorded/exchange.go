// Package recorded holds traffic in the form in which it is saved: exchanges, and
// what was seen of each operation and event type. All of it is redacted, but its
// text came from a peer and must be escaped where it is shown.
package recorded

import (
	"encoding/base64"
	"strings"
	"time"
)

// Exchange is one request and its answer. Long bodies and streams are cut.
type Exchange struct {
	// Operation is "METHOD /path/{template}", or empty for a path outside the document.
	Operation string    `json:"operation,omitempty"`
	Case      string    `json:"case,omitempty"`
	Started   time.Time `json:"started"`
	Millis    float64   `json:"millis"` // until the body ended, or a stream opened
	Request   Request   `json:"request"`
	Response  *Response `json:"response,omitempty"`
	// Error says why there was no whole answer.
	Error string `json:"error,omitempty"`
	// Frames holds the first frames of an event stream or a WebSocket.
	Frames        []Frame `json:"frames,omitempty"`
	FramesOmitted int     `json:"framesOmitted,omitempty"`
	// Log is set if a server that ocsnap launched answered with a 5xx, or not at all.
	Log *Log `json:"log,omitempty"`
	// Curl repeats the request against $OPENCODE_URL with $OPENCODE_PASSWORD.
	// It is empty unless the request stands alone.
	Curl string `json:"curl"`
}

// Log is what a server's log says of one request.
type Log struct {
	// Tie says how the entries are known to be this request's: "reference", "route",
	// or "time" for those that were only written while it was open.
	Tie string `json:"tie"`
	// Entries is empty if the server logged nothing of it.
	Entries []string `json:"entries,omitempty"`
}

// Request is what the client sent.
type Request struct {
	Method  string   `json:"method"`
	URL     string   `json:"url"`
	Headers []Header `json:"headers,omitempty"`
	Body    *Body    `json:"body,omitempty"`
}

// Response is what the server answered.
type Response struct {
	Status  int      `json:"status"`
	Headers []Header `json:"headers,omitempty"`
	Body    *Body    `json:"body,omitempty"`
}

// Header is one header line.
type Header struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Body is the content of a message or frame.
type Body struct {
	Text      string `json:"text"`
	Base64    bool   `json:"base64,omitempty"` // Text encodes bytes that are not UTF-8 text
	Size      int    `json:"size"`             // in bytes, before it was cut or redacted
	Truncated bool   `json:"truncated,omitempty"`
}

// FrameKind tells the frames of an exchange apart.
type FrameKind string

// An event stream has events and comments; a WebSocket has the others.
const (
	EventFrame   FrameKind = "event"
	CommentFrame FrameKind = "comment"
	TextFrame    FrameKind = "text"
	BinaryFrame  FrameKind = "binary"
	CloseFrame   FrameKind = "close"
)

// Frame is one frame of an event stream or a WebSocket.
type Frame struct {
	Kind   FrameKind `json:"kind"`
	Sent   bool      `json:"sent,omitempty"`  // by the client
	Millis float64   `json:"millis"`          // since the request
	Event  string    `json:"event,omitempty"` // the frame's event: line, if it had one
	Code   int       `json:"code,omitempty"`  // of a close frame, whose Data is the reason
	Data   Body      `json:"data"`
}

// Content returns the bytes that were kept, and none for a nil body.
func (b *Body) Content() string {
	if b == nil {
		return ""
	}
	if !b.Base64 {
		return b.Text
	}
	decoded, _ := base64.StdEncoding.DecodeString(b.Text) // of a damaged run, what can be read
	return string(decoded)
}

// Value returns the first header of a name, or "".
func Value(headers []Header, name string) string {
	for _, h := range headers {
		if strings.EqualFold(h.Name, name) {
			return h.Value
		}
	}
	return ""
}
