package v1

import (
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var terminalCases = []runner.Case{{
	ID:    "v1/terminal/stable",
	Claim: "A PTY can be created, renamed, attached to with a ticket that works once, and removed.",
	Unix:  true,
	Run:   terminalAPI{route: "/pty", removed: http.StatusOK}.lifecycle,
}, {
	ID:    "v1/terminal/preview",
	Claim: "The preview's PTY routes do the same.",
	Unix:  true,
	Run:   terminalAPI{route: "/api/pty", removed: http.StatusNoContent, enveloped: true}.lifecycle,
}, {
	ID:    "v1/terminal/shells",
	Claim: "The machine's shells are listed.",
	Unix:  true,
	Run: func(t *runner.T) {
		t.True(slices.Contains(runner.Body[[]named](t, "GET /pty/shells"), named{"sh"}), "sh is not listed")
	},
}}

// terminalAPI is how one of the two families of PTY routes differs from the other.
type terminalAPI struct {
	route     string
	removed   int
	enveloped bool
}

func payload[T any](t *runner.T, api terminalAPI, op string, opts ...runner.Option) T {
	if api.enveloped {
		return runner.Data[T](t, op, opts...)
	}
	return runner.Body[T](t, op, opts...)
}

func (api terminalAPI) lifecycle(t *runner.T) {
	type terminal struct {
		Command string `json:"command,omitempty"`
		Title   string `json:"title,omitempty"`
	}
	one := api.route + "/{ptyID}"
	id := payload[identified](t, api, "POST "+api.route, runner.JSON(terminal{Command: "cat"})).ID
	t.True(lists(payload[[]identified](t, api, "GET "+api.route), id), "the PTY is not listed")
	t.Call(http.StatusOK, "PUT "+one, runner.Path(id), runner.JSON(terminal{Title: "Renamed"}))
	t.Equal("PTY", payload[terminal](t, api, "GET "+one, runner.Path(id)), terminal{"cat", "Renamed"})

	api.attach(t, one, id)

	t.Call(api.removed, "DELETE "+one, runner.Path(id))
	t.Call(http.StatusNotFound, "GET "+one, runner.Path(id))
}

func (api terminalAPI) attach(t *runner.T, one, id string) {
	ticket := payload[struct{ Ticket string }](t, api, "POST "+one+"/connect-token",
		runner.Path(id), runner.Header("x-opencode-ticket", "1")).Ticket
	t.Secret(ticket)
	opts := []runner.Option{runner.Path(id), runner.NoAuth(), runner.Query("ticket", ticket)}
	socket := t.Dial("GET "+one+"/connect", opts...)
	socket.SendText("marco\n")
	for output := ""; !strings.Contains(output, "marco"); {
		output += string(socket.Next().Data)
	}
	t.Refused(http.StatusForbidden, "GET "+one+"/connect", opts...)
}
