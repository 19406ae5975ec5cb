package session

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var agentCases = []runner.Case{
	{ID: "session/agent/selected", Claim: "The agent is build by default, and another from the configuration can be selected per session.", Location: scene.Workshop, Run: agentSelected},
	{ID: "session/agent/from-plugin", Claim: "A plugin can supply an agent.", Location: scene.Workshop, Run: agentFromPlugin},
	{ID: "session/agent/attached-to-prompt", Claim: "An agent attached to a prompt is a mention: it is stored on the user message, and the session's own agent answers.", Location: scene.Workshop, Run: agentAttached},
	{ID: "session/agent/own-model", Claim: "The session's model outranks its agent's, which from 2.2.5 on serves a session that has none.", Location: scene.Workshop, Run: agentModel},
	{ID: "session/agent/step-budget", Claim: "On the last step of its budget an agent may call no tool.", Location: scene.Workshop, Run: agentBudget},
	{ID: "session/agent/unknown", Claim: "A session may name an unknown agent; its turn then fails without asking the model.", Run: agentUnknown},
}

const briefPrompt = "You are the brief agent."

func agentSelected(t *runner.T) {
	s := scene.New(t)
	s.Turn("one")
	t.Equal("default agent", s.Last("assistant").Agent, "build")

	s.SwitchAgent("brief")
	t.Equal("agent in the event", scene.Await[scene.Info](s, "session.agent.selected").Agent, "brief")
	t.Equal("agent of the session", s.Info().Agent, "brief")
	t.Equal("agent in the history", s.Last("agent-switched").Agent, "brief")
	s.Turn("two")
	t.Equal("agent that answered", s.Last("assistant").Agent, "brief")
	t.True(s.LastRequest().Mentions(briefPrompt), "the model was not given the selected agent's system prompt")
}

func agentFromPlugin(t *runner.T) {
	s := scene.Create(t, scene.Options{Agent: "plugged"})
	s.Turn("hi")
	t.Equal("agent that answered", s.Last("assistant").Agent, "plugged")
	t.True(s.LastRequest().Mentions("You are the plugged agent."), "the model was not given the plugin's system prompt")
}

func agentAttached(t *runner.T) {
	s := scene.New(t)
	attached := []scene.AgentAttachment{{Name: "brief"}}
	s.Send(scene.Prompt{Text: "hi", Agents: attached})
	s.Settle(scene.Succeeded)
	t.Equal("agents on the user message", s.Last("user").Agents, attached)
	t.Equal("agent of the session", s.Info().Agent, "")
	t.Equal("agent that answered", s.Last("assistant").Agent, "build")
}

func agentModel(t *runner.T) {
	answeredOn := func(selected *scene.ModelRef) string {
		s := scene.Create(t, scene.Options{Agent: "aliased", Model: selected})
		s.Turn("hi")
		answer := s.Last("assistant")
		t.Equal("agent that answered", answer.Agent, "aliased")
		return answer.Model.ID
	}
	t.Equal("model of a session that selects one", answeredOn(&scene.ModelRef{ID: mockmodel.ModelID, ProviderID: mockmodel.ProviderID}), mockmodel.ModelID)
	if t.AtLeast("2.2.5") {
		t.Equal("model of a session that selects none", answeredOn(nil), mockmodel.AliasID)
	}
}

func agentBudget(t *runner.T) {
	s := scene.Create(t, scene.Options{Agent: "brief"})
	s.Turn("one")
	t.Equal("tool choice on the only step", s.LastRequest().ToolChoice, "none")

	s.SwitchAgent("build")
	s.Turn("two")
	t.True(s.LastRequest().ToolChoice != "none", "an agent with no budget was denied its tools too")
}

func agentUnknown(t *runner.T) {
	s := scene.Create(t, scene.Options{Agent: "nobody"})
	s.Send(scene.Prompt{Text: "hi"})
	s.Settle(scene.Failed)
	t.Equal("outcome", s.Info().Outcome, "failed")
	t.Equal("requests to the model", len(s.Requests()), 0)
}
