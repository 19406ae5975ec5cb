package form

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var fieldCases = []runner.Case{
	{ID: "form/fields/typed", Claim: "Fields are typed: an answer that does not fit them is refused, and the form stays pending.", Run: typed},
	{ID: "form/fields/conditional", Claim: "A field with a visibility condition takes an answer exactly when the condition holds.", Run: conditional},
}

func (r raised) refuses(answer string) {
	r.t.Equal("error for "+answer, r.reply(http.StatusBadRequest, answer).Tag(), "FormInvalidAnswerError")
}

func typed(t *runner.T) {
	f := raise(t, scene.New(t),
		field{Key: "name", Type: "string", Required: true},
		field{Key: "count", Type: "integer", Maximum: 10},
		field{Key: "ratio", Type: "number"},
		field{Key: "sure", Type: "boolean"},
		field{Key: "tags", Type: "multiselect", Options: []option{{"a", "A"}, {"b", "B"}}},
	)
	for _, unfit := range []string{
		`{}`,
		`{"name":1}`,
		`{"name":"x","count":1.5}`,
		`{"name":"x","count":11}`,
		`{"name":"x","ratio":"half"}`,
		`{"name":"x","sure":"yes"}`,
		`{"name":"x","tags":["c"]}`,
		`{"name":"x","unasked":"y"}`,
	} {
		f.refuses(unfit)
	}
	t.Equal("status after refused answers", f.state().Status, "pending")

	const fit = `{"name":"x","count":10,"ratio":0.5,"sure":false,"tags":["a","b"]}`
	f.reply(http.StatusNoContent, fit)
	scene.SameJSON(t, "answer", f.state().Answer, fit)
}

func conditional(t *runner.T) {
	s := scene.New(t)
	more := field{Key: "more", Type: "boolean", Required: true}
	detail := field{Key: "detail", Type: "string", Required: true, When: []condition{{Key: "more", Op: "eq", Value: true}}}

	hidden := raise(t, s, more, detail)
	hidden.refuses(`{"more":false,"detail":"x"}`)
	hidden.reply(http.StatusNoContent, `{"more":false}`)

	shown := raise(t, s, more, detail)
	shown.refuses(`{"more":true}`)
	shown.reply(http.StatusNoContent, `{"more":true,"detail":"x"}`)

	// A condition may only look at an earlier field.
	t.Call(http.StatusBadRequest, createForm, s.Path(), runner.JSON(form{Title: "Backwards", Fields: []field{detail, more}}))
}
