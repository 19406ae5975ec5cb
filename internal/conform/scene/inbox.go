package scene

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// The two deliveries of an inbox item.
const (
	Steer = "steer"
	Queue = "queue"
)

// Prompt is the body of a prompt or a synthetic message.
type Prompt struct {
	ID       string            `json:"id,omitempty"`
	Text     string            `json:"text"`
	Files    []FileAttachment  `json:"files,omitempty"`
	Agents   []AgentAttachment `json:"agents,omitempty"`
	Delivery string            `json:"delivery,omitempty"`
	// Resume, when false, parks the item without starting a turn.
	Resume *bool `json:"resume,omitempty"`
}

// FileAttachment is a file carried on a prompt.
type FileAttachment struct {
	URI  string `json:"uri"`
	Name string `json:"name,omitempty"`
}

// AgentAttachment is an agent carried on a prompt.
type AgentAttachment struct {
	Name string `json:"name"`
}

// Item is one piece of pending work in a session's inbox.
type Item struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Delivery string `json:"delivery"`
	Payload  struct {
		Text     string `json:"text"`
		Location Place  `json:"location"`
	} `json:"payload"`
}

// Inbox lists the pending work.
func (s *Session) Inbox() []Item {
	return runner.Data[[]Item](s.t, "GET /api/session/{sessionID}/inbox", s.Path())
}

// Send submits a prompt and does not wait for the turn.
func (s *Session) Send(p Prompt) Item {
	return runner.Data[Item](s.t, SendPrompt, s.Path(), runner.JSON(p))
}

// Synthetic submits a message that comes from the host and not from the user.
func (s *Session) Synthetic(p Prompt) Item {
	return runner.Data[Item](s.t, "POST /api/session/{sessionID}/synthetic", s.Path(), runner.JSON(p))
}

// Compact submits a compaction; an empty delivery is the server's default.
func (s *Session) Compact(delivery string) Item {
	return runner.Data[Item](s.t, "POST /api/session/{sessionID}/compact", s.Path(), runner.JSON(struct {
		Delivery string `json:"delivery,omitempty"`
	}{delivery}))
}

// Move submits a move to another Location.
func (s *Session) Move(directory, delivery string) {
	s.Do("POST /api/session/{sessionID}/move", runner.JSON(struct {
		Directory string `json:"directory"`
		Delivery  string `json:"delivery,omitempty"`
	}{directory, delivery}))
}

// RunShell runs a command for the user and returns once it has ended.
func (s *Session) RunShell(command string) {
	s.Do("POST /api/session/{sessionID}/shell", runner.JSON(shellInput{command}))
	s.Await("session.shell.ended")
}

// ActivateSkill adds a skill's text to the history without starting a turn.
func (s *Session) ActivateSkill(id string) {
	s.Do("POST /api/experimental/session/{sessionID}/skill", runner.JSON(struct {
		ID     string `json:"id"`
		Resume bool   `json:"resume"`
	}{ID: id}))
}

// Instruct sets an instruction entry, which the model learns of at its next step.
func (s *Session) Instruct(key, value string) {
	s.t.Call(http.StatusNoContent, "PUT /api/experimental/session/{sessionID}/instructions/entries/{key}", s.Path(key), runner.JSON(struct {
		Value string `json:"value"`
	}{value}))
}
