package scene

import (
	_ "embed"
	"net/http"
	"net/url"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

//go:embed persona.js
var personaPlugin string

// Workshop is a second Project, with a skill, a command, the model variant
// "hot" and four agents: "brief" has a budget of one step, "aliased" has a model
// of its own, "wary" denies the action "probe", and "plugged" comes from a
// plugin. It has the providers of fixture.Outage. Cases must not change its files.
var Workshop = &runner.Location{
	Name: "workshop",
	Files: fixture.Join(fixture.Skill, fixture.Command, fixture.Outage, map[string]string{
		".opencode/plugins/persona.js": personaPlugin,
		"opencode.json": `{
			"agents": {
				"brief":   {"system": "You are the brief agent.", "steps": 1},
				"aliased": {"model": "mock/alias"},
				"wary":    {"permissions": [{"action": "probe", "resource": "*", "effect": "deny"}]}
			},
			"providers": {"mock": {"models": {"m": {"variants": [{"id": "hot", "body": {"temperature": 0.9}}]}}}}
		}`,
	}),
}

// Experiments is a Location with the experimental features switched on.
var Experiments = &runner.Location{
	Name: "experiments",
	Files: runner.Files{
		"opencode.json": `{"experimental": {"schedules": true, "artifacts": true, "media_blob": true}}`,
	},
}

// ByHeader targets a Location through the ambient header alone.
func ByHeader(dir string) runner.Option {
	return runner.All(runner.NoLocation(), runner.Header("x-opencode-directory", url.PathEscape(dir)))
}

// Activated waits until the plugins of the case's Location have settled, which
// listing the models does. Before that its agents, skills and commands may be
// missing.
func Activated(t *runner.T, opts ...runner.Option) {
	t.Eventually("the Location's plugins to settle", func() bool {
		return t.Try("GET /api/model", opts...).Status == http.StatusOK
	})
}
