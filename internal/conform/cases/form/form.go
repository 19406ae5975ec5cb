// Package form holds the cases about structured questions that the server
// raises and a client answers.
package form

import (
	_ "embed"
	"encoding/json"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

//go:embed form.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case { return slices.Concat(written(), stateCases, questionCases) }

var stateCases = []runner.Case{
	{ID: "form/location", Claim: "A form can be raised against a Location, and is pending there alone.", Run: ofLocation},
}

const (
	createForm = "POST /api/session/{sessionID}/form"
	replyForm  = "POST /api/session/{sessionID}/form/{formID}/reply"
	cancelForm = "DELETE /api/session/{sessionID}/form/{formID}"
)

type form struct {
	ID     string  `json:"id,omitempty"`
	Title  string  `json:"title"`
	Fields []field `json:"fields"`
}

type field struct {
	Key     string   `json:"key"`
	Type    string   `json:"type"`
	Options []option `json:"options,omitempty"`
}

type option struct {
	Value string `json:"value"`
	Label string `json:"label"`
}

type state struct {
	Status string `json:"status"`
}

// raised is a form on the server.
type raised struct {
	t *runner.T
	s *scene.Session
	form
}

func raise(t *runner.T, s *scene.Session, fields ...field) raised {
	return raised{t, s, runner.Data[form](t, createForm, s.Path(), runner.JSON(form{Title: "Questions", Fields: fields}), here(t))}
}

// here names the case's Location, which is how the server finds a form that
// belongs to no session.
func here(t *runner.T) runner.Option { return scene.ByHeader(t.Dir()) }

func (r raised) reply(status int, answer string) *runner.Response {
	return r.t.Call(status, replyForm, r.s.Path(r.ID), here(r.t), runner.JSON(struct {
		Answer json.RawMessage `json:"answer"`
	}{json.RawMessage(answer)}))
}

func (r raised) state() state {
	type detail struct {
		State state `json:"state"`
	}
	return runner.Data[detail](r.t, "GET /api/session/{sessionID}/form/{formID}", r.s.Path(r.ID), here(r.t)).State
}

func (r raised) await(eventType string) runner.Event {
	return r.t.Events().Await(eventType, runner.Containing(r.ID))
}

func (r raised) listedIn(dir string) bool {
	all := runner.Data[[]form](r.t, "GET /api/form", runner.In(dir))
	return slices.ContainsFunc(all, func(f form) bool { return f.ID == r.ID })
}

var name = field{Key: "name", Type: "string"}

func ofLocation(t *runner.T) {
	t.Events()
	f := raise(t, scene.Open(t, "global"), name) // this id stands for "no session"
	t.Equal("Location in the event", f.await("form.created").Directory, t.Dir())
	t.True(f.listedIn(t.Dir()), "the form is not among its Location's")
	t.True(!f.listedIn(t.NewDir(*scene.Workshop)), "the form is among another Location's")

	f.reply(http.StatusNoContent, `{"name":"x"}`)
	t.Equal("status", f.state().Status, "answered")
	t.True(!f.listedIn(t.Dir()), "the answered form is still among its Location's")
}
