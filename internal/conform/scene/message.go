package scene

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Message has the fields of every kind of message; Type says which are set.
type Message struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Text string `json:"text"`

	Agents []AgentAttachment `json:"agents"`
	Files  []struct {
		Name string `json:"name"`
		Mime string `json:"mime"`
	} `json:"files"`

	Agent   string    `json:"agent"`
	Model   ModelRef  `json:"model"`
	Content []Content `json:"content"`
	Finish  string    `json:"finish"`
	Tokens  Tokens    `json:"tokens"`
	Error   Failure   `json:"error"`

	Outcome string `json:"outcome"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
	Summary string `json:"summary"`
	Skill   string `json:"skill"`
	Exit    int    `json:"exit"`
	Output  struct {
		Output string `json:"output"`
	} `json:"output"`
	Location Place `json:"location"`
}

// Content is one fragment of an assistant message.
type Content struct {
	Type  string `json:"type"`
	Text  string `json:"text"`
	ID    string `json:"id"`
	Name  string `json:"name"`
	State struct {
		Status  string          `json:"status"`
		Input   json.RawMessage `json:"input"`
		Error   Failure         `json:"error"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
	} `json:"state"`
}

// Said returns a message's own text, or that of its text content.
func (m Message) Said() string {
	said := m.Text
	for _, c := range m.Content {
		if c.Type == "text" {
			said += c.Text
		}
	}
	return said
}

// Result returns the text that a tool gave back.
func (c Content) Result() string {
	var result strings.Builder
	for _, part := range c.State.Content {
		result.WriteString(part.Text)
	}
	return result.String()
}

// Messages returns the whole history, oldest first.
func (s *Session) Messages() []Message {
	const most = "200" // the largest page the server gives
	return runner.Data[[]Message](s.t, ListMessages, s.Path(), runner.Query("order", "asc"), runner.Query("limit", most))
}

// Context returns the messages that the model is shown.
func (s *Session) Context() []Message {
	return runner.Data[[]Message](s.t, "GET /api/session/{sessionID}/context", s.Path())
}

// Last returns the newest message of a type, and ends the case if there is none.
func (s *Session) Last(messageType string) Message {
	for _, m := range slices.Backward(s.Messages()) {
		if m.Type == messageType {
			return m
		}
	}
	s.t.Fatalf("the history has no %s message", messageType)
	return Message{}
}

// LastTool returns the newest tool call, and ends the case if there is none.
func (s *Session) LastTool() Content {
	for _, m := range slices.Backward(s.Messages()) {
		for _, c := range slices.Backward(m.Content) {
			if c.Type == "tool" {
				return c
			}
		}
	}
	s.t.Fatalf("the history has no tool call")
	return Content{}
}

// Kinds lists the types of messages.
func Kinds(messages []Message) []string {
	return Each(messages, func(m Message) string { return m.Type })
}

// Outline gives each message as its type and what it says: "user hi", "idle".
func Outline(messages []Message) []string {
	return Each(messages, func(m Message) string { return strings.TrimSpace(m.Type + " " + m.Said()) })
}
