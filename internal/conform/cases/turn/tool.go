package turn

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var toolCases = []runner.Case{
	{ID: "turn/tool/round-trip", Claim: "The server runs the tool that the model calls, gives it the result, and records both steps.", Run: roundTrip},
	{ID: "turn/tool/several", Claim: "Several calls in one step all run, and each result goes back under its own call id.", Run: several},
	{ID: "turn/tool/bad-calls", Claim: "An unknown tool or bad arguments fail the call and not the turn, and the model is told.", Run: badCalls},
	{ID: "turn/tool/shell", Claim: "The shell tool runs a command, reports progress, and gives the model its output.", Unix: true, Run: shell},
	{ID: "turn/tool/background", Claim: "A running command can be sent to the background: the turn goes on, and its output arrives later.", Unix: true, Run: background},
}

func roundTrip(t *runner.T) {
	firstLine, _, _ := strings.Cut(t.ReadFile("README.md"), "\n")
	s := scene.New(t)
	s.Turn("read it", scene.Read("README.md"), mockmodel.Say("done"))

	t.Equal("history", scene.Outline(s.Messages()), []string{"user read it", "assistant", "assistant done", "idle"})
	call := s.LastTool()
	t.Equal("tool", call.Name, "read")
	t.Equal("status of the call", call.State.Status, "completed")
	scene.SameJSON(t, "input of the call", call.State.Input, `{"path":"README.md"}`)
	t.Contains("result of the call", call.Result(), firstLine)

	request := s.LastRequest()
	_, offered := request.Tool("read")
	t.True(offered, "the model was not offered the read tool")
	t.Contains("result given to the model", results(request)[call.ID], firstLine)
	s.Sequence("session.step.started", "session.tool.input.started", "session.tool.input.ended", "session.tool.called",
		"session.tool.success", "session.step.ended", "session.step.started", "session.text.ended", "session.step.ended",
		scene.Succeeded)
}

// results maps call ids to what the model was told about them.
func results(request mockmodel.Request) map[string]string {
	byCall := map[string]string{}
	for _, m := range request.Messages {
		if m.Role == "tool" {
			byCall[m.ToolCallID] = m.Text
		}
	}
	return byCall
}

func several(t *runner.T) {
	dir := t.NewDir(runner.Location{Files: runner.Files{"a": "apple", "b": "banana"}})
	var reply mockmodel.Reply
	for _, name := range []string{"a", "b"} {
		call := scene.Read(filepath.Join(dir, name)).Calls[0]
		call.ID = name
		reply.Calls = append(reply.Calls, call)
	}
	s := scene.Create(t, scene.Options{Permissions: []scene.Rule{{Action: "*", Resource: "*", Effect: "allow"}}})
	s.Turn("read both", reply)

	t.Equal("steps", len(s.Requests()), 2)
	told := results(s.LastRequest())
	t.Contains("result of the first call", told["a"], "apple")
	t.Contains("result of the second call", told["b"], "banana")
}

func badCalls(t *runner.T) {
	calls := []mockmodel.ToolCall{
		{ID: "unknown-tool", Name: "levitate", Arguments: `{}`},
		{ID: "wrong-arguments", Name: "read", Arguments: `{"nothing":1}`},
		{ID: "missing-file", Name: "read", Arguments: `{"path":"no-such-file"}`},
		{ID: "broken-json", Name: "read", Arguments: `}{`},
	}
	s := scene.New(t)
	s.Turn("try", mockmodel.Reply{Calls: calls})

	status := map[string]string{}
	for _, m := range s.Messages() {
		for _, c := range m.Content {
			status[c.ID] = c.State.Status
		}
	}
	told := results(s.LastRequest())
	for _, call := range calls {
		s.Await("session.tool.failed")
		t.Equal("status of "+call.ID, status[call.ID], "error")
		t.True(told[call.ID] != "", "the model was not told about %s", call.ID)
	}
	t.Equal("outcome", s.Last("idle").Outcome, "succeeded")
}

func shell(t *runner.T) {
	s := scene.New(t)
	s.Turn("run it", scene.Shell("echo $((6 * 7))"))
	id := scene.Await[struct{ Metadata struct{ ShellID string } }](s, "session.tool.progress").Metadata.ShellID
	type command struct {
		Command  string
		Metadata struct{ SessionID string }
	}
	ran := runner.EventData[struct{ Info command }](t, t.Events().Await("shell.created", runner.Containing(id))).Info
	t.Equal("command that the progress names", ran.Command, "echo $((6 * 7))")
	t.Equal("its session", ran.Metadata.SessionID, s.ID)
	t.Equal("status of the call", s.LastTool().State.Status, "completed")
	t.Contains("result given to the model", s.LastRequest().Last("tool"), "42")
}

func background(t *runner.T) {
	// The command waits for a file, so the case decides when it ends.
	signal := filepath.Join(t.NewDir(runner.Location{}), "go")
	s := scene.Create(t, scene.Options{Permissions: []scene.Rule{{Action: "*", Resource: "*", Effect: "allow"}}})
	s.Script(scene.Shell(fmt.Sprintf(`while [ ! -e %q ]; do sleep 0.1; done; echo $((6 * 7))-late`, signal)))
	s.Send(scene.Prompt{Text: "run it"})
	s.Await("session.tool.progress")

	// Progress is reported a moment before the command can be sent away, and
	// until then the request does nothing.
	t.Eventually("the command to leave the foreground", func() bool {
		s.Do("POST /api/session/{sessionID}/background")
		return s.LastTool().State.Status == "completed"
	})
	s.Settle(scene.Succeeded)
	t.True(!s.LastRequest().Mentions("42-late"), "the model had the output before the command ended")

	t.WriteFile(signal, "")
	t.Events().Await("session.inbox.enqueued", runner.InSession(s.ID), runner.Containing("42-late"))
	t.Eventually("the model to be given the output", func() bool { return s.LastRequest().Mentions("42-late") })
	s.Settle(scene.Succeeded)
}
