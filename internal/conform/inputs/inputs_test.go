package inputs_test

import (
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/inputs"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/spec"
)

func TestInputsOfTheSnapshot(t *testing.T) {
	doc, err := contract.Parse("snapshot", spec.Document())
	if err != nil {
		t.Fatal(err)
	}
	model := api.Of(doc)
	for operation, want := range map[string]string{
		"GET /api/info":                         "",
		"GET /api/fs/read/*":                    "* location",
		"POST /api/experimental/fs/write":       "location path body",
		"POST /api/pty/{ptyID}/connect-token":   "ptyID x-opencode-ticket location",
		"PUT /api/pty/{ptyID}":                  "ptyID location size size.cols size.rows title",
		"POST /api/experimental/session/import": "info location location.directory messages",
		"PATCH /api/session/{sessionID}":        "sessionID archived metadata permissions permissions[].action permissions[].effect permissions[].resource title",
		"POST /api/experimental/voice/session":  "model session transport transport.dcid transport.sdp transport.type",
	} {
		var names []string
		for _, in := range inputs.Of(model.Find(operation)) {
			names = append(names, in.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %q, want %q", operation, got, want)
		}
	}
}
