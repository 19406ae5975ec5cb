package v1

import (
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/upgrade"
)

var ticketCases = []runner.Case{{
	ID:    "v1/terminal/mint-header",
	Claim: upgrade.HeaderClaim,
	Unix:  true,
	Run: func(t *runner.T) {
		terminalAPI{route: "/pty"}.declaresHeader(t)
		if t.Has("POST /api/pty/{ptyID}/connect-token") {
			terminalAPI{route: "/api/pty", enveloped: true}.declaresHeader(t)
		}
	},
}}

func (api terminalAPI) declaresHeader(t *runner.T) {
	one := api.route + "/{ptyID}"
	id := payload[identified](t, api, "POST "+api.route, runner.JSON(map[string]string{"command": "cat"})).ID
	t.Cleanup(func() { t.Try("DELETE "+one, runner.Path(id)) })
	upgrade.DeclaresHeader(t, "POST "+one+"/connect-token", runner.Path(id))
}
