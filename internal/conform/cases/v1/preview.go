package v1

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

// previewed names the mock in a file, since the preview does not read configuration from the environment.
var previewed = &runner.Location{
	Name: "v1-previewed",
	Git:  true,
	Files: fixture.Join(fixture.Skill, fixture.Command, fixture.Agent, noSnapshots, runner.Files{
		"opencode.json": string(mockmodel.ConfigV1("${MODEL_URL}")),
		"docs/data.bin": "\x00\x01",
	}),
}

var previewCases = []runner.Case{{
	ID:       "v1/preview/catalogs",
	Claim:    "The preview lists a project's provider, models, agent, command and skill.",
	Location: previewed,
	Run:      previewCatalogs,
}, {
	ID:       "v1/preview/files",
	Claim:    "The preview resolves a Location, and lists, finds and reads its files.",
	Location: previewed,
	Run:      previewFiles,
}, {
	ID:       "v1/preview/credential",
	Claim:    "Connecting a key in the preview leaves a credential that can be renamed and removed.",
	Location: previewed,
	Run:      previewCredential,
}}

// settlePreview waits for the preview's catalogs, which fill in the background.
func settlePreview(t *runner.T) {
	t.Eventually("the preview knows the mock provider", func() bool {
		return t.Try("GET /api/provider/{providerID}", runner.Path(mockmodel.ProviderID)).Status == http.StatusOK
	})
}

func previewLists[T comparable](t *runner.T, op string, want T, opts ...runner.Option) {
	t.Eventually(op+" lists the project's entry", func() bool { return slices.Contains(runner.Data[[]T](t, op, opts...), want) })
}

func previewCatalogs(t *runner.T) {
	settlePreview(t)
	previewLists(t, "GET /api/provider", identified{mockmodel.ProviderID})
	previewLists(t, "GET /api/model", mockRef)
	previewLists(t, "GET /api/agent", identified{"critic"})
	previewLists(t, "GET /api/command", entry{"shout", "Repeats the arguments loudly"})
	previewLists(t, "GET /api/skill", entry{"greet", "Greets a person by name"})
}

func previewFiles(t *runner.T) {
	file := node{"docs/data.bin", "file"}
	t.Equal("directory", runner.Body[place](t, "GET /api/location").Directory, t.Dir())
	t.Equal("children of docs", runner.Data[[]node](t, "GET /api/fs/list", runner.Query("path", "docs")), []node{file})
	previewLists(t, "GET /api/fs/find", file, runner.Query("query", "data.bin"))
	t.Equal("content", string(t.Call(http.StatusOK, "GET /api/fs/read/*", runner.Path(file.Path)).Body), "\x00\x01")
}

func previewCredential(t *runner.T) {
	type (
		labelled struct {
			Key   string `json:"key,omitempty"`
			Label string `json:"label"`
		}
		connection struct{ ID, Label string }
	)
	// The key is only stored: no session uses this vendor, and the seal has no way out.
	const vendor = "groq"
	connections := func() []connection {
		return runner.Data[struct{ Connections []connection }](t, "GET /api/integration/{integrationID}", runner.Path(vendor)).Connections
	}
	previewLists(t, "GET /api/integration", identified{vendor})
	t.Call(http.StatusNoContent, "POST /api/integration/{integrationID}/connect/key", runner.Path(vendor), runner.JSON(labelled{"not-a-real-key", "First"}))
	id := fixture.Find(t, "the connection", connections(), func(c connection) bool { return c.Label == "First" }).ID

	t.Call(http.StatusNoContent, "PATCH /api/credential/{credentialID}", runner.Path(id), runner.JSON(labelled{Label: "Renamed"}))
	t.Equal("connections after renaming", connections(), []connection{{id, "Renamed"}})
	t.Call(http.StatusNoContent, "DELETE /api/credential/{credentialID}", runner.Path(id))
	t.Equal("connections after removal", len(connections()), 0)
}
