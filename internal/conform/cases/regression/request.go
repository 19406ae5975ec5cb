package regression

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var requestCases = []runner.Case{{
	// https://github.com/pingdotgg/t3code/pull/8207
	ID:     "regression/cursor-with-order",
	Claim:  CursorClaim,
	Advice: CursorAdvice,
	Run: func(t *runner.T) {
		s := scene.New(t)
		s.SwitchAgent("plan")
		CursorWithOrder(t, s.Path())
	},
}, {
	// https://github.com/anomalyco/opencode/pull/26092
	ID:       "regression/refusal-has-cors",
	Claim:    "A 401 to an allowed origin carries the CORS header, without which a browser cannot read it.",
	Runtime:  runner.AnyRuntime,
	ReadOnly: true,
	Run:      refusalHasCORS,
}}

// What CursorWithOrder checks, and what follows from it for a client.
const (
	CursorClaim  = "A request for messages with both a cursor and an order is refused with a typed 400."
	CursorAdvice = "Send order for the first page of messages only. The cursor keeps it, and the two together are refused, although their schemas allow both."
)

// CursorWithOrder needs a session that has a message.
func CursorWithOrder(t *runner.T, session runner.Option) {
	order := runner.Query("order", "asc")
	cursor := runner.Query("cursor", runner.Body[scene.Page[struct{}]](t, scene.ListMessages, session, order).Cursor.Next)
	t.Call(http.StatusOK, scene.ListMessages, session, cursor)
	scene.Refuses(t, http.StatusBadRequest, "InvalidCursorError", scene.ListMessages, session, cursor, order)
}

func refusalHasCORS(t *runner.T) {
	if t.Password() == "" {
		t.Skipf("the server was attached without a password")
	}
	const origin = "http://localhost:3000" // only ever a header
	path := "/api/info"
	if t.Runtime() == runner.V1 {
		path = "/global/health"
	}
	res := t.Raw(http.MethodGet, path, runner.NoAuth(), runner.Header("Origin", origin))
	t.Equal("status", res.Status, http.StatusUnauthorized)
	t.Equal("allowed origin", res.Header.Get("Access-Control-Allow-Origin"), origin)
}
