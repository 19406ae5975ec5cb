// Package scene holds the steps that 2.x cases share: making a session,
// running a turn against the mock model, and reading the history.
//
// A turn runs from a prompt until the session is idle again. A step is one
// call to the model within a turn. A session has settled once the live stream
// has shown the end of its execution and the server agrees that it is idle.
package scene

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// Operations that cases name themselves, to send something unusual or expect
// an error.
const (
	CreateSession = "POST /api/session"
	ListSessions  = "GET /api/session"
	GetSession    = "GET /api/session/{sessionID}"
	UpdateSession = "PATCH /api/session/{sessionID}"
	RemoveSession = "DELETE /api/session/{sessionID}"
	ForkSession   = "POST /api/session/{sessionID}/fork"
	SendPrompt    = "POST /api/session/{sessionID}/prompt"
	ListMessages  = "GET /api/session/{sessionID}/message"
	LiveStream    = "GET /api/event"
)

// Session is one session on the case's server.
type Session struct {
	ID string
	t  *runner.T
}

// Options is the body that creates a session.
type Options struct {
	ID       string `json:"id,omitempty"`
	ParentID string `json:"parentID,omitempty"`
	// Title defaults to a fixed one, which spares the server a title request.
	Title string    `json:"title,omitempty"`
	Agent string    `json:"agent,omitempty"`
	Model *ModelRef `json:"model,omitempty"`
	// Location defaults to the case's, or for a child to its parent's.
	Location    *Place          `json:"location,omitempty"`
	Metadata    json.RawMessage `json:"metadata,omitempty"`
	Permissions []Rule          `json:"permissions,omitempty"`

	// Untitled leaves the title to the server.
	Untitled bool `json:"-"`
}

// Update is the body that changes a session.
type Update struct {
	Title    string          `json:"title,omitempty"`
	Metadata json.RawMessage `json:"metadata,omitempty"`
	// Permissions clears the ruleset when empty, and leaves it alone when nil.
	Permissions []Rule `json:"permissions,omitzero"`
	Archived    *bool  `json:"archived,omitempty"`
}

// New creates a session in the case's Location.
func New(t *runner.T) *Session { return Create(t, Options{}) }

// Create creates a session.
func Create(t *runner.T, o Options) *Session {
	// Subscribe first, or a server of the case's own would miss the creation.
	t.Events()
	if !o.Untitled {
		o.Title = cmp.Or(o.Title, "conformance")
	}
	if o.Location == nil && o.ParentID == "" {
		o.Location = &Place{Directory: t.Dir()}
	}
	return Open(t, runner.Data[Info](t, CreateSession, runner.JSON(o)).ID)
}

// Open returns the handle of a session that exists already.
func Open(t *runner.T, id string) *Session { return &Session{ID: id, t: t} }

// Path fills an operation's path with the session's id and then rest.
func (s *Session) Path(rest ...string) runner.Option {
	return runner.Path(append([]string{s.ID}, rest...)...)
}

// Do calls an operation of this session that answers 204.
func (s *Session) Do(op string, opts ...runner.Option) {
	s.t.Call(http.StatusNoContent, op, append(opts, s.Path())...)
}

// Info reads the session.
func (s *Session) Info() Info { return runner.Data[Info](s.t, GetSession, s.Path()) }

// Update changes the session.
func (s *Session) Update(u Update) { s.Do(UpdateSession, runner.JSON(u)) }

// Remove deletes the session.
func (s *Session) Remove() { s.Do(RemoveSession) }

// Fork copies the history before a message, or all of it if before is empty.
func (s *Session) Fork(before string) *Session {
	body := struct {
		Before string `json:"before,omitempty"`
	}{before}
	return Open(s.t, runner.Data[Info](s.t, ForkSession, s.Path(), runner.JSON(body)).ID)
}

// Children lists the sessions whose parent this is.
func (s *Session) Children() []Info {
	return runner.Data[[]Info](s.t, ListSessions, runner.Query("parentID", s.ID))
}

// SwitchAgent selects the agent of later turns.
func (s *Session) SwitchAgent(agent string) {
	s.Do("POST /api/session/{sessionID}/agent", runner.JSON(struct {
		Agent string `json:"agent"`
	}{agent}))
}

// SwitchModel selects the model of later turns.
func (s *Session) SwitchModel(model ModelRef) {
	s.Do("POST /api/session/{sessionID}/model", runner.JSON(struct {
		Model ModelRef `json:"model"`
	}{model}))
}

// Await returns the session's next event of a type.
func (s *Session) Await(eventType string) runner.Event {
	return s.t.Events().Await(eventType, runner.InSession(s.ID))
}

// Seen returns the session's events so far.
func (s *Session) Seen() []runner.Event { return s.t.Events().Seen(runner.InSession(s.ID)) }

// Await returns the data of the session's next event of a type.
func Await[T any](s *Session, eventType string) T {
	return runner.EventData[T](s.t, s.Await(eventType))
}
