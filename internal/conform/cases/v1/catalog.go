package v1

import (
	"maps"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

var catalogCases = []runner.Case{{
	ID:    "v1/catalog/providers",
	Claim: "A configured provider is listed with its models, as connected.",
	Run:   providers,
}, {
	ID:    "v1/catalog/from-files",
	Claim: "A project's agent, command and skill are listed.",
	Run:   fromFiles,
}, {
	ID:    "v1/catalog/built-in-tools",
	Claim: "The built-in tools include bash, read, write, edit, glob, grep and apply_patch.",
	Run:   builtInTools,
}, {
	ID:       "v1/catalog/formatter",
	Claim:    "A configured formatter is listed, and runs on what the write tool writes.",
	Location: formatted,
	Run:      formatter,
}, {
	ID:    "v1/catalog/mcp",
	Claim: "An MCP server can be added, used in a turn, disconnected and connected again.",
	Run:   mcp,
}}

var formatted = &runner.Location{Files: runner.Files{"opencode.json": `{"formatter": {"stamp": {
	"command": ["node", "-e", "fs.appendFileSync(process.argv[1], 'Formatted.')", "$FILE"],
	"extensions": [".stamped"]
}}}`}}

// entry is an agent, a command or a skill.
type entry struct{ Name, Description string }

func providers(t *runner.T) {
	type provider struct {
		ID     string
		Models map[string]struct{}
	}
	isMock := func(p provider) bool { return p.ID == mockmodel.ProviderID }
	usable := runner.Body[struct{ Providers []provider }](t, "GET /config/providers").Providers
	models := fixture.Find(t, "the mock provider", usable, isMock).Models
	t.Equal("models", slices.Sorted(maps.Keys(models)), []string{mockmodel.AliasID, mockmodel.ModelID})

	known := runner.Body[struct {
		All       []provider
		Connected []string
	}](t, "GET /provider")
	fixture.Find(t, "the mock provider, among all", known.All, isMock)
	t.True(slices.Contains(known.Connected, mockmodel.ProviderID), "the mock provider is not connected")
}

func fromFiles(t *runner.T) {
	t.NeedProjectConfig()
	has := func(op string, want entry) {
		t.True(slices.Contains(runner.Body[[]entry](t, op), want), "%s does not list %s", op, want.Name)
	}
	has("GET /agent", entry{"critic", "Finds fault"})
	has("GET /command", entry{"shout", "Repeats the arguments loudly"})
	has("GET /skill", entry{"greet", "Greets a person by name"})
}

func toolIDs(t *runner.T) []string {
	return runner.Body[[]string](t, "GET /experimental/tool/ids")
}

func builtInTools(t *runner.T) {
	ids := toolIDs(t)
	for _, name := range []string{"bash", "read", "write", "edit", "glob", "grep", "apply_patch"} {
		t.True(slices.Contains(ids, name), "there is no tool %s", name)
	}
	forMock := runner.Body[[]identified](t, "GET /experimental/tool",
		runner.Query("provider", mockmodel.ProviderID), runner.Query("model", mockmodel.ModelID))
	t.True(lists(forMock, "read"), "read is not among the mock model's tools")
}

func formatter(t *runner.T) {
	type status struct {
		Name    string
		Enabled bool
	}
	t.True(slices.Contains(runner.Body[[]status](t, "GET /formatter"), status{"stamp", true}), "the formatter is not enabled")
	open(t).use(write(t, "a.stamped", "Written. "))
	t.Equal("file", t.ReadFile("a.stamped"), "Written. Formatted.")
}

func mcp(t *runner.T) {
	type (
		config struct {
			Type    string   `json:"type"`
			Command []string `json:"command"`
		}
		server struct {
			Name   string `json:"name"`
			Config config `json:"config"`
		}
		statuses map[string]struct{ Status string }
		resource struct{ Client, URI string }
	)
	added := runner.Body[statuses](t, "POST /mcp", runner.JSON(server{"notes", config{"local", fixture.MCPCommand}}))
	t.Equal("status after adding", added["notes"].Status, "connected")
	t.Equal("result of its tool", open(t).use(withText("notes_add", "second")).Output, "kept second")
	resources := slices.Collect(maps.Values(runner.Body[map[string]resource](t, "GET /experimental/resource")))
	t.True(slices.Contains(resources, resource{"notes", "note://second"}), "the resource that the tool added is not listed")

	confirm(t, "POST /mcp/{name}/disconnect", runner.Path("notes"))
	t.Equal("status after disconnecting", runner.Body[statuses](t, "GET /mcp")["notes"].Status, "disabled")
	confirm(t, "POST /mcp/{name}/connect", runner.Path("notes"))
	t.Equal("status after connecting", runner.Body[statuses](t, "GET /mcp")["notes"].Status, "connected")
	t.Call(http.StatusNotFound, "POST /mcp/{name}/connect", runner.Path("absent"))
}
