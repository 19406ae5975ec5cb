package integration

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var providerCases = []runner.Case{{
	ID:    "integration/provider/activated-by-connection",
	Claim: "A Provider names the Integration that it is connected through, and becomes active with that connection.",
	Run:   activatedByConnection,
}, {
	ID:    "integration/provider/from-configuration",
	Claim: "A configured Provider sends the key that is connected at its Integration, which has the Provider's own id unless it names another.",
	Run:   fromConfiguration,
}}

type provider struct{ ID, IntegrationID string }

func activatedByConnection(t *runner.T) {
	active := func() bool {
		return slices.Contains(runner.Data[[]provider](t, "GET /api/provider"), provider{"locked", "locker"})
	}
	scene.Activated(t)
	t.True(!active(), "the Provider is active without a connection")
	t.Call(http.StatusNoContent, connectKey, runner.Path("locker"), runner.JSON(keyInput{Key: "key-to-the-locker", Label: "locker"}))
	t.Eventually("the Provider is active", active)
}

func fromConfiguration(t *runner.T) {
	const key = "key-for-the-mock"
	scene.Activated(t)
	configured := runner.Data[provider](t, "GET /api/provider/{providerID}", runner.Path(mockmodel.ProviderID))
	t.Call(http.StatusNoContent, connectKey, runner.Path(cmp.Or(configured.IntegrationID, configured.ID)), runner.JSON(keyInput{Key: key, Label: "mock"}))
	s := scene.New(t)
	s.Turn("Who am I?")
	t.True(s.LastRequest().Header.Get("Authorization") == "Bearer "+key, "the model is not sent the connected key")
}
