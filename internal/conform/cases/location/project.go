package location

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var projectCases = []runner.Case{{
	ID:       "location/project/repository-root",
	Claim:    "Every Location in a repository resolves to one Project, whose canonical path is the repository's root.",
	Location: nested,
	Run:      repositoryRoot,
}, {
	ID:       "location/project/scopes-sessions",
	Claim:    "A session belongs to the Project that its Location resolves to, and is listed under its path there.",
	Location: nested,
	Run:      scopesSessions,
}, {
	ID:       "location/project/update",
	Claim:    "A Project's name and icon can be changed; that raises project.updated and shows in the list.",
	Location: nested,
	Run:      updateProject,
}, {
	ID:    "location/project/fields",
	Claim: "A Project has the canonical path, name, icon and setup command that it was last given.",
	Run:   projectFields,
}, {
	ID:    "location/project/icon-url",
	Claim: "A Project has the icon URL that it was last given.",
	Run:   iconURL,
}, {
	ID:       "location/project/listed",
	Claim:    "The Project of a resolved Location is a known Project.",
	ReadOnly: true,
	Run:      listedProject,
}}

const changeProject = "PATCH /api/project/{projectID}"

type icon struct {
	Color    string `json:"color,omitempty"`
	Override string `json:"override,omitempty"`
	URL      string `json:"url,omitempty"`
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
	id := resolve(t).Project.ID
	inner := scene.Create(t, scene.Options{Location: &scene.Place{Directory: filepath.Join(t.Dir(), awkward)}})
	t.True(inner.Info().ProjectID == id, "a session in a subfolder is not in the repository's Project")
	outer := scene.New(t)
	listed := func(opts ...runner.Option) []string {
		all := scene.IDs(runner.Data[[]scene.Info](t, scene.ListSessions, append(opts, runner.Query("project", id))...))
		return scene.Sorted(slices.DeleteFunc(all, func(id string) bool { return id != inner.ID && id != outer.ID })...)
	}
	t.Equal("sessions of the Project", listed(), scene.Sorted(inner.ID, outer.ID))
	t.Equal("sessions under a path", listed(runner.Query("subpath", awkward)), []string{inner.ID})
	t.Shows(scene.ListSessions, "subpath")
}

func updateProject(t *runner.T) {
	type update struct {
		Name string `json:"name"`
		Icon icon   `json:"icon"`
	}
	id := resolve(t).Project.ID
	change := runner.JSON(update{"Renamed project", icon{Color: "green"}})
	want := project{ID: id, Canonical: t.Dir(), VCS: "git", Name: "Renamed project", Icon: icon{Color: "green"}}

	t.Equal("updated Project", runner.Body[project](t, changeProject, runner.Path(id), change), want)
	event := t.Events().Await("project.updated", runner.Containing(want.Name))
	t.Equal("Project in the event", runner.EventData[project](t, event), want)
	t.Equal("Project in the list", listed(t, id), want)
	t.Call(http.StatusNotFound, changeProject, runner.Path("absent"), change)
}

func listedProject(t *runner.T) {
	want := resolve(t).Project
	t.Equal("canonical path in the list", listed(t, want.ID).Canonical, want.Canonical)
}

type settings struct {
	Canonical string `json:"canonical,omitempty"`
	Name      string `json:"name,omitempty"`
	Icon      icon   `json:"icon"`
	Commands  struct {
		Start string `json:"start"`
	} `json:"commands,omitzero"`
}

// ownProject returns a Project that no other case uses. A session makes one without opening its folder.
func ownProject(t *runner.T) string {
	if t.Attached() {
		t.Skipf("would leave one more project, which no route removes")
	}
	return scene.Create(t, scene.Options{Location: &scene.Place{Directory: t.NewDir(runner.Location{})}}).Info().ProjectID
}

func projectFields(t *runner.T) {
	type entry struct {
		ID string
		settings
	}
	id := ownProject(t)
	for _, word := range []string{"red", "blue"} {
		want := settings{Canonical: t.NewDir(runner.Location{}), Name: "The " + word + " one", Icon: icon{Color: word, Override: "data:," + word}}
		want.Commands.Start = "echo " + word
		t.Equal("updated Project", runner.Body[settings](t, changeProject, runner.Path(id), runner.JSON(want)), want)
		all := runner.Body[[]entry](t, "GET /api/project")
		t.Equal("Project in the list", fixture.Find(t, "the Project", all, func(e entry) bool { return e.ID == id }).settings, want)
	}
	t.Shows(changeProject, "canonical", "name", "icon", "commands")
}

func iconURL(t *runner.T) {
	id, want := ownProject(t), icon{URL: "data:,icon"}
	t.Call(http.StatusOK, changeProject, runner.Path(id), runner.JSON(settings{Icon: want}))
	t.About(changeProject).Equal("icon.url", listed(t, id).Icon.URL, want.URL)
}
