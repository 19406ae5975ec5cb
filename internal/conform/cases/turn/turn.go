// Package turn holds the cases in which the server runs a turn against the
// mock model: text, tools, a failing provider and an interrupt.
package turn

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// Cases returns the family.
func Cases() []runner.Case { return slices.Concat(textCases, toolCases, failureCases, interruptCases) }

var textCases = []runner.Case{
	{ID: "turn/text", Claim: "A prompt is answered by the model, and the live stream and the history tell the same story.", Run: text},
	{ID: "turn/streams-early", Claim: "Text reaches a subscriber while the model is still answering.", Run: streamsEarly},
	{ID: "turn/history", Claim: "A session is a conversation: the model is shown the earlier turns.", Run: history},
	{ID: "turn/reasoning", Claim: "The model's reasoning is streamed and kept apart from its text.", Run: reasoning},
	{ID: "turn/usage", Claim: "The tokens that the provider reports are kept per step and summed per session.", Run: usage},
	{ID: "turn/title", Claim: "An untitled session gets its title from the model.", Run: title},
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

func history(t *runner.T) {
	s := scene.New(t)
	s.Turn("first question", mockmodel.Say("first answer"))
	s.Turn("second question")
	request := s.LastRequest()
	t.Equal("user messages shown to the model", request.Texts("user"), []string{"first question", "second question"})
	t.Equal("answers shown to the model", request.Texts("assistant"), []string{"first answer"})
}

func reasoning(t *runner.T) {
	s := scene.New(t)
	s.Turn("think", mockmodel.Reply{Reasoning: "let me see", Text: "seen"})
	s.Sequence("session.reasoning.started", "session.reasoning.ended")
	t.Equal("sum of the reasoning deltas", streamed(t, s, "session.reasoning.delta"), "let me see")
	content := scene.Each(s.Last("assistant").Content, func(c scene.Content) string { return c.Type + ": " + c.Text })
	t.Equal("content", content, []string{"reasoning: let me see", "text: seen"})
}

func usage(t *runner.T) {
	s := scene.New(t)
	first := scene.Read("README.md")
	first.Usage = &mockmodel.Usage{Input: 100, Output: 20}
	s.Turn("count", first, mockmodel.Reply{Text: "done", Usage: &mockmodel.Usage{Input: 300, Cached: 120, Output: 50, Reasoning: 30}})

	// The server reports cached and reasoning tokens beside the others, not within them.
	want := scene.Tokens{Input: 180, Output: 20, Reasoning: 30}
	want.Cache.Read = 120
	t.Equal("tokens of the last step", s.Last("assistant").Tokens, want)
	want.Input, want.Output = want.Input+100, want.Output+20
	t.Equal("tokens of the session", s.Info().Tokens, want)
	t.Events().Await("session.usage.updated", runner.InSession(s.ID), func(e runner.Event) bool {
		return runner.EventData[scene.Info](t, e).Tokens == want
	})
}

func title(t *runner.T) {
	s := scene.Create(t, scene.Options{Untitled: true})
	t.Equal("title before the first turn", s.Info().Title, "")
	naming := mockmodel.Match{Kind: mockmodel.Title, Session: s.ID}
	t.Model().Queue(naming, mockmodel.Say("Feeding the cat"))
	s.Turn("how do I feed a cat?")

	t.Equal("title in the event", scene.Await[scene.Info](s, "session.renamed").Title, "Feeding the cat")
	t.Equal("title", s.Info().Title, "Feeding the cat")
	t.True(scene.Asked(t, naming).Mentions("how do I feed a cat?"), "the title request lacks the first prompt")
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
