package session

import (
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var inputCases = []runner.Case{
	{ID: "session/synthetic", Claim: "A synthetic message starts a turn and reaches the model.", Run: synthetic},
	{ID: "session/command", Claim: "A command's template, filled with the arguments, is the prompt of a turn.", Location: scene.Workshop, Run: command},
	{ID: "session/skill", Claim: "An activated skill enters the history and reaches the model.", Location: scene.Workshop, Run: skill},
	{ID: "session/shell", Claim: "A shell command runs in the session's directory, and its output and exit code enter the history.", Unix: true, Run: shell},
	{ID: "session/environment", Claim: "A session's environment is that of its shell commands, and is replaced whole.", Unix: true, Run: environment},
	{ID: "session/instructions", Claim: "Instruction entries are listed, and the model is told when one is set, changed or removed.", Run: instructions},
}

func synthetic(t *runner.T) {
	s := scene.New(t)
	item := s.Synthetic(scene.Prompt{Text: "from the host"})
	s.Settle(scene.Succeeded)
	t.Equal("history", scene.Outline(s.Messages()), []string{"synthetic from the host", "assistant ok", "idle"})
	t.Equal("id of the message", s.Last("synthetic").ID, item.ID)
	t.Contains("what the model was asked", s.LastRequest().Last("user"), "from the host")
}

func command(t *runner.T) {
	const run = "POST /api/session/{sessionID}/command"
	type invocation struct {
		Name string `json:"name"`
		Text string `json:"text"`
	}
	scene.Activated(t)
	s := scene.New(t)
	s.Do(run, runner.JSON(invocation{Name: "shout", Text: "hello there"}))
	s.Settle(scene.Succeeded)
	t.Contains("the user message", s.Last("user").Text, "Shout this: hello there")
	t.Contains("what the model was asked", s.LastRequest().Last("user"), "Shout this: hello there")
	scene.Refuses(t, http.StatusNotFound, "CommandNotFoundError", run, s.Path(), runner.JSON(invocation{Name: "whisper"}))
}

func skill(t *runner.T) {
	scene.Activated(t)
	s := scene.New(t)
	s.ActivateSkill("greet")
	s.Await("session.skill.activated")
	message := s.Last("skill")
	t.Equal("skill in the history", message.Skill, "greet")
	t.True(message.Text != "", "the skill message has no text")

	s.Turn("hi")
	t.True(s.LastRequest().Mentions(strings.TrimSpace(message.Text)), "the model was not given the skill's text")
}

func shell(t *runner.T) {
	s := scene.New(t)
	s.RunShell("cat README.md; exit 3")
	s.Sequence("session.shell.started", "session.shell.ended")
	message := s.Last("shell")
	t.Equal("status", message.Status, "exited")
	t.Equal("exit code", message.Exit, 3)
	t.Equal("output", message.Output.Output, t.ReadFile("README.md"))
}

func environment(t *runner.T) {
	s := scene.New(t)
	echoWith := func(name, value string) string {
		s.Do("PUT /api/session/{sessionID}/environment", runner.JSON(struct {
			Variables map[string]string `json:"variables"`
		}{map[string]string{name: value}}))
		s.RunShell(`echo "$FIRST/$SECOND"`)
		return s.Last("shell").Output.Output
	}
	t.Equal("output with one variable", echoWith("FIRST", "1"), "1/\n")
	t.Equal("output once another replaced it", echoWith("SECOND", "2"), "/2\n")
}

func instructions(t *runner.T) {
	type entry struct {
		Key   string `json:"key"`
		Value string `json:"value"`
	}
	s := scene.New(t)
	entries := func() []entry {
		return runner.Data[[]entry](t, "GET /api/experimental/session/{sessionID}/instructions/entries", s.Path())
	}

	s.Instruct("tone", "be laconic")
	t.Equal("entries", entries(), []entry{{"tone", "be laconic"}})
	s.Turn("one")
	t.True(s.LastRequest().Mentions("be laconic"), "the model was not given the entry")

	s.Instruct("tone", "be florid")
	t.Equal("entries after a change", entries(), []entry{{"tone", "be florid"}})
	s.Turn("two")
	t.Contains("the system message", s.Last("system").Text, "be florid")
	t.True(s.LastRequest().Mentions("be florid"), "the model was not given the changed entry")

	t.Call(http.StatusNoContent, "DELETE /api/experimental/session/{sessionID}/instructions/entries/{key}", s.Path("tone"))
	t.Equal("entries after the removal", entries(), []entry{})
	s.Turn("three")
	notices := slices.DeleteFunc(s.Messages(), func(m scene.Message) bool { return m.Type != "system" || !strings.Contains(m.Text, "tone") })
	t.Equal("system messages about the change and the removal", len(notices), 2)
}
