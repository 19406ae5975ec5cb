package session

import (
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	runCommand = "POST /api/session/{sessionID}/command"
	awaitIdle  = "POST /api/experimental/session/{sessionID}/wait"
)

var inputCases = []runner.Case{
	{ID: "session/synthetic", Claim: "A synthetic message keeps its fields, starts a turn unless it is not to resume, and reaches the model.", Run: synthetic},
	{ID: "session/command", Claim: "A command's template, filled with the arguments, is the prompt of a turn.", Location: scene.Workshop, Run: command},
	{ID: "session/skill", Claim: "An activated skill enters the history, and reaches the model in a turn that it starts unless it is not to resume.", Location: scene.Workshop, Run: skill},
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
	const op = "POST /api/session/{sessionID}/synthetic"
	type payload struct {
		Text        string            `json:"text"`
		Description string            `json:"description"`
		Metadata    map[string]string `json:"metadata"`
	}
	type pending struct {
		ID, Delivery string
		Payload      payload
	}
	want := pending{s.OwnMessageID(), scene.Queue, payload{"for later", "A reminder", map[string]string{"from": "host"}}}
	t.Equal("default delivery", item.Delivery, scene.Steer)
	t.Equal("the parked item", runner.Data[pending](t, op, s.Path(), runner.JSON(struct {
		payload
		ID       string `json:"id"`
		Delivery string `json:"delivery"`
		Resume   bool   `json:"resume"`
	}{want.Payload, want.ID, want.Delivery, false})), want)
	s.Do(awaitIdle)
	t.Equal("inbox", runner.Data[[]pending](t, "GET /api/session/{sessionID}/inbox", s.Path()), []pending{want})
	t.Shows(op, "id", "text", "description", "metadata", "delivery", "resume")
}

func command(t *runner.T) {
	type invocation struct {
		Name string `json:"name"`
		Text string `json:"text"`
	}
	scene.Activated(t)
	s := scene.New(t)
	s.Do(runCommand, runner.JSON(invocation{Name: "shout", Text: "hello there"}))
	s.Settle(scene.Succeeded)
	t.Contains("the user message", s.Last("user").Text, "Shout this: hello there")
	t.Contains("what the model was asked", s.LastRequest().Last("user"), "Shout this: hello there")
	scene.Refuses(t, http.StatusNotFound, "CommandNotFoundError", runCommand, s.Path(), runner.JSON(invocation{Name: "whisper"}))
	t.Shows(runCommand, "name")
}

func skill(t *runner.T) {
	scene.Activated(t)
	s := scene.New(t)
	s.ActivateSkill("greet")
	s.Await("session.skill.activated")
	message := s.Last("skill")
	t.Equal("skill in the history", message.Skill, "greet")
	t.True(message.Text != "", "the skill message has no text")

	s.Do(awaitIdle)
	t.Equal("requests to the model after an activation that does not resume", len(s.Requests()), 0)

	const op = "POST /api/experimental/session/{sessionID}/skill"
	type activation struct {
		ID string `json:"id"`
	}
	scene.Refuses(t, http.StatusNotFound, "SkillNotFoundError", op, s.Path(), runner.JSON(activation{"absent"}))
	s.Do(op, runner.JSON(activation{"greet"}))
	s.Settle(scene.Succeeded)
	t.True(s.LastRequest().Mentions(strings.TrimSpace(message.Text)), "the model was not given the skill's text")
	t.Shows(op, "id", "resume")
}

func shell(t *runner.T) {
	s := scene.New(t)
	s.RunShell("cat README.md; exit 3")
	s.Sequence("session.shell.started", "session.shell.ended")
	message := s.Last("shell")
	t.Equal("status", message.Status, "exited")
	t.Equal("exit code", message.Exit, 3)
	t.Equal("output", message.Output.Output, t.ReadFile("README.md"))
	const op = "POST /api/session/{sessionID}/shell"
	id := s.OwnMessageID()
	s.Do(op, runner.JSON(struct {
		ID      string `json:"id"`
		Command string `json:"command"`
	}{id, "echo second"}))
	s.Await("session.shell.ended")
	message = s.Last("shell")
	t.Equal("id of the message", message.ID, id)
	t.Equal("output of the second command", message.Output.Output, "second\n")
	t.Shows(op, "id", "command")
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
	t.Shows("PUT /api/session/{sessionID}/environment", "variables")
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

	const remove = "DELETE /api/experimental/session/{sessionID}/instructions/entries/{key}"
	t.Call(http.StatusNoContent, remove, s.Path("length"))
	t.Equal("entries after the removal of another key", entries(), []entry{{"tone", "be florid"}})
	t.Call(http.StatusNoContent, remove, s.Path("tone"))
	t.Equal("entries after the removal", entries(), []entry{})
	s.Turn("three")
	notices := slices.DeleteFunc(s.Messages(), func(m scene.Message) bool { return m.Type != "system" || !strings.Contains(m.Text, "tone") })
	t.Equal("system messages about the change and the removal", len(notices), 2)
	s.Instruct("length", "be brief")
	t.Equal("entries with another key", entries(), []entry{{"length", "be brief"}})
	t.Shows("PUT /api/experimental/session/{sessionID}/instructions/entries/{key}", "key", "value")
	t.Shows(remove, "key")
}
