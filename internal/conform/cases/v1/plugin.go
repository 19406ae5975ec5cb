package v1

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// plugged has the real @opencode-ai/plugin; see withPackages.
var plugged = &runner.Location{Name: "v1-plugged", Git: true, Files: fixture.Join(fixture.V1Plugins, fixture.ReadTool, noSnapshots)}

// withPackages puts cases into plugged, and installs its packages before they run.
func withPackages(cases []runner.Case) []runner.Case {
	for i, c := range cases {
		cases[i].Location = plugged
		cases[i].Run = func(t *runner.T) {
			fixture.InstallV1Plugins(t)
			c.Run(t)
		}
	}
	return cases
}

var pluginCases = append(withPackages([]runner.Case{{
	ID:    "v1/plugin/discovery",
	Claim: "Only the direct files of plugin/ and plugins/ load as plugins; a loader there may re-export one from elsewhere.",
	Run:   pluginDiscovery,
}, {
	ID:    "v1/plugin/tool-hooks",
	Claim: "The tool hooks change a call's arguments and its result, and a hook that throws stops the call.",
	Run:   toolHooks,
}, {
	ID:    "v1/plugin/chat-hooks",
	Claim: "The chat hooks change the prompt and the parameters that the model gets.",
	Run:   chatHooks,
}, {
	ID:    "v1/plugin/permission-hook",
	Claim: "The permission.ask hook can allow a call, so that the user is not asked.",
	Unix:  true,
	Run:   permissionHook,
}, {
	ID:    "v1/plugin/login",
	Claim: "A plugin's OAuth method stores a credential, which can then be replaced and removed.",
	Run:   login,
}}), runner.Case{
	ID:       "v1/plugin/dispose",
	Claim:    "A plugin starts although every permission is denied, and its dispose hook runs when its Instance is disposed of.",
	Location: &runner.Location{Files: fixture.Join(fixture.V1Dispose, runner.Files{"opencode.json": `{"permission": "deny"}`})},
	Run:      dispose,
})

func pluginDiscovery(t *runner.T) {
	ids := toolIDs(t)
	t.True(slices.Contains(ids, "evaluate"), "the plugin that a loader in plugins/ re-exports is not loaded")
	t.True(slices.Contains(ids, "in_plugin"), "a file in plugin/ is not loaded")
	t.True(!slices.Contains(ids, "in_subfolder"), "a file in a subfolder of plugins/ is loaded")
}

func toolHooks(t *runner.T) {
	c := open(t)
	t.Equal("output", c.use(withText("repeat", "hook me")).Output, "before and after")
	t.Equal("what the model was told", c.request(2).Last("tool"), "before and after")
	t.Equal("vetoed call", c.use(withText("repeat", "veto me")), toolState{Status: "error", Error: "vetoed by the hook"})
}

func chatHooks(t *runner.T) {
	c := open(t)
	p := words("hook this prompt")
	p.Agent = "plan"
	c.send(p)
	t.Contains("what the model was asked", c.request(1).Last("user"), "hooked prompt")
	var parameters struct {
		TopP float64 `json:"top_p"`
	}
	t.Must(json.Unmarshal(c.request(1).Body, &parameters))
	t.Equal("top_p", parameters.TopP, 0.125)
}

func permissionHook(t *runner.T) {
	c := open(t, askForBash)
	c.script(bash("echo allowed-by-hook"))
	c.start(words("Use the tool."))
	event := t.Events().Await("", runner.InSession(c.id), runner.OfType("permission.asked", "session.idle"))
	if event.Type == "permission.asked" {
		t.Errorf("the user is asked although the hook allows the call")
		id := runner.EventData[identified](t, event).ID
		confirm(t, permissionReply, runner.Path(id), runner.JSON(decision{Reply: "once"}))
		c.await("session.idle")
	}
	t.Equal("output", c.toolPart().State.Output, "allowed-by-hook\n")
}

type apiKey struct {
	Type string `json:"type"`
	Key  string `json:"key"`
}

// storedKey reads the credential file, since no route gives a credential back.
func storedKey(t *runner.T, providerID string) string {
	content, err := os.ReadFile(filepath.Join(t.Home(), ".local", "share", "opencode", "auth.json"))
	var credentials map[string]apiKey
	if err != nil || json.Unmarshal(content, &credentials) != nil {
		t.Fatalf("auth.json is missing or is not JSON")
	}
	return credentials[providerID].Key
}

func login(t *runner.T) {
	type method struct{ Type, Label string }
	type step struct {
		Method int    `json:"method"`
		Code   string `json:"code,omitempty"`
	}
	vault := runner.Path("vault")
	t.Equal("methods", runner.Body[map[string][]method](t, "GET /provider/auth")["vault"], []method{{"oauth", "Code"}})
	started := runner.Body[struct{ Method string }](t, "POST /provider/{providerID}/oauth/authorize", vault, runner.JSON(step{}))
	t.Equal("mode", started.Method, "code")
	confirm(t, "POST /provider/{providerID}/oauth/callback", vault, runner.JSON(step{Code: "right"}))
	t.True(storedKey(t, "vault") == "from-code", "the method's key is not stored")

	confirm(t, "PUT /auth/{providerID}", vault, runner.JSON(apiKey{"api", "typed-in-key"}))
	t.True(storedKey(t, "vault") == "typed-in-key", "the key is not replaced")
	confirm(t, "DELETE /auth/{providerID}", vault)
	t.True(storedKey(t, "vault") == "", "the removed key is still stored")
}

func dispose(t *runner.T) {
	t.Call(http.StatusOK, "GET /experimental/tool/ids")
	t.Equal("the plugin's journal", t.ReadFile("journal"), "setup\n")
	confirm(t, "POST /instance/dispose")
	t.Events().Await("server.instance.disposed", runner.InDir(t.Dir()))
	t.Equal("the plugin's journal afterwards", t.ReadFile("journal"), "setup\ndispose\n")
}
