package permission

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var grantCases = []runner.Case{
	{ID: "permission/grant/project-scoped", Claim: "An answer of always is kept as a grant for every session of the Project, and for no other Project.", Run: projectScoped},
	{ID: "permission/grant/never-beats-deny", Claim: "A grant answers an ask; it does not override a deny.", Run: neverBeatsDeny},
	{ID: "permission/grant/update", Claim: "A grant can be pointed at another resource, or another action.", Run: updateGrant},
	{ID: "permission/grant/remove", Claim: "Once a grant is removed, the server asks again.", Run: removeGrant},
}

type grant struct {
	ID        string `json:"id"`
	ProjectID string `json:"projectID"`
	Action    string `json:"action"`
	Resource  string `json:"resource"`
}

// granted answers a request with always and returns the grant, for "docs/*".
// Cases share the Project, so each grant has an action of its own.
func granted(t *runner.T) grant {
	s := ruled(t, rule("*", "*", ask))
	action := "probe-" + s.ID
	asked := evaluate(t, s, request{Action: action, Resources: []string{"docs/a"}, Save: []string{"docs/*"}})
	reply(t, s, asked.ID, answer{Decision: "always"})

	saved := grants(t, s.Info().ProjectID, action)
	if len(saved) != 1 {
		t.Fatalf("an answer of always left %d grants, want 1", len(saved))
	}
	t.Equal("resource of the grant", saved[0].Resource, "docs/*")
	return saved[0]
}

func grants(t *runner.T, projectID, action string) []grant {
	all := runner.Data[[]grant](t, "GET /api/permission/saved", runner.Query("projectID", projectID))
	return slices.DeleteFunc(all, func(g grant) bool { return g.Action != action })
}

func (g grant) effect(t *runner.T, s *scene.Session, resource string) string {
	return evaluate(t, s, request{Action: g.Action, Resources: []string{resource}}).Effect
}

func projectScoped(t *runner.T) {
	g := granted(t)
	sibling := ruled(t, rule("*", "*", ask))
	t.Equal("effect in another session of the Project", g.effect(t, sibling, "docs/b"), allow)
	t.Equal("effect on a resource outside the grant", g.effect(t, sibling, "src/b"), ask)

	elsewhere := t.NewDir(*scene.Workshop)
	scene.Activated(t, runner.In(elsewhere))
	stranger := scene.Create(t, scene.Options{Location: &scene.Place{Directory: elsewhere}, Permissions: []scene.Rule{rule("*", "*", ask)}})
	t.Equal("effect in another Project", g.effect(t, stranger, "docs/b"), ask)
	t.Equal("grants of another Project", grants(t, stranger.Info().ProjectID, g.Action), []grant{})
	t.Shows("GET /api/permission/saved", "projectID")
}

func neverBeatsDeny(t *runner.T) {
	t.Equal("effect", granted(t).effect(t, ruled(t, rule("*", "*", deny)), "docs/b"), deny)
}

func updateGrant(t *runner.T) {
	const op = "PATCH /api/permission/saved/{id}"
	g := granted(t)
	g.Resource = "src/*"
	change := runner.JSON(struct {
		Resource string `json:"resource"`
	}{g.Resource})
	t.Equal("the updated grant", runner.Data[grant](t, op, runner.Path(g.ID), change), g)

	s := ruled(t, rule("*", "*", ask))
	t.Equal("effect on the new resource", g.effect(t, s, "src/b"), allow)
	t.Equal("effect on the old resource", g.effect(t, s, "docs/b"), ask)
	former := g
	g.Action += "-other"
	change = runner.JSON(struct {
		Action string `json:"action"`
	}{g.Action})
	t.Equal("the grant with another action", runner.Data[grant](t, op, runner.Path(g.ID), change), g)
	t.Equal("effect of the new action", g.effect(t, s, "src/b"), allow)
	t.Equal("effect of the old action", former.effect(t, s, "src/b"), ask)
	t.Shows(op, "action", "resource")
}

func removeGrant(t *runner.T) {
	g := granted(t)
	const op = "DELETE /api/permission/saved/{id}"
	t.Try(op, runner.Path(g.ID+"0"))
	t.Equal("grants after the removal of another id", grants(t, g.ProjectID, g.Action), []grant{g})
	t.Call(http.StatusNoContent, op, runner.Path(g.ID))
	t.Equal("grants", grants(t, g.ProjectID, g.Action), []grant{})
	t.Equal("effect", g.effect(t, ruled(t, rule("*", "*", ask)), "docs/b"), ask)
	t.Shows(op, "id")
}
