package v1

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const promptOp = "POST /session/{sessionID}/message"

type (
	rule struct {
		Permission string `json:"permission"`
		Pattern    string `json:"pattern"`
		Action     string `json:"action"`
	}
	newSession struct {
		Title      string `json:"title,omitempty"`
		ParentID   string `json:"parentID,omitempty"`
		Permission []rule `json:"permission,omitempty"`
	}
	session struct {
		ID, Title, ParentID, Directory string
		Time                           struct{ Archived float64 }
		Revert                         struct{ MessageID string }
		Share                          struct{ URL string }
	}

	model struct {
		ProviderID string `json:"providerID"`
		ModelID    string `json:"modelID"`
	}
	textInput struct {
		Type string `json:"type"`
		Text string `json:"text"`
	}
	prompt struct {
		Agent   string      `json:"agent,omitempty"`
		Model   model       `json:"model,omitzero"`
		NoReply bool        `json:"noReply,omitempty"`
		Parts   []textInput `json:"parts"`
	}

	message struct {
		Info struct {
			ID, Role, ParentID, Agent, ModelID string
			Error                              struct{ Name string }
		}
		Parts []part
	}
	part struct {
		ID, MessageID, Type, Text, Tool string
		State                           toolState
	}
	toolState struct{ Status, Title, Output, Error string }
)

var mockModel = model{mockmodel.ProviderID, mockmodel.ModelID}

func words(text string) prompt {
	return prompt{Parts: []textInput{{"text", text}}}
}

// text joins the message's text parts.
func (m message) text() string {
	var text string
	for _, p := range m.Parts {
		if p.Type == "text" {
			text += p.Text
		}
	}
	return text
}

// chat is a session in a running case.
type chat struct {
	t  *runner.T
	id string
}

// open creates a session. Its title spares the model a request for one.
func open(t *runner.T, rules ...rule) chat {
	return chat{t, runner.Body[session](t, "POST /session", runner.JSON(newSession{Title: "Titled", Permission: rules})).ID}
}

func (c chat) path(more ...string) runner.Option {
	return runner.Path(append([]string{c.id}, more...)...)
}

func (c chat) get() session {
	return runner.Body[session](c.t, "GET /session/{sessionID}", c.path())
}

// script queues the model's next replies in this session.
func (c chat) script(replies ...mockmodel.Reply) {
	c.t.Model().Queue(mockmodel.Match{Session: c.id}, replies...)
}

// request returns the session's nth request to the model, counting from 1.
func (c chat) request(n int) mockmodel.Request {
	ctx, cancel := c.t.Bounded()
	defer cancel()
	request, err := c.t.Model().Await(ctx, mockmodel.Match{Session: c.id}, n)
	if err != nil {
		c.t.Fatalf("the model got no request number %d", n)
	}
	return request
}

// send runs a whole turn, and returns the assistant's last message.
func (c chat) send(p prompt) message {
	return runner.Body[message](c.t, promptOp, c.path(), runner.JSON(p))
}

// start begins a turn without waiting for it.
func (c chat) start(p prompt) {
	c.t.Call(http.StatusNoContent, "POST /session/{sessionID}/prompt_async", c.path(), runner.JSON(p))
}

func (c chat) await(eventType string) runner.Event {
	return c.t.Events().Await(eventType, runner.InSession(c.id))
}

func (c chat) messages() []message {
	return runner.Body[[]message](c.t, "GET /session/{sessionID}/message", c.path())
}

// transcript is the history as "role: text" lines.
func (c chat) transcript() []string {
	var lines []string
	for _, m := range c.messages() {
		lines = append(lines, m.Info.Role+": "+m.text())
	}
	return lines
}

// toolPart returns the session's last tool call.
func (c chat) toolPart() part {
	var parts []part
	for _, m := range c.messages() {
		parts = append(parts, m.Parts...)
	}
	slices.Reverse(parts)
	return fixture.Find(c.t, "a tool part", parts, func(p part) bool { return p.Type == "tool" })
}

// use runs a turn in which the model makes one tool call, and returns how the call ended.
func (c chat) use(call mockmodel.Reply) toolState {
	c.script(call)
	c.send(words("Use the tool."))
	return c.toolPart().State
}
