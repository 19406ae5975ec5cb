package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Kind is what a request is for.
type Kind string

const (
	// Chat is a step of a turn, or a one-off text generation.
	Chat Kind = "chat"
	// Title asks for the name of an untitled session.
	Title Kind = "title"
	// Compaction asks for a summary of the history.
	Compaction Kind = "compaction"
	// Image asks for a picture.
	Image Kind = "image"
	// Decision asks typed questions about an input.
	Decision Kind = "decision"
)

// Request is one call from the server, as the mock understood it.
type Request struct {
	Kind Kind `json:"kind"`
	// Session is empty for an image or decision request.
	Session string `json:"session,omitempty"`
	// Model is the provider model id.
	Model string `json:"model"`
	// Messages of an image or decision request are its input, as one user message.
	Messages   []Message `json:"messages"`
	Tools      []Tool    `json:"tools,omitempty"`
	ToolChoice string    `json:"toolChoice,omitempty"`

	Header http.Header     `json:"-"`
	Body   json.RawMessage `json:"-"`
	// Reply is what the mock answered.
	Reply Reply `json:"-"`
}

// Message is one entry of the history that a request carries.
type Message struct {
	Role string `json:"role"`
	// Text joins the message's text fragments.
	Text string `json:"text"`
	// Images holds the URLs of attached pictures, usually data URLs.
	Images     []string   `json:"images,omitempty"`
	ToolCalls  []ToolCall `json:"toolCalls,omitempty"`
	ToolCallID string     `json:"toolCallID,omitempty"`
}

// Tool is a tool that a request offers to the model.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Parameters  json.RawMessage `json:"parameters,omitempty"`
}

// Last returns the text of the last message with a role, or "" if there is none.
func (r Request) Last(role string) string {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == role {
			return m.Text
		}
	}
	return ""
}

// Texts returns the text of every message with a role, oldest first.
func (r Request) Texts(role string) []string {
	var texts []string
	for _, m := range r.Messages {
		if m.Role == role {
			texts = append(texts, m.Text)
		}
	}
	return texts
}

// Mentions reports whether any message contains text.
func (r Request) Mentions(text string) bool {
	return slices.ContainsFunc(r.Messages, func(m Message) bool { return strings.Contains(m.Text, text) })
}

// Tool returns the offered tool of that name.
func (r Request) Tool(name string) (Tool, bool) {
	i := slices.IndexFunc(r.Tools, func(t Tool) bool { return t.Name == name })
	if i < 0 {
		return Tool{}, false
	}
	return r.Tools[i], true
}

// step counts the model's tool-calling replies since the last user message.
func (r Request) step() int {
	n := 0
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			break
		}
		if len(m.ToolCalls) > 0 {
			n++
		}
	}
	return n
}

// Match picks requests. Every field that is set must hold.
type Match struct {
	// Kind is Chat when empty, so that a side request never takes a turn's reply.
	Kind    Kind   `json:"kind,omitempty"`
	Session string `json:"session,omitempty"`
	// Model is the provider model id.
	Model string `json:"model,omitempty"`
	// Prompt must occur in the last user message.
	Prompt string `json:"prompt,omitempty"`
	// History must occur in any message.
	History string `json:"history,omitempty"`
}

func (m Match) matches(r Request) bool {
	return cmp.Or(m.Kind, Chat) == r.Kind &&
		(m.Session == "" || m.Session == r.Session) &&
		(m.Model == "" || m.Model == r.Model) &&
		strings.Contains(r.Last("user"), m.Prompt) &&
		(m.History == "" || r.Mentions(m.History))
}

func (m Match) String() string {
	words := []string{"kind " + string(cmp.Or(m.Kind, Chat))}
	for _, field := range [][2]string{{"session", m.Session}, {"model", m.Model}, {"prompt", m.Prompt}, {"history", m.History}} {
		if field[1] != "" {
			words = append(words, fmt.Sprintf("%s %q", field[0], field[1]))
		}
	}
	return strings.Join(words, ", ")
}

// readRequest decodes the body into wire, or answers 400 and returns false.
func readRequest[T any](w http.ResponseWriter, r *http.Request, wire *T) (Request, bool) {
	body, err := limit.Prompt.Read(r.Body)
	if err == nil {
		err = limit.Prompt.CheckJSON(body)
	}
	if err == nil {
		err = json.Unmarshal(body, wire)
	}
	if err != nil {
		writeError(w, Reply{Status: http.StatusBadRequest, Text: "the mock model cannot read the request: " + err.Error()})
		return Request{}, false
	}
	// On 2.x only the first has the own id of a fork or a child: the others name the session that it stems from.
	// The last two are those of 1.x from 1.17.0, and of the releases before it.
	session := cmp.Or(r.Header.Get("X-Opencode-Session-Id"), r.Header.Get("X-Opencode-Session"), r.Header.Get("X-Session-Id"), r.Header.Get("X-Session-Affinity"))
	return Request{Session: session, Header: r.Header.Clone(), Body: body}, true
}
