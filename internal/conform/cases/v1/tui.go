package v1

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// remote is apart from the other Locations, so that every tui.* event in it comes from these cases.
var remote = &runner.Location{Name: "v1-remote"}

var tuiCases = []runner.Case{{
	ID:       "v1/tui/commands",
	Claim:    "Each command route raises tui.command.execute with its own command.",
	Location: remote,
	Run:      tuiCommands,
}, {
	ID:       "v1/tui/messages",
	Claim:    "Text for the prompt, a toast, a session to show or a whole event reaches the terminal interface as an event.",
	Location: remote,
	Run:      tuiMessages,
}}

type toast struct {
	Message string `json:"message"`
	Variant string `json:"variant"`
}

func tuiCommands(t *runner.T) {
	type command struct {
		Command string `json:"command"`
	}
	next := func() string {
		return runner.EventData[command](t, t.Events().Await("tui.command.execute", runner.InDir(t.Dir()))).Command
	}
	for _, want := range []struct{ route, command string }{
		{"open-help", "help.show"},
		{"open-sessions", "session.list"},
		{"open-themes", "theme.switch"},
		{"open-models", "model.list"},
		{"submit-prompt", "prompt.submit"},
		{"clear-prompt", "prompt.clear"},
	} {
		confirm(t, "POST /tui/"+want.route)
		t.About("POST /tui/"+want.route).Equal("command of "+want.route, next(), want.command)
	}
	confirm(t, "POST /tui/execute-command", runner.JSON(command{"session_new"}))
	t.Equal("command of execute-command", next(), "session.new")
}

func tuiMessages(t *runner.T) {
	type (
		text struct {
			Text string `json:"text"`
		}
		selection struct {
			SessionID string `json:"sessionID"`
		}
		event struct {
			Type       string `json:"type"`
			Properties text   `json:"properties"`
		}
	)
	arrives := func(eventType, content string) {
		t.Events().Await(eventType, runner.InDir(t.Dir()), runner.Containing(content))
	}
	confirm(t, "POST /tui/append-prompt", runner.JSON(text{"appended"}))
	arrives("tui.prompt.append", "appended")
	confirm(t, "POST /tui/publish", runner.JSON(event{"tui.prompt.append", text{"published"}}))
	arrives("tui.prompt.append", "published")
	confirm(t, "POST /tui/show-toast", runner.JSON(toast{"toasted", "info"}))
	arrives("tui.toast.show", "toasted")
	id := open(t).id
	confirm(t, "POST /tui/select-session", runner.JSON(selection{id}))
	arrives("tui.session.select", id)
}
