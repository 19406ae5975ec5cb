package catalog

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var modelCases = []runner.Case{{
	ID:    "catalog/provider",
	Claim: "A Provider carries its activation and request settings, but not its Models.",
	Run:   provider,
}, {
	ID:    "catalog/model/entry",
	Claim: "A Model names its Provider, has a catalog id and a provider model id, and carries capabilities, variants, costs and limits.",
	Location: &runner.Location{Files: runner.Files{"opencode.json": `{"providers": {"priced": {
		"package": "@opencode/ai/providers/openai-compatible",
		"settings": {"baseURL": "${MODEL_URL}/v1"},
		"models": {"short": {
			"modelID": "long-name",
			"capabilities": {"tools": false, "input": ["text"], "output": ["text"]},
			"variants": [{"id": "terse"}],
			"cost": {"input": 1.5, "output": 6},
			"limit": {"context": 9000, "output": 900}
		}}
	}}}`}},
	Run: modelEntry,
}, {
	ID:    "catalog/model/default",
	Claim: "The default Model is the configured one.",
	Run:   defaultModel,
}, {
	ID:    "catalog/model/types",
	Claim: "Where the document declares the types parameter, it selects Models by type, and chat is the default.",
	Run:   modelTypes,
}, {
	ID:      "catalog/bundled",
	Claim:   "With no network, a release knows the hosted providers' Integrations, and offers no Model of theirs until one is connected.",
	Profile: scene.NewMachine,
	Run:     bundled,
}}

func bundled(t *runner.T) {
	type entry struct{ ID, ProviderID string }
	scene.Activated(t)
	known := runner.Data[[]entry](t, "GET /api/integration")
	t.True(len(known) >= 100, "only %d Integrations are known", len(known))
	fixture.Find(t, "the Integration groq", known, func(e entry) bool { return e.ID == "groq" })
	for _, model := range runner.Data[[]entry](t, "GET /api/model") {
		t.True(strings.HasPrefix(model.ProviderID, mockmodel.ProviderID), "a Model of %s is offered", model.ProviderID)
	}
}

func provider(t *runner.T) {
	const get = "GET /api/provider/{providerID}"
	type entry struct {
		ID, Activation string
		Settings       struct{ BaseURL string }
		Models         json.RawMessage
	}
	scene.Activated(t)
	got := runner.Data[entry](t, get, runner.Path(mockmodel.ProviderID))
	t.Equal("activation", got.Activation, "enabled")
	t.Equal("base URL", got.Settings.BaseURL, t.ModelURL()+"/v1")
	t.True(got.Models == nil, "the Provider carries Models")
	listed := fixture.Find(t, "the Provider", runner.Data[[]entry](t, "GET /api/provider"), func(e entry) bool { return e.ID == got.ID })
	t.Equal("Provider in the list", listed, got)
	t.Call(http.StatusNotFound, get, runner.Path("absent"))
}

func modelEntry(t *runner.T) {
	type (
		variant struct{ ID string }
		cost    struct{ Input, Output float64 }
		limit   struct{ Context, Output int }
		entry   struct {
			ID, ModelID, ProviderID string
			Capabilities            struct{ Input []string }
			Variants                []variant
			Cost                    []cost
			Limit                   limit
		}
	)
	scene.Activated(t)
	got := fixture.Find(t, "a Model of the Provider", runner.Data[[]entry](t, "GET /api/model"), func(e entry) bool { return e.ProviderID == "priced" })
	t.Equal("catalog id", got.ID, "short")
	t.Equal("provider model id", got.ModelID, "long-name")
	t.Equal("inputs", got.Capabilities.Input, []string{"text"})
	t.True(slices.Contains(got.Variants, variant{"terse"}), "the variant is not listed")
	t.Equal("cost", got.Cost, []cost{{1.5, 6}})
	t.Equal("limit", got.Limit, limit{9000, 900})
	const get = "GET /api/provider/{providerID}"
	t.Call(http.StatusOK, get, runner.Path("priced"))
	t.Call(http.StatusNotFound, get, runner.Path("priced"), scene.Elsewhere(t))
	t.Shows(get, "location")
}

func defaultModel(t *runner.T) {
	type reference struct{ ProviderID, ID string }
	if t.Attached() {
		t.Skipf("the server's default Model is its owner's choice")
	}
	scene.Activated(t)
	t.Equal("default", runner.Data[reference](t, "GET /api/model/default"), reference{mockmodel.ProviderID, mockmodel.ModelID})
}

func modelTypes(t *runner.T) {
	const op = "GET /api/model"
	if !scene.Takes(t, op, "types") || t.Attached() {
		t.Skipf("needs a types parameter in the document, and the mock's Models")
	}
	type entry struct{ ProviderID string }
	providers := func(opts ...runner.Option) []string {
		return slices.Compact(scene.Sorted(scene.Each(runner.Data[[]entry](t, op, opts...), func(e entry) string { return e.ProviderID })...))
	}
	scene.Activated(t)
	t.Equal("Providers by default", providers(), []string{mockmodel.ProviderID})
	t.Equal("Providers of two types", providers(runner.Query("types", "image"), runner.Query("types", "decision")),
		[]string{mockmodel.DecisionProviderID, mockmodel.ImageProviderID})
	t.Shows(op, "types")
}
