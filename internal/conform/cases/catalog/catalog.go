// Package catalog holds the cases about what an Instance offers: its agents, commands, skills, references,
// web search providers, Providers and Models.
package catalog

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(modelCases, []runner.Case{{
		ID:       "catalog/agent/built-in",
		Claim:    "The agent build exists, with a ruleset of its own.",
		ReadOnly: true,
		Run:      builtInAgent,
	}, {
		ID:       "catalog/agent/from-file",
		Claim:    "An agent defined in a project's Markdown file is listed with its prompt, mode and step budget.",
		Location: fixture.Stocked,
		Run:      agentFromFile,
	}, {
		ID:       "catalog/command",
		Claim:    "A command defined in a project's Markdown file is listed.",
		Location: fixture.Stocked,
		Run:      commands,
	}, {
		ID:       "catalog/skill",
		Claim:    "A project's SKILL.md is listed with its path and content.",
		Location: fixture.Stocked,
		Run:      skills,
	}, {
		ID:       "catalog/reference",
		Claim:    "A configured local reference is listed with its absolute path.",
		Location: fixture.Stocked,
		Run:      references,
	}, {
		ID:       "catalog/websearch",
		Claim:    "A plugin's web search provider is listed, and answers a query that names it.",
		Location: fixture.Stocked,
		Run:      webSearch,
	}})
}

type agent struct {
	ID, Description, System, Mode string
	Steps                         int
}

func builtInAgent(t *runner.T) {
	scene.Activated(t)
	build := runner.Data[struct {
		ID          string
		Permissions []struct{}
	}](t, "GET /api/agent/{agentID}", runner.Path("build"))
	t.Equal("id", build.ID, "build")
	t.True(len(build.Permissions) > 0, "build has no permission rules")
}

func agentFromFile(t *runner.T) {
	scene.Activated(t)
	want := agent{"critic", "Finds fault", "You find fault with everything.", "primary", 3}
	t.Equal("agent", runner.Data[agent](t, "GET /api/agent/{agentID}", runner.Path("critic")), want)
	t.True(slices.Contains(runner.Data[[]agent](t, "GET /api/agent"), want), "the agent is not listed")
}

func commands(t *runner.T) {
	type command struct{ Name, Description string }
	scene.Activated(t)
	got := fixture.Find(t, "shout", runner.Data[[]command](t, "GET /api/command"), func(c command) bool { return c.Name == "shout" })
	t.Equal("description", got.Description, "Repeats the arguments loudly")
}

func skills(t *runner.T) {
	type skill struct{ ID, Description, Path, Content string }
	scene.Activated(t)
	got := fixture.Find(t, "greet", runner.Data[[]skill](t, "GET /api/skill"), func(s skill) bool { return s.ID == "greet" })
	t.Equal("description", got.Description, "Greets a person by name")
	t.Equal("path", got.Path, filepath.Join(t.Dir(), ".opencode", "skills", "greet", "SKILL.md"))
	t.Contains("content", got.Content, "Say hello, then the name.")
}

func references(t *runner.T) {
	type reference struct{ Name, Path, Description string }
	scene.Activated(t)
	want := []reference{{"docs", filepath.Join(t.Dir(), "docs"), "The guide"}}
	t.Equal("references", runner.Data[[]reference](t, "GET /api/reference"), want)
}

func webSearch(t *runner.T) {
	type (
		provider struct{ ID, Name string }
		result   struct{ URL, Title string }
		answer   struct {
			ProviderID string
			Results    []result
		}
		query struct {
			Query      string `json:"query"`
			ProviderID string `json:"providerID"`
		}
	)
	scene.Activated(t)
	providers := runner.Data[[]provider](t, "GET /api/websearch/provider")
	if !slices.Contains(providers, provider{"shelf", "Shelf"}) {
		t.Fatalf("the plugin's provider is not listed")
	}
	got := runner.Data[answer](t, "POST /api/websearch", runner.JSON(query{"owls", "shelf"}))
	t.Equal("answer", got, answer{"shelf", []result{{"https://example.com/", "About owls"}}})
	t.Call(http.StatusBadRequest, "POST /api/websearch", runner.JSON(query{"owls", "absent"}))
	got = runner.Data[answer](t, "POST /api/websearch", runner.JSON(query{"bats", "shelf"}))
	t.Equal("answer to another query", got.Results, []result{{"https://example.com/", "About bats"}})
	t.Call(http.StatusBadRequest, "POST /api/websearch", runner.JSON(query{"owls", "shelf"}), scene.Elsewhere(t))
	t.Shows("POST /api/websearch", "query", "providerID", "location")
}
