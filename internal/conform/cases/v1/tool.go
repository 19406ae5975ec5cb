package v1

import (
	"encoding/json"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var toolCases = append(withPackages([]runner.Case{{
	ID:    "v1/tool/override",
	Claim: "A custom tool whose file is named like a built-in one takes its place in a real turn.",
	Run:   overrideRead,
}, {
	ID:    "v1/tool/discovery",
	Claim: "Each tool that a file in a tool folder exports is loaded, a named one as file_export; other exports are passed over.",
	Run:   toolDiscovery,
}, {
	ID:    "v1/tool/raw-shape",
	Claim: "A tool's arguments are a raw Zod shape, which the model is offered as JSON Schema.",
	Run:   rawShape,
}, {
	ID:    "v1/tool/parsed-arguments",
	Claim: "Arguments are parsed by their shape before execute: defaults are filled in, and invalid ones never reach it.",
	Run:   parsedArguments,
}, {
	ID:    "v1/tool/results",
	Claim: "A tool returns a string, or an object with an output, a title and metadata.",
	Run:   results,
}, {
	ID:    "v1/tool/context",
	Claim: "A tool's context names its session, message, agent, directory and worktree.",
	Run:   toolContext,
}, {
	ID:    "v1/tool/abort-signal",
	Claim: "Aborting the turn fires the abort signal in a running tool's context.",
	Run:   abortSignal,
}}), runner.Case{
	ID:    "v1/tool/global-override",
	Claim: "A custom tool in the global configuration folder overrides a built-in one in every project.",
	Profile: &runner.Profile{
		Name:  "v1-global-tool",
		Files: runner.Files{".config/opencode/tool/read.ts": fixture.ReadTool[".opencode/tool/read.ts"]},
	},
	Run: overrideRead,
})

func overrideRead(t *runner.T) {
	c := open(t)
	c.use(call("read", `{"filePath": "note.txt"}`))
	offered, _ := c.request(1).Tool("read")
	t.Equal("description of read", offered.Description, "custom read")
	t.Equal("what the model was told", c.request(2).Last("tool"), "custom read of note.txt")
}

func toolDiscovery(t *runner.T) {
	ids := toolIDs(t)
	t.True(slices.Contains(ids, "pair"), "a default export is not a tool")
	t.True(slices.Contains(ids, "pair_named"), "a named export is not a tool")
	t.True(!slices.Contains(ids, "helper_shared"), "an export that is no tool definition became a tool")
}

func rawShape(t *runner.T) {
	type property struct {
		Type, Description string
		MinLength         int
	}
	var schema struct {
		Properties map[string]property
		Required   []string
	}
	c := open(t)
	c.send(words("Look at your tools."))
	offered, ok := c.request(1).Tool("evaluate")
	if !ok || json.Unmarshal(offered.Parameters, &schema) != nil {
		t.Fatalf("evaluate is not offered with a schema")
	}
	want := map[string]property{"candidate": {"string", "What to evaluate", 1}, "rounds": {Type: "number"}}
	t.Equal("properties", schema.Properties, want)
	t.Equal("required", schema.Required, []string{"candidate"})
}

// parsedArguments relies on evaluate answering with the arguments that it got.
func parsedArguments(t *runner.T) {
	c := open(t)
	filled := c.use(call("evaluate", `{"candidate": "a"}`)).Output == `{"candidate":"a","rounds":2}`
	t.True(filled, "the default of an argument is not filled in")
	t.True(c.use(call("evaluate", `{"candidate": ""}`)).Status == "error", "execute runs with an argument that its shape forbids")
}

func results(t *runner.T) {
	c := open(t)
	t.Equal("string result", c.use(withText("repeat", "plain")), toolState{Status: "completed", Output: "plain"})

	const arguments = `{"candidate":"a","rounds":1}`
	t.Equal("object result", c.use(call("evaluate", arguments)), toolState{Status: "completed", Title: "Evaluation", Output: arguments})
	t.Equal("what the model was told", c.request(4).Last("tool"), arguments)
	t.Events().Await("message.part.updated", runner.InSession(c.id), runner.Containing(`"score":7`))
}

func toolContext(t *runner.T) {
	type fields struct{ SessionID, MessageID, Agent, Directory, Worktree string }
	c := open(t)
	var got fields
	if json.Unmarshal([]byte(c.use(call("whereabouts", "{}")).Output), &got) != nil {
		t.Fatalf("the tool did not report its context")
	}
	t.Equal("context", got, fields{c.id, c.toolPart().MessageID, "build", t.Dir(), t.Dir()})
}

func abortSignal(t *runner.T) {
	const log = "linger.log"
	logged := func(want string) func() bool {
		return func() bool { return t.Exists(log) && t.ReadFile(log) == want }
	}
	c := open(t)
	c.script(call("linger", "{}"))
	c.start(words("Use the tool."))
	t.Eventually("the tool has started", logged("started\n"))
	c.abort()
	t.Eventually("the tool has seen the signal", logged("started\naborted\n"))
}
