// Package turn holds the cases in which the server runs a turn against the
// mock model: text, tools, a failing provider and an interrupt.
package turn

import (
	_ "embed"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

//go:embed turn.yaml
var file string

var written = casefile.Builtin(file)

// Cases returns the family.
func Cases() []runner.Case {
	return slices.Concat(written(), textCases, toolCases, failureCases, interruptCases)
}

var textCases = []runner.Case{
	{ID: "turn/text", Claim: "A prompt is answered by the model, and the live stream and the history tell the same story.", Run: text},
	{ID: "turn/streams-early", Claim: "Text reaches a subscriber while the model is still answering.", Run: streamsEarly},
	{ID: "turn/reasoning", Claim: "The model's reasoning is streamed and kept apart from its text.", Run: reasoning},
	{ID: "turn/attachment", Claim: "A file attached to a prompt is kept on the user message and shown to the model.", Run: attachment},
}

// fragment is the data of the events that stream text and reasoning.
type fragment struct {
	MessageID string `json:"assistantMessageID"`
	Delta     string `json:"delta"`
	Text      string `json:"text"`
}

// streamed joins the deltas so far. The server merges deltas as it likes, so
// only their sum can be checked.
func streamed(t *runner.T, s *scene.Session, deltaType string) string {
	var sum string
	for _, e := range s.Seen() {
		if e.Type == deltaType {
			sum += runner.EventData[fragment](t, e).Delta
		}
	}
	return sum
}

func text(t *runner.T) {
	const answer = "Grüße 😀\nsecond line"
	s := scene.New(t)
	promptID := s.Turn("hello", mockmodel.Say(answer))

	t.Equal("what the model was asked", s.LastRequest().Last("user"), "hello")
	t.Equal("history", scene.Outline(s.Messages()), []string{"user hello", "assistant " + answer, "idle"})
	t.Equal("id of the user message", s.Last("user").ID, promptID)
	message := s.Last("assistant")
	t.Equal("finish", message.Finish, "stop")

	s.Sequence("session.created", "session.inbox.enqueued", "session.execution.started", "session.inbox.delivered",
		"session.step.started", "session.text.started", "session.text.ended", "session.step.streamed",
		"session.step.ended", scene.Succeeded)
	t.Equal("sum of the text deltas", streamed(t, s, "session.text.delta"), answer)
	t.Equal("session.text.ended", scene.Await[fragment](s, "session.text.ended"), fragment{MessageID: message.ID, Text: answer})
}

func streamsEarly(t *runner.T) {
	s := scene.New(t)
	hold := mockmodel.NewHold()
	t.Cleanup(hold.Release)
	s.Script(mockmodel.Reply{Text: "early", Hold: hold, Rest: " and late"})
	s.Send(scene.Prompt{Text: "hi"})
	t.Equal("first delta", scene.Await[fragment](s, "session.text.delta").Delta, "early")

	hold.Release()
	s.Settle(scene.Succeeded)
	t.Equal("sum of the text deltas", streamed(t, s, "session.text.delta"), "early and late")
	t.Equal("answer", s.Last("assistant").Said(), "early and late")
}

func reasoning(t *runner.T) {
	s := scene.New(t)
	s.Turn("think", mockmodel.Reply{Reasoning: "let me see", Text: "seen"})
	s.Sequence("session.reasoning.started", "session.reasoning.ended")
	t.Equal("sum of the reasoning deltas", streamed(t, s, "session.reasoning.delta"), "let me see")
	content := scene.Each(s.Last("assistant").Content, func(c scene.Content) string { return c.Type + ": " + c.Text })
	t.Equal("content", content, []string{"reasoning: let me see", "text: seen"})
}

func attachment(t *runner.T) {
	const picture = "data:image/png;base64," + mockmodel.Picture
	s := scene.New(t)
	s.Send(scene.Prompt{Text: "look", Files: []scene.FileAttachment{{URI: picture, Name: "dot.png"}}})
	s.Settle(scene.Succeeded)

	files := s.Last("user").Files
	if t.Equal("files on the user message", len(files), 1) {
		t.Equal("name", files[0].Name, "dot.png")
		t.Equal("media type", files[0].Mime, "image/png")
	}
	shown := slices.ContainsFunc(s.LastRequest().Messages, func(m mockmodel.Message) bool { return slices.Contains(m.Images, picture) })
	t.True(shown, "the model was not shown the picture")
}
