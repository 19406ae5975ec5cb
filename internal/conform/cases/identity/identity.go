// Package identity holds the cases about what a server says it is, and whom it lets in.
package identity

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const getInfo = "GET /api/info"

// Cases returns the families identity and auth.
func Cases() []runner.Case {
	return slices.Concat(identityCases, authCases)
}

var identityCases = []runner.Case{{
	ID:       "identity/info",
	Claim:    "The server names the version and process that it is.",
	ReadOnly: true,
	Run:      namesItself,
}, {
	ID:       "identity/health-routes",
	Claim:    "A 2.x server answers neither health route of 1.x as 1.x does, so the content of an answer tells them apart.",
	ReadOnly: true,
	Run:      hasNoHealthRoute,
}}

func namesItself(t *runner.T) {
	info := runner.Body[struct {
		Version string `json:"version"`
		PID     int    `json:"pid"`
	}](t, getInfo)
	t.Equal("version", info.Version, t.Version())
	t.True(info.PID > 0, "pid: is not positive")
	if !t.Attached() {
		t.True(info.PID == t.Server().Process.PID, "pid: is not that of the launched process")
	}
}

func hasNoHealthRoute(t *runner.T) {
	t.Equal("status of /api/health", t.Raw(http.MethodGet, "/api/health").Status, http.StatusNotFound)
	t.True(t.Raw(http.MethodGet, "/global/health").MediaType() != "application/json", "/global/health answers JSON")
}
