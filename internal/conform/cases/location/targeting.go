package location

import (
	"net/http"
	"net/url"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const ambient = "x-opencode-directory"

// nested has a folder whose name must be escaped both in a query and in a header.
var nested = &runner.Location{Name: "nested", Git: true, Files: runner.Files{awkward + "/note.txt": "A note.\n"}}

const awkward = "é 100%"

var targetingCases = []runner.Case{{
	ID:       "location/targeting/precedence",
	Claim:    "The query chooses the Location before the header does, and without either it is the server's working directory.",
	Location: nested,
	Run:      precedence,
}, {
	ID:       "location/targeting/header-is-escaped",
	Claim:    "The directory header is percent-encoded, so it can name any folder.",
	Location: nested,
	Run:      escapedHeader,
}, {
	ID:    "location/targeting/no-workspace",
	Claim: "A workspace is no selector: only the directory addresses a Location.",
	Run:   noWorkspace,
}, {
	ID:    "location/targeting/session-create",
	Claim: "A session takes its Location from the body alone: without one it is in the server's working directory, whatever the header says.",
	Run:   unplacedSession,
}, {
	ID:    "location/targeting/missing-directory",
	Claim: "A directory that does not exist is a LocationNotFoundError.",
	Run:   missingDirectory,
}, {
	ID:       "location/targeting/regular-file",
	Claim:    "A regular file is no Location, and is refused like a missing directory.",
	Location: nested,
	Run:      regularFile,
}}

func header(dir string) runner.Option {
	return runner.Header(ambient, url.PathEscape(dir))
}

func precedence(t *runner.T) {
	inner := filepath.Join(t.Dir(), awkward)
	t.Equal("directory with query and header", resolve(t, header(inner)).Directory, t.Dir())
	t.Equal("directory with the header alone", resolve(t, runner.NoLocation(), header(t.Dir())).Directory, t.Dir())
	empty := runner.Query("location[directory]", "")
	t.Equal("directory with an empty query", resolve(t, runner.NoLocation(), empty, header(t.Dir())).Directory, t.Dir())
	t.Equal("directory with neither", resolve(t, runner.NoLocation()).Directory, t.Server().Dir)
	t.Shows("GET /api/location", "location")
}

func escapedHeader(t *runner.T) {
	inner := filepath.Join(t.Dir(), awkward)
	t.Equal("directory by query", resolve(t, runner.In(inner)).Directory, inner)
	t.Equal("directory by header", resolve(t, runner.NoLocation(), header(inner)).Directory, inner)
}

func noWorkspace(t *runner.T) {
	got := resolve(t, runner.Query("location[workspace]", "wrk_absent"), runner.Invalid())
	t.Equal("directory with a workspace in the query", got.Directory, t.Dir())
}

func unplacedSession(t *runner.T) {
	if t.Attached() {
		t.Skipf("would make a session in the server's own folder")
	}
	session := runner.Data[struct{ Location place }](t, "POST /api/session", runner.JSON(struct{}{}), header(t.Dir()))
	t.Equal("directory of the session", session.Location.Directory, resolve(t, runner.NoLocation()).Directory)
}

func missingDirectory(t *runner.T) {
	res := t.Call(http.StatusNotFound, "GET /api/location", runner.In(filepath.Join(t.Dir(), "absent")))
	t.Equal("error", res.Tag(), "LocationNotFoundError")
}

func regularFile(t *runner.T) {
	t.NeedProjectConfig() // it is looking for that which fails
	t.Call(http.StatusNotFound, "GET /api/location", runner.In(filepath.Join(t.Dir(), awkward, "note.txt")))
}
