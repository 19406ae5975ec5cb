package session

import (
	"encoding/json"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var metadataCases = []runner.Case{
	{ID: "session/metadata/opaque", Claim: "Metadata has arbitrary keys and JSON values, and is durable from creation.", Run: metadataOpaque},
	{ID: "session/metadata/replaced", Claim: "An update replaces the metadata whole, and leaves existing children alone.", Run: metadataReplaced},
	{ID: "session/metadata/child-inherits", Claim: "A child inherits its parent's metadata.", Run: childInherits},
	{ID: "session/metadata/child-supplies-own", Claim: "A child that is given metadata has that alone.", Run: childSuppliesOwn},
	{ID: "session/metadata/subagent-inherits", Claim: "The child that a subagent runs in inherits its parent's metadata.", Run: subagentInherits},
	{ID: "session/metadata/fork-inherits", Claim: "A fork inherits the metadata of the session it was taken from.", Run: forkInherits},
	{ID: "session/metadata/fork-supplies-own", Claim: "A fork gets metadata of its own by an update, which leaves the original alone.", Run: forkSuppliesOwn},
}

const (
	parentMetadata = `{"owner":"parent"}`
	ownMetadata    = `{"own":true}`
)

func annotated(t *runner.T) *scene.Session {
	return scene.Create(t, scene.Options{Metadata: json.RawMessage(parentMetadata)})
}

func metadataOpaque(t *runner.T) {
	const odd = `{"":0,"a.b/c":[1,2.5,"x",false],"nested":{"null":null,"empty":{}},"ключ":"é€😀"}`
	s := scene.Create(t, scene.Options{Metadata: json.RawMessage(odd)})
	scene.SameJSON(t, "metadata", s.Info().Metadata, odd)

	created := s.Await("session.created")
	t.True(created.Durable != nil, "session.created is not durable")
	scene.SameJSON(t, "metadata in the event", runner.EventData[scene.Info](t, created).Metadata, odd)

	notObject := scene.Options{Metadata: json.RawMessage(`[1]`)}
	scene.Refuses(t, http.StatusBadRequest, "InvalidRequestError", scene.CreateSession, runner.JSON(notObject), runner.Invalid())
}

func metadataReplaced(t *runner.T) {
	s := annotated(t)
	child := scene.Create(t, scene.Options{ParentID: s.ID})
	s.Update(scene.Update{Metadata: json.RawMessage(ownMetadata)})
	scene.SameJSON(t, "metadata", s.Info().Metadata, ownMetadata)
	scene.SameJSON(t, "metadata in the event", scene.Await[scene.Info](s, "session.metadata.updated").Metadata, ownMetadata)
	scene.SameJSON(t, "metadata of an earlier child", child.Info().Metadata, parentMetadata)
	s.Update(scene.Update{Title: "an update that leaves the metadata out"})
	scene.SameJSON(t, "metadata after another update", s.Info().Metadata, ownMetadata)
	t.Shows(scene.UpdateSession, "metadata")
}

func childInherits(t *runner.T) {
	parent := annotated(t)
	child := scene.Create(t, scene.Options{ParentID: parent.ID}).Info()
	t.Equal("parent", child.ParentID, parent.ID)
	t.Equal("directory", child.Location.Directory, t.Dir())
	scene.SameJSON(t, "metadata of the child", child.Metadata, parentMetadata)
}

func childSuppliesOwn(t *runner.T) {
	parent := annotated(t)
	for _, own := range []string{ownMetadata, `{}`} {
		child := scene.Create(t, scene.Options{ParentID: parent.ID, Metadata: json.RawMessage(own)})
		scene.SameJSON(t, "metadata of the child", child.Info().Metadata, own)
	}
}

func subagentInherits(t *runner.T) {
	type task struct {
		Agent       string `json:"agent"`
		Description string `json:"description"`
		Prompt      string `json:"prompt"`
	}
	parent := annotated(t)
	errand := "errand for " + parent.ID
	t.Model().Queue(mockmodel.Match{Prompt: errand}, mockmodel.Say("errand done"))
	parent.Turn("delegate", mockmodel.Call("subagent", task{Agent: "general", Description: "errand", Prompt: errand}))
	t.Contains("result of the subagent tool", parent.LastTool().Result(), "errand done")

	children := parent.Children()
	if len(children) != 1 {
		t.Fatalf("the parent has %d children, want the subagent's alone", len(children))
	}
	t.Equal("agent of the child", children[0].Agent, "general")
	progress := scene.Await[struct{ Metadata struct{ SessionID string } }](parent, "session.tool.progress")
	t.Equal("session that the tool's progress names", progress.Metadata.SessionID, children[0].ID)
	scene.SameJSON(t, "metadata of the child", children[0].Metadata, parentMetadata)
}

func forkInherits(t *runner.T) {
	s := annotated(t)
	s.SwitchAgent("plan") // a fork needs some history, and this is the cheapest
	scene.SameJSON(t, "metadata of the fork", s.Fork("").Info().Metadata, parentMetadata)
}

func forkSuppliesOwn(t *runner.T) {
	s := annotated(t)
	s.SwitchAgent("plan")
	fork := s.Fork("")
	fork.Update(scene.Update{Metadata: json.RawMessage(ownMetadata)})
	scene.SameJSON(t, "metadata of the updated fork", fork.Info().Metadata, ownMetadata)
	scene.SameJSON(t, "metadata of the original", s.Info().Metadata, parentMetadata)
}
