package location

import (
	"net/http"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var projectCases = []runner.Case{{
	ID:       "location/project/repository-root",
	Claim:    "Every Location in a repository resolves to one Project, whose canonical path is the repository's root.",
	Location: nested,
	Run:      repositoryRoot,
}, {
	ID:       "location/project/scopes-sessions",
	Claim:    "A session belongs to the Project that its Location resolves to.",
	Location: nested,
	Run:      scopesSessions,
}, {
	ID:       "location/project/update",
	Claim:    "A Project's name and icon can be changed; that raises project.updated and shows in the list.",
	Location: nested,
	Run:      updateProject,
}, {
	ID:       "location/project/listed",
	Claim:    "The Project of a resolved Location is a known Project.",
	ReadOnly: true,
	Run:      listedProject,
}}

type icon struct {
	Color string `json:"color"`
}

type project struct {
	ID, Canonical, VCS, Name string
	Icon                     icon
}

func listed(t *runner.T, id string) project {
	projects := runner.Body[[]project](t, "GET /api/project")
	return fixture.Find(t, "the Location's Project", projects, func(p project) bool { return p.ID == id })
}

func repositoryRoot(t *runner.T) {
	root := resolve(t).Project
	t.Equal("canonical path", root.Canonical, t.Dir())
	t.Equal("version control", listed(t, root.ID).VCS, "git")
	t.True(resolve(t, runner.In(filepath.Join(t.Dir(), awkward))).Project == root, "a subfolder resolves to another Project")
	t.True(resolve(t, runner.NoLocation()).Project.ID != root.ID, "a folder outside the repository resolves to its Project")
}

func scopesSessions(t *runner.T) {
	type create struct {
		Location place `json:"location"`
	}
	inner := place{filepath.Join(t.Dir(), awkward)}
	session := runner.Data[struct{ ProjectID string }](t, "POST /api/session", runner.JSON(create{inner}))
	t.True(session.ProjectID == resolve(t).Project.ID, "a session in a subfolder is not in the repository's Project")
}

func updateProject(t *runner.T) {
	type update struct {
		Name string `json:"name"`
		Icon icon   `json:"icon"`
	}
	const op = "PATCH /api/project/{projectID}"
	id := resolve(t).Project.ID
	change := runner.JSON(update{"Renamed project", icon{"green"}})
	want := project{ID: id, Canonical: t.Dir(), VCS: "git", Name: "Renamed project", Icon: icon{"green"}}

	t.Equal("updated Project", runner.Body[project](t, op, runner.Path(id), change), want)
	event := t.Events().Await("project.updated", runner.Containing(want.Name))
	t.Equal("Project in the event", runner.EventData[project](t, event), want)
	t.Equal("Project in the list", listed(t, id), want)
	t.Call(http.StatusNotFound, op, runner.Path("absent"), change)
}

func listedProject(t *runner.T) {
	want := resolve(t).Project
	t.Equal("canonical path in the list", listed(t, want.ID).Canonical, want.Canonical)
}
