// Package protocol holds the cases about what all operations have in common:
// routing, media types, bodies and the framing of events.
package protocol

import (
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Cases returns the family.
func Cases() []runner.Case { return protocolCases }

var protocolCases = []runner.Case{{
	ID:    "protocol/wrong-media-type",
	Claim: "A body of the wrong media type gets one of the declared errors.",
	Run:   wrongMediaType,
}, {
	ID:    "protocol/unknown-field",
	Claim: "A field that a closed request schema does not have is refused.",
	Run:   unknownField,
}, {
	ID:       "protocol/event-line",
	Claim:    "Each frame of the live stream has the lines that the document requires.",
	ReadOnly: true,
	Run:      eventLine,
}, {
	ID:       "protocol/long-id",
	Claim:    "A long id that names nothing gets the declared 404.",
	ReadOnly: true,
	Run: func(t *runner.T) {
		t.Call(http.StatusNotFound, scene.GetSession, runner.Path("ses_"+strings.Repeat("a", 120)))
	},
}, {
	ID:    "protocol/broken-escape",
	Claim: "A path with a broken percent escape gets one of the declared errors.",
	Run: func(t *runner.T) {
		if t.Attached() {
			t.Skipf("a proxy on the way would answer in the server's place")
		}
		res := t.Try(scene.GetSession, runner.Invalid(), runner.RawPath("/api/session/%zz"))
		t.True(res.Status/100 == 4, "status %d, want one that blames the request", res.Status)
	},
}, {
	ID:       "protocol/unknown-path",
	Claim:    "An unknown path is not found under /api, and elsewhere gets at most the web app, which needs no credential.",
	ReadOnly: true,
	Run:      unknownPath,
}, {
	ID:       "protocol/directory-header",
	Claim:    "The document names the header that chooses a Location, if the server honours it.",
	ReadOnly: true,
	Run:      directoryHeader,
}, {
	ID:       "protocol/head-and-slash",
	Claim:    "A route also answers HEAD, and its path with a final slash.",
	ReadOnly: true,
	Run: func(t *runner.T) {
		head := t.Raw(http.MethodHead, "/api/info")
		t.Equal("status of HEAD", head.Status, http.StatusOK)
		t.Equal("media type of HEAD", head.MediaType(), "application/json")
		t.Call(http.StatusOK, "GET /api/info", runner.RawPath("/api/info/"))
	},
}}

func wrongMediaType(t *runner.T) {
	res := t.Try(scene.CreateSession, runner.Invalid(), runner.Bytes("text/plain", []byte("{}")))
	t.True(res.Status/100 == 4, "status %d, want one that blames the request", res.Status)
}

func unknownField(t *runner.T) {
	t.Call(http.StatusBadRequest, scene.CreateSession, runner.Invalid(), runner.JSON(struct {
		Title    string      `json:"title"`
		Location scene.Place `json:"location"`
		Unknown  int         `json:"ocsnapUnknown"`
	}{"unknown field", scene.Place{Directory: t.Dir()}, 1}))
}

func eventLine(t *runner.T) {
	frame := t.Stream(scene.LiveStream).Next().Frame
	has := map[string]bool{"data": true, "event": frame.HasEvent, "id": frame.HasID}
	schema := t.Spec().Find(scene.LiveStream).Success(api.IsEventStream).Get("schema").Resolve()
	for name := range schema.Get("required").Items() {
		if present, isLine := has[name.Text()]; isLine {
			t.About(scene.LiveStream).True(present, "%s: a frame has no %s line, the document requires one", scene.LiveStream, name.Text())
		}
	}
}

func unknownPath(t *runner.T) {
	inside := t.Raw(http.MethodGet, "/api/ocsnap-absent")
	t.Equal("status of an unknown path under /api", inside.Status, http.StatusNotFound)
	// The mistake of a caller who takes an operation's id for its path.
	outside := t.Raw(http.MethodGet, "/session.list", runner.NoAuth())
	webApp := outside.Status == http.StatusOK && outside.MediaType() == "text/html"
	if !webApp && outside.Status != http.StatusNotFound && outside.Status != http.StatusUnauthorized {
		t.Errorf("an unknown path outside /api: status %d with %s and no credential, want a refusal or the web app", outside.Status, outside.MediaType())
	}
}

func directoryHeader(t *runner.T) {
	const operation, header = "GET /api/location", "x-opencode-directory"
	res := t.Try(operation, runner.NoLocation(), runner.Header(header, "/ocsnap-absent-folder"))
	if res.Tag() == "LocationNotFoundError" && t.Spec().Find(operation).Parameter("header", header) == nil {
		t.About(operation).Errorf("%s: honours the header %s, which the document does not name", operation, header)
	}
}
