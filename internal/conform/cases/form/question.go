package form

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var questionCases = []runner.Case{
	{ID: "form/question/answered", Claim: "The model's question becomes a form, and the answer goes back to the model.", Run: questionAnswered},
	{ID: "form/question/cancelled", Claim: "Cancelling the model's question ends the turn, and an idle message marks that end.", Run: questionCancelled},
}

const colourQuestion = `{"questions": [{"question": "Which colour?", "header": "Colour", "options": [
	{"label": "Teal", "description": "A blue green"}, {"label": "Ochre", "description": "An earthy yellow"}]}]}`

// questioned starts a turn and returns the form on which it waits.
func questioned(t *runner.T) raised {
	s := scene.New(t)
	s.Script(mockmodel.Reply{Calls: []mockmodel.ToolCall{{Name: "question", Arguments: colourQuestion}}})
	s.Send(scene.Prompt{Text: "ask me"})
	type creation struct {
		Form form `json:"form"`
	}
	e := t.Events().Await("form.created", runner.Containing(s.ID))
	return raised{t, s, runner.EventData[creation](t, e).Form}
}

func questionAnswered(t *runner.T) {
	f := questioned(t)
	if len(f.Fields) != 1 {
		t.Fatalf("one question made a form of %d fields", len(f.Fields))
	}
	t.Equal("options", f.Fields[0].Options, []option{{"Teal", "Teal"}, {"Ochre", "Ochre"}})
	f.reply(http.StatusNoContent, `{"`+f.Fields[0].Key+`":"Ochre"}`)
	f.s.Settle(scene.Succeeded)
	t.Contains("what the model was told", f.s.LastRequest().Last("tool"), "Ochre")
}

func questionCancelled(t *runner.T) {
	f := questioned(t)
	t.Call(http.StatusNoContent, cancelForm, f.s.Path(f.ID))
	f.s.Settle(scene.Interrupted)
	t.Equal("status of the call", f.s.LastTool().State.Status, "error")
	t.About(scene.ListMessages).Equal("history", scene.Kinds(f.s.Messages()), []string{"user", "assistant", "idle"})
}
