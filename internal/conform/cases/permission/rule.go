package permission

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var ruleCases = []runner.Case{
	{ID: "permission/rules/effects", Claim: "A rule matches an action and a resource to an effect: allow, deny or ask.", Run: effects},
	{ID: "permission/rules/last-match-wins", Claim: "Of the rules that match, the last one wins.", Run: lastMatchWins},
	{ID: "permission/rules/session-after-agent", Claim: "An agent carries its own ruleset, and the session's is evaluated after it.", Location: scene.Workshop, Run: sessionAfterAgent},
	{ID: "permission/rules/replaced", Claim: "A session's ruleset is set at creation and replaced wholesale by an update.", Run: replaced},
}

func effects(t *runner.T) {
	s := ruled(t, rule("probe", "open/*", allow), rule("probe", "shut/*", deny), rule("probe", "ajar/*", ask), rule("other", "*", deny))
	t.Equal("effect on open/x", effect(t, s, "open/x"), allow)
	t.Equal("effect on shut/x", effect(t, s, "shut/x"), deny)
	t.Equal("effect on an allowed and a denied resource together", effect(t, s, "open/x", "shut/x"), deny)
	t.Equal("requests raised by allow and deny", pending(t, s), []request{})
	t.Equal("effect on ajar/x", effect(t, s, "ajar/x"), ask)
	t.Equal("effect of another action on open/x", evaluate(t, s, request{Action: "other", Resources: []string{"open/x"}}).Effect, deny)
}

func lastMatchWins(t *runner.T) {
	t.Equal("effect of deny, then allow", effect(t, ruled(t, rule("probe", "*", deny), rule("probe", "*", allow)), "x"), allow)
	t.Equal("effect of a narrow allow, then a wide deny", effect(t, ruled(t, rule("probe", "x", allow), rule("probe", "*", deny)), "x"), deny)
}

func sessionAfterAgent(t *runner.T) {
	s := ruled(t, rule("probe", "excepted", allow))
	t.Equal("effect under the default agent", effect(t, s, "x"), allow)
	s.SwitchAgent("wary")
	t.Equal("effect under an agent that denies", effect(t, s, "x"), deny)
	t.Equal("effect where the session allows and the agent denies", effect(t, s, "excepted"), allow)
}

func replaced(t *runner.T) {
	first, second := rule("probe", "a", deny), rule("probe", "b", deny)
	s := ruled(t, first)
	t.Equal("ruleset from creation", s.Info().Permissions, []scene.Rule{first})
	t.Equal("effect on a", effect(t, s, "a"), deny)

	s.Update(scene.Update{Permissions: []scene.Rule{second}})
	s.Update(scene.Update{Title: "an update that leaves the ruleset out"})
	t.Equal("ruleset after the updates", s.Info().Permissions, []scene.Rule{second})
	t.Equal("effect on a once its rule is replaced", effect(t, s, "a"), allow)
	t.Equal("effect on b", effect(t, s, "b"), deny)

	two := []scene.Rule{rule("other", "b", ask), second}
	s.Update(scene.Update{Permissions: two})
	t.Equal("ruleset of two", s.Info().Permissions, two)

	s.Update(scene.Update{Permissions: []scene.Rule{}})
	t.Equal("effect on b once the ruleset is empty", effect(t, s, "b"), allow)
	t.Shows(scene.UpdateSession, "permissions")
}
