// Package server holds the cases about a Server process as a whole: what it says of itself, pairing, its
// configuration, and the services that it brokers for every Location.
package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(processCases, pairingCases, configCases, voiceCases)
}

var processCases = []runner.Case{{
	ID:    "server/info",
	Claim: "The server names its own process, address and temporary folder.",
	Run:   info,
}, {
	ID:    "server/migration",
	Claim: "A data folder that 1.x never used has nothing left to migrate.",
	Run:   migration,
}, {
	ID:    "server/usage-limits",
	Claim: "A Location that is signed in to no workspace has no usage limits.",
	Needs: []string{"GET /api/experimental/usage/limits"},
	Run:   usageLimits,
}, {
	ID:     "server/heap-dump",
	Claim:  "A heap dump is complete on disk when the call returns.",
	Needs:  []string{"POST /api/debug/heap-dump"},
	Server: runner.OwnServer, // It pauses the server.
	Run:    heapDump,
}}

type serverInfo struct {
	Version string
	PID     int
	URLs    []string
	Paths   struct{ Tmp string }
}

func info(t *runner.T) {
	got := runner.Body[serverInfo](t, "GET /api/info")
	t.Equal("version", got.Version, t.Version())
	t.True(got.PID == t.Server().Process.PID, "the pid is not that of the process that was started")
	t.True(slices.Contains(got.URLs, t.Server().URL), "the address of the readiness line is not among the urls")
	t.True(strings.HasPrefix(got.Paths.Tmp, t.Seal().Root()), "paths.tmp is outside the TMPDIR that the server was given")
}

func migration(t *runner.T) {
	got := runner.Body[struct{ Status string }](t, "GET /api/experimental/migration/v1")
	t.Equal("status", got.Status, "completed")
}

func usageLimits(t *runner.T) {
	scene.Activated(t)
	const op = "GET /api/experimental/usage/limits"
	limits := runner.Data[*struct{}](t, op)
	t.True(limits == nil, "there are usage limits without an account")
	other := runner.Body[struct{ Location scene.Place }](t, op, scene.Elsewhere(t)).Location
	t.Equal("Location of another answer", other.Directory, scene.OtherDir(t))
	t.Shows(op, "location")
}

func heapDump(t *runner.T) {
	const op = "POST /api/debug/heap-dump"
	dir := filepath.Join(t.Home(), "dumps")
	t.Call(http.StatusBadRequest, op, runner.Query("directory", "relative"))
	dump := runner.Body[struct {
		Path string
		PID  int
	}](t, op, runner.Query("directory", dir))
	t.True(dump.PID == t.Server().Process.PID, "the pid is not that of the server")
	t.Equal("folder of the dump", filepath.Dir(dump.Path), dir)
	t.Shows(op, "directory")

	// The file has tens of megabytes, so only its end is read.
	file, err := os.Open(dump.Path)
	if err != nil {
		t.Fatalf("the dump cannot be opened: %v", errors.Unwrap(err))
	}
	t.Cleanup(func() { _ = file.Close() })
	_, err = file.Seek(-16, io.SeekEnd)
	t.True(err == nil, "the dump is nearly empty")
	end, err := io.ReadAll(file)
	t.Must(err)
	t.True(strings.HasSuffix(strings.TrimSpace(string(end)), "}"), "the dump is cut short")
}
