package session

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var modelCases = []runner.Case{
	{ID: "session/model/two-ids", Claim: "Sessions and messages reference a model by its catalog id; only the provider sees the provider model id.", Run: twoIDs},
	{ID: "session/model/variant", Claim: "A reference may name a variant, whose settings reach the provider.", Location: scene.Workshop, Run: variant},
}

func twoIDs(t *runner.T) {
	alias := scene.Mock(mockmodel.AliasID)
	s := scene.New(t)
	s.SwitchModel(alias)
	t.Equal("model in the event", scene.Await[scene.Info](s, "session.model.selected").Model, alias)
	t.Equal("model in the history", s.Last("model-switched").Model, alias)

	s.Turn("hi")
	t.Equal("model that the provider was asked for", s.LastRequest().Model, mockmodel.AliasWireID)
	alias.Variant = "default" // how a session spells a reference that names none
	t.Equal("model of the session", s.Info().Model, alias)
	t.Equal("model of the answer", s.Last("assistant").Model, alias)
	t.Equal("model of the step", scene.Await[scene.Info](s, "session.step.started").Model, alias)
}

func variant(t *runner.T) {
	hot := scene.Mock(mockmodel.ModelID)
	hot.Variant = "hot"
	s := scene.Create(t, scene.Options{Model: &hot})
	s.Turn("hi")
	t.Equal("model of the session", s.Info().Model, hot)
	t.Equal("model of the answer", s.Last("assistant").Model, hot)
	t.Contains("the request to the provider", string(s.LastRequest().Body), `"temperature":0.9`)
}
