// Package message holds the cases about a session's projected history: the
// kinds of message, an assistant's content, and the idle marker.
package message

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const getMessage = "GET /api/session/{sessionID}/message/{messageID}"

// Cases returns the family.
func Cases() []runner.Case {
	return []runner.Case{
		{ID: "message/kinds", Claim: "A message is one of eleven kinds, keyed by its type, and only an assistant message has a content list.", Unix: true, Run: kinds},
		{ID: "message/content", Claim: "An assistant's content is reasoning, text and tool calls, keyed by type and in the order the model gave them.", Run: content},
		{ID: "message/idle", Claim: "An idle message marks where each turn ended, and carries its outcome.", Run: idle},
		{ID: "message/get", Claim: "A message can be read alone, through its own session only.", Run: get},
	}
}

func kinds(t *runner.T) {
	workshop := t.NewDir(*scene.Workshop)
	scene.Activated(t, runner.In(workshop))
	s := scene.New(t)
	s.Move(workshop, "")
	s.Settle(scene.Succeeded)
	s.SwitchAgent("brief")
	s.SwitchModel(scene.Mock(mockmodel.AliasID))
	s.ActivateSkill("greet")
	s.Turn("one")
	s.RunShell("true")
	s.Instruct("late", "news")
	s.Synthetic(scene.Prompt{Text: "two"})
	s.Settle(scene.Succeeded)
	s.Compact("")
	s.Settle(scene.Succeeded)

	type entry struct {
		Type    string          `json:"type"`
		Content json.RawMessage `json:"content"`
	}
	var seen []string
	for _, m := range runner.Data[[]entry](t, scene.ListMessages, s.Path(), runner.Query("limit", "200")) {
		seen = append(seen, m.Type)
		t.Equal("whether a message of type "+m.Type+" has content", m.Content != nil, m.Type == "assistant")
	}
	t.Equal("kinds", slices.Compact(scene.Sorted(seen...)), scene.Sorted(
		"user", "assistant", "synthetic", "system", "skill", "shell", "compaction", "idle",
		"agent-switched", "model-switched", "location-switched"))
}

func content(t *runner.T) {
	s := scene.New(t)
	reply := scene.Read("README.md")
	reply.Reasoning, reply.Text = "I should look", "Looking"
	s.Turn("look", reply)

	messages := s.Messages()
	if !t.Equal("history", scene.Kinds(messages), []string{"user", "assistant", "assistant", "idle"}) {
		return
	}
	got := scene.Each(messages[1].Content, func(c scene.Content) string { return c.Type + ": " + c.Text + c.Name })
	t.Equal("content of the first step", got, []string{"reasoning: I should look", "text: Looking", "tool: read"})
	t.Equal("finish of the first step", messages[1].Finish, "tool-calls")
}

func idle(t *runner.T) {
	s := scene.New(t)
	endsWith := func(outcome string) {
		messages := s.Messages()
		if len(messages) == 0 {
			t.Fatalf("the history is empty after a turn")
		}
		last := messages[len(messages)-1]
		t.Equal("last message", last.Type+" "+last.Outcome, "idle "+outcome)
		t.Equal("outcome of the session", s.Info().Outcome, outcome)
	}

	s.Turn("succeed")
	endsWith("succeeded")

	s.Script(mockmodel.Fail(http.StatusBadRequest))
	s.Send(scene.Prompt{Text: "fail"})
	s.Settle(scene.Failed)
	endsWith("failed")

	s.Busy("be interrupted")
	s.Interrupt()
	s.Settle(scene.Interrupted)
	endsWith("interrupted")

	markers := runner.Data[[]scene.Message](t, scene.ListMessages, s.Path(), runner.Query("type", "idle"))
	t.Equal("idle messages after three turns", scene.Kinds(markers), []string{"idle", "idle", "idle"})
}

func get(t *runner.T) {
	s := scene.New(t)
	promptID := s.Turn("hi")
	for _, listed := range s.Messages() {
		t.Equal("the "+listed.Type+" message read alone", runner.Data[scene.Message](t, getMessage, s.Path(listed.ID)), listed)
	}
	scene.Refuses(t, http.StatusNotFound, "MessageNotFoundError", getMessage, scene.New(t).Path(promptID))
}
