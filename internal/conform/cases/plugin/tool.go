package plugin

import (
	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var overridden = &runner.Location{Name: "overridden", Files: fixture.ReadPlugin}

var toolCases = []runner.Case{{
	ID:       "plugin/tool/custom-file",
	Claim:    "A custom tool file of 1.x is not loaded: the built-in tool of its name runs.",
	Location: fixture.Stocked,
	Run:      customFile,
}, {
	ID:       "plugin/tool/override",
	Claim:    "A plugin's tool named like a built-in one takes its place in a real turn.",
	Location: overridden,
	Run:      override,
}, {
	ID:       "plugin/tool/deny-rule",
	Claim:    "A deny rule withholds a plugin's override from the model, and stops a call to it.",
	Location: overridden,
	Run:      denyRule,
}, {
	ID:       "plugin/tool/ask-rule",
	Claim:    "An ask rule holds a plugin's override until the user has answered.",
	Location: overridden,
	Run:      askRule,
}}

const pluginOutput = "plugin read of note.txt"

func withRule(t *runner.T, effect string) *scene.Session {
	return scene.Create(t, scene.Options{Permissions: []scene.Rule{{Action: "read", Resource: "*", Effect: effect}}})
}

func customFile(t *runner.T) {
	settled(t)
	s := scene.New(t)
	s.Turn("Read the guide.", scene.Read("docs/guide.md"))
	t.Contains("output of the built-in read", s.LastRequest().Last("tool"), "A guide.")
}

func override(t *runner.T) {
	s := scene.New(t)
	s.Turn("Read the note.", scene.Read("note.txt"))
	var descriptions []string
	for _, tool := range s.LastRequest().Tools {
		if tool.Name == "read" {
			descriptions = append(descriptions, tool.Description)
		}
	}
	t.Equal("tools named read", descriptions, []string{"plugin read"})
	t.Equal("what the model was told", s.LastRequest().Last("tool"), pluginOutput)
}

func denyRule(t *runner.T) {
	s := withRule(t, "deny")
	s.Turn("Read the note.", scene.Read("note.txt"))
	_, offered := s.LastRequest().Tool("read")
	t.True(!offered, "the denied tool is offered to the model")
	t.True(!s.LastRequest().Mentions(pluginOutput), "the denied tool ran")
}

func askRule(t *runner.T) {
	s := withRule(t, "ask")
	s.Script(scene.Read("note.txt"))
	s.Send(scene.Prompt{Text: "Read the note."})
	event := t.Events().Await("", runner.InSession(s.ID), runner.OfType("permission.asked", "session.tool.success"))
	t.About(scene.CreateSession).True(event.Type == "permission.asked", "the override runs without asking")
	s.Interrupt()
}
