// Package identity holds the cases about what a server says it is, and whom it lets in.
package identity

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conformance/runner"
)

const getInfo = "GET /api/info"

type info struct {
	Version string   `json:"version"`
	PID     int      `json:"pid"`
	URLs    []string `json:"urls"`
}

// Cases returns the families identity and auth.
func Cases() []runner.Case {
	return []runner.Case{{
		ID:       "identity/info",
		Claim:    "The server names its version, process and address.",
		ReadOnly: true,
		Run:      namesItself,
	}}
}

func namesItself(t *runner.T) {
	var got info
	t.Call(http.StatusOK, getInfo).Decode(&got)
	t.Equal("version", got.Version, t.Version())
	t.True(got.PID > 0, "pid: is not positive")
	if !t.Attached() {
		t.Equal("pid", got.PID, t.Server().Process.PID)
		t.Equal("urls", got.URLs, []string{t.Server().URL})
	}
}
