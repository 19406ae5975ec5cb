package event

import (
	"encoding/json"
	"maps"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// No read gives this data back, so no invariant can hold it against one.
var contentCases = []runner.Case{{
	ID:    "event/content",
	Claim: "Events say which instructions a session has, that a fork has the same, and where the provider put its reasoning.",
	Run:   content,
}}

func content(t *runner.T) {
	type entry struct{ Key, Value string }
	s := scene.New(t)
	s.Instruct("tone", "be brief")
	s.Turn("go", mockmodel.Reply{Reasoning: "hm", Text: "done"})
	native := scene.Await[struct{ Native json.RawMessage }](s, "session.reasoning.started").Native
	scene.SameJSON(t, "native in session.reasoning.started", native, `{"reasoningField":"reasoning_content"}`)
	given := scene.Await[struct{ Delta map[string]string }](s, "session.instructions.updated").Delta
	t.True(given["api/tone"] != "", "session.instructions.updated does not name the entry")

	forked := scene.Await[struct {
		Instructions       map[string]string
		InstructionEntries []entry
	}](s.Fork(""), "session.forked")
	t.Equal("entries in session.forked", forked.InstructionEntries, []entry{{"tone", "be brief"}})
	t.True(maps.Equal(forked.Instructions, given), "session.forked does not have the instructions of its origin")
}
