package mockmodel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
)

// What a request gets when no script answers it.
const (
	DefaultText  = "ok"
	DefaultTitle = "Mock title"
	// DefaultSummary uses a heading of the template, without which the server
	// rejects a summary.
	DefaultSummary = "## Objective\n- Mock summary"
)

// Reply is the answer to one request. Its parts are streamed in field order.
type Reply struct {
	Reasoning string
	// Text is the message of an error reply.
	Text  string
	Calls []ToolCall
	// Hold, if set, keeps the stream open after the parts above.
	Hold *Hold
	// Rest is more text, sent once the hold is released.
	Rest string
	// Usage is 10 tokens in and 5 out when nil.
	Usage *Usage
	// Finish is the finish reason; by default "stop", or "tool_calls" with Calls.
	Finish string
	// Cut ends the stream with no finish reason, as a failing provider does.
	Cut bool

	// Status, if set, makes the reply an HTTP error.
	Status int
}

// Usage is the token count that a reply reports.
type Usage struct {
	// Input includes Cached, and Output includes Reasoning.
	Input     int `json:"input"`
	Output    int `json:"output"`
	Cached    int `json:"cached,omitempty"`
	Reasoning int `json:"reasoning,omitempty"`
}

// ToolCall is the model's wish to run a tool.
type ToolCall struct {
	// ID is made up by the mock when empty.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Arguments is JSON text, sent as it is.
	Arguments string `json:"arguments"`
}

// Say is a reply of plain text.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply that calls one tool with arguments as JSON. Arguments that
// cannot be encoded make an error reply that says so.
func Call[T any](tool string, arguments T) Reply {
	encoded, err := json.Marshal(arguments)
	if err != nil {
		return Reply{Status: http.StatusBadRequest, Text: "arguments of " + tool + ": " + err.Error()}
	}
	return Reply{Calls: []ToolCall{{Name: tool, Arguments: string(encoded)}}}
}

// Fail is a reply with an HTTP error status.
func Fail(status int) Reply { return Reply{Status: status} }

func defaultReply(kind Kind) Reply {
	switch kind {
	case Title:
		return Say(DefaultTitle)
	case Compaction:
		return Say(DefaultSummary)
	default:
		return Say(DefaultText)
	}
}

// Hold keeps replies open until it is released, and ever after lets them pass.
type Hold struct {
	reached, released, dropped signal
}

// NewHold returns a hold that is not released yet.
func NewHold() *Hold {
	return &Hold{reached: newSignal(), released: newSignal(), dropped: newSignal()}
}

// Release lets the reply finish. It may be called at any time, and again.
func (h *Hold) Release() { h.released.raise() }

// Reached waits until a reply has been sent up to the hold.
func (h *Hold) Reached(ctx context.Context) error {
	return h.reached.await(ctx, "the server never asked the model for the held reply")
}

// Dropped waits until the server has hung up on a reply that was still held.
func (h *Hold) Dropped(ctx context.Context) error {
	return h.dropped.await(ctx, "the server kept its connection to the model open")
}

// pass reports whether the reply may go on; a nil hold always lets it.
func (h *Hold) pass(ctx context.Context) bool {
	if h == nil {
		return true
	}
	h.reached.raise()
	select {
	case <-h.released.done:
		return true
	case <-ctx.Done():
		h.dropped.raise()
		return false
	}
}

type signal struct {
	done  chan struct{}
	raise func()
}

func newSignal() signal {
	done := make(chan struct{})
	return signal{done: done, raise: sync.OnceFunc(func() { close(done) })}
}

func (s signal) await(ctx context.Context, otherwise string) error {
	select {
	case <-s.done:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("%s: %w", otherwise, context.Cause(ctx))
	}
}

// refused waits out the hold of a reply that is not streamed, and reports
// whether that reply has ended as an error or a hang-up.
func refused(w http.ResponseWriter, r *http.Request, reply Reply) bool {
	if !reply.Hold.pass(r.Context()) {
		return true
	}
	if reply.Status != 0 {
		writeError(w, reply)
	}
	return reply.Status != 0
}

func writeError(w http.ResponseWriter, reply Reply) {
	var body struct {
		Error struct {
			Message string `json:"message"`
			Type    string `json:"type"`
		} `json:"error"`
	}
	body.Error.Message = cmp.Or(reply.Text, "scripted "+http.StatusText(reply.Status))
	body.Error.Type = "mock_error"
	writeJSON(w, reply.Status, body)
}

func writeJSON[T any](w http.ResponseWriter, status int, body T) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// Only a caller that has hung up makes this fail, and nobody is left to tell.
	_ = json.NewEncoder(w).Encode(body)
}
