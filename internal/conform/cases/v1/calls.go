package v1

import (
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// The tool calls that cases have the model make.

func call(tool, arguments string) mockmodel.Reply {
	return mockmodel.Reply{Calls: []mockmodel.ToolCall{{Name: tool, Arguments: arguments}}}
}

var question = call("question",
	`{"questions": [{"question": "Which?", "header": "Drink", "options": [{"label": "Tea", "description": "Hot"}]}]}`)

func bash(command string) mockmodel.Reply {
	return mockmodel.Call("bash", struct {
		Command string `json:"command"`
		// Older releases refuse a call without one.
		Description string `json:"description"`
	}{command, "Runs a command"})
}

func write(t *runner.T, name, content string) mockmodel.Reply {
	return mockmodel.Call("write", struct {
		FilePath string `json:"filePath"`
		Content  string `json:"content"`
	}{filepath.Join(t.Dir(), name), content})
}

func withText(tool, text string) mockmodel.Reply {
	return mockmodel.Call(tool, struct {
		Text string `json:"text"`
	}{text})
}
