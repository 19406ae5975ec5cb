package permission

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var requestCases = []runner.Case{
	{ID: "permission/request/answered", Claim: "An ask raises a request, which is listed until it is answered, once, through the API.", Run: answered},
	{ID: "permission/request/reject-clears-others", Claim: "Rejecting one request rejects the session's other pending ones.", Run: rejectClearsOthers},
}

type replied struct {
	RequestID string `json:"requestID"`
	Reply     string `json:"reply"`
}

func answered(t *runner.T) {
	s := ruled(t, rule("probe", "*", ask))
	want := request{Action: "probe", Resources: []string{"x"}, Save: []string{"*"}}
	want.ID = evaluate(t, s, want).ID
	inLocation := func() bool {
		all := runner.Data[[]request](t, "GET /api/permission/request")
		return slices.ContainsFunc(all, func(r request) bool { return r.ID == want.ID })
	}
	t.Equal("request in the event", scene.Await[request](s, "permission.asked"), want)
	t.Equal("request read alone", runner.Data[request](t, getRequest, s.Path(want.ID)), want)
	t.Equal("requests of the session", pending(t, s), []request{want})
	t.True(inLocation(), "the request is not among its Location's")
	t.Call(http.StatusNotFound, getRequest, scene.New(t).Path(want.ID))

	reply(t, s, want.ID, answer{Decision: "once"})
	t.Equal("the reply's event", scene.Await[replied](s, "permission.replied"), replied{RequestID: want.ID, Reply: "once"})
	t.Equal("requests of the session after the reply", pending(t, s), []request{})
	t.True(!inLocation(), "the answered request is still among its Location's")
	scene.Refuses(t, http.StatusNotFound, "PermissionNotFoundError", replyRequest, s.Path(want.ID), runner.JSON(answer{Decision: "once"}))
	t.Equal("effect after an answer of once", effect(t, s, "x"), ask)
}

func rejectClearsOthers(t *runner.T) {
	s, bystander := ruled(t, rule("probe", "*", ask)), ruled(t, rule("probe", "*", ask))
	first := evaluate(t, s, request{Action: "probe", Resources: []string{"a"}})
	effect(t, s, "b")
	effect(t, bystander, "c")
	t.Equal("pending requests", len(pending(t, s)), 2)

	reply(t, s, first.ID, answer{Decision: "reject"})
	t.Equal("requests of the session after the rejection", pending(t, s), []request{})
	t.Equal("pending requests of another session", len(pending(t, bystander)), 1)
}
