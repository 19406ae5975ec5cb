package refusal

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var conflictCases = []runner.Case{
	{ID: "refusal/conflict/item-id", Claim: "A synthetic message or a compaction cannot take the id of another session's inbox item.", Run: takenID},
	{ID: "refusal/conflict/busy", Claim: "A revert can be neither cleared nor committed while the session runs a turn.", Run: busy},
	{ID: "refusal/conflict/grant", Claim: "A grant cannot be made the same as another.", Run: sameGrant},
}

func takenID(t *runner.T) {
	type item struct {
		ID string `json:"id"`
	}
	owner, other := scene.New(t), scene.New(t)
	taken := scene.Prompt{Text: "parked", Resume: new(false)}
	taken.ID = owner.Send(taken).ID
	scene.Refuses(t, http.StatusConflict, "ConflictError", "POST /api/session/{sessionID}/synthetic", other.Path(), runner.JSON(taken))
	scene.Refuses(t, http.StatusConflict, "ConflictError", "POST /api/session/{sessionID}/compact", other.Path(), runner.JSON(item{taken.ID}))
	t.Equal("items of the owner and of the other session", []int{len(owner.Inbox()), len(other.Inbox())}, []int{1, 0})
}

func busy(t *runner.T) {
	s := scene.New(t)
	hold := s.Busy("work")
	scene.Refuses(t, http.StatusConflict, "SessionBusyError", "DELETE /api/session/{sessionID}/revert", s.Path())
	scene.Refuses(t, http.StatusConflict, "SessionBusyError", "POST /api/session/{sessionID}/revert/commit", s.Path())
	hold.Release()
	s.Settle(scene.Succeeded)
}

func sameGrant(t *runner.T) {
	type grant struct{ ID, Action, Resource string }
	scene.Activated(t)
	s := scene.Create(t, scene.Options{Permissions: []scene.Rule{{Action: "twin", Resource: "*", Effect: "ask"}}})
	asked := runner.Data[struct{ ID string }](t, "POST /api/session/{sessionID}/permission", s.Path(), body(`{"action": "twin", "resources": ["a"], "save": ["a", "b"]}`))
	t.Call(http.StatusNoContent, "POST /api/session/{sessionID}/permission/{requestID}/reply", s.Path(asked.ID), body(`{"decision": "always"}`))
	ofB := func() string {
		all := runner.Data[[]grant](t, "GET /api/permission/saved", scene.ByHeader(t.Dir()))
		return fixture.Find(t, "the grant of b", all, func(g grant) bool { return g.Action == "twin" && g.Resource == "b" }).ID
	}
	id := ofB()
	scene.Refuses(t, http.StatusConflict, "ConflictError", "PATCH /api/permission/saved/{id}", runner.Path(id), scene.ByHeader(t.Dir()), body(`{"resource": "a"}`))
	t.Equal("the grant of b after the refusal", ofB(), id)
}
