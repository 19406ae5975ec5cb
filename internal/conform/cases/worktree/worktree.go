// Package worktree holds the cases about a Project's inventory of Worktrees, the directories that the server
// manages for it, and about the strategies that make and remove them.
package worktree

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// repository is shared: each case puts its Worktrees below a parent folder of its own.
var repository = &runner.Location{Name: "worktrees", Git: true, Files: runner.Files{"note.txt": "Has worktrees.\n"}}

// Cases returns the family's cases.
func Cases() []runner.Case {
	return []runner.Case{{
		ID:       "worktree/lifecycle",
		Claim:    "A Worktree is made under the parent and name that are asked for, belongs to its Project, and can be removed.",
		Location: repository,
		Run:      lifecycle,
	}, {
		ID:       "worktree/explicit-project",
		Claim:    "The inventory is addressed by a projectID, which location.get gives; it holds the main checkout.",
		Location: repository,
		Run:      explicitProject,
	}, {
		ID:       "worktree/source",
		Claim:    "A Worktree starts from the checkout or the branch that is asked for, in the Project that is named.",
		Location: repository,
		Run:      source,
	}, {
		ID:       "worktree/dirty",
		Claim:    "A Worktree with changes is removed only by force.",
		Location: repository,
		Run:      dirty,
	}, {
		ID:       "worktree/refresh",
		Claim:    "Refreshing finds a worktree that git itself made.",
		Location: &runner.Location{Git: true, Files: runner.Files{"note.txt": "Is refreshed.\n"}},
		Run:      refresh,
	}, {
		ID:       "worktree/strategy",
		Claim:    "The strategy that a Project's plugin registers makes its Worktrees, is recorded, and removes them.",
		Location: &runner.Location{Git: true, Files: fixture.Strategy},
		Run:      strategy,
	}}
}

const removeOp = "DELETE /api/worktree"

type (
	entry    struct{ Directory, Strategy string }
	creation struct {
		ProjectID string `json:"projectID"`
		Directory string `json:"directory,omitempty"`
		Name      string `json:"name,omitempty"`
		From      string `json:"from,omitempty"`
		Branch    string `json:"branch,omitempty"`
	}
	removal struct {
		ProjectID string `json:"projectID"`
		Directory string `json:"directory"`
		Force     bool   `json:"force"`
	}
)

func projectOf(t *runner.T, dir string) string {
	return runner.Body[struct{ Project struct{ ID string } }](t, "GET /api/location", runner.In(dir)).Project.ID
}

func create(t *runner.T, body creation) string {
	return runner.Body[entry](t, "POST /api/worktree", runner.JSON(body)).Directory
}

func holds(t *runner.T, project string, want entry) bool {
	return slices.Contains(runner.Body[[]entry](t, "GET /api/worktree", runner.Query("projectID", project)), want)
}

func lifecycle(t *runner.T) {
	project, parent := projectOf(t, t.Dir()), t.NewDir(runner.Location{})
	dir := create(t, creation{ProjectID: project, Directory: parent, Name: "feature"})
	t.Equal("directory", dir, filepath.Join(parent, "feature"))
	t.Events().Await("worktree.updated", runner.Containing(project))
	t.True(t.Exists(filepath.Join(dir, "note.txt")), "the Worktree is not checked out")
	t.True(holds(t, project, entry{dir, "git"}), "the Worktree is not listed with the strategy git")
	t.True(projectOf(t, dir) == project, "the Worktree resolves to another Project")
	t.Equal("directory for a name that is taken", create(t, creation{ProjectID: project, Directory: parent, Name: "feature"}), dir+"-2")

	t.Call(http.StatusNoContent, removeOp, runner.JSON(removal{project, dir, false}))
	t.True(!t.Exists(dir), "the removed Worktree is still on disk")
	t.True(!holds(t, project, entry{dir, "git"}), "the removed Worktree is still listed")
}

func source(t *runner.T) {
	project, parent := projectOf(t, t.Dir()), t.NewDir(runner.Location{})
	ahead := create(t, creation{ProjectID: project, Directory: parent, Name: "ahead"})
	t.Git(ahead, "commit", "--allow-empty", "--message", "First")
	t.Git(ahead, "branch", "first")
	t.Git(ahead, "commit", "--allow-empty", "--message", "Second")

	parent = filepath.Join(parent, "further")
	for commit, body := range map[string]creation{"First": {Branch: "first"}, "Second": {From: ahead}} {
		body.ProjectID, body.Directory, body.Name = project, parent, commit
		dir := create(t, body)
		t.Equal("directory", dir, filepath.Join(parent, commit))
		t.Equal("commit that is checked out", t.Git(dir, "log", "-1", "--format=%s"), commit)
		t.Call(http.StatusNotFound, removeOp, runner.JSON(removal{"absent", dir, false}))
		t.Call(http.StatusNoContent, removeOp, runner.JSON(removal{project, dir, false}))
		t.True(!t.Exists(dir) && t.Exists(ahead), "the removal did not take the Worktree that it named, and that alone")
	}
	t.Call(http.StatusNotFound, "POST /api/worktree", runner.JSON(creation{ProjectID: "absent", Directory: parent}))
	t.Shows("POST /api/worktree", "projectID", "directory", "name", "from", "branch")
	t.Shows(removeOp, "projectID", "directory")
}

func explicitProject(t *runner.T) {
	t.True(holds(t, projectOf(t, t.Dir()), entry{Directory: t.Dir()}), "the main checkout is not listed")
	ambient := runner.Header("x-opencode-directory", t.Dir())
	t.Call(http.StatusBadRequest, "GET /api/worktree", ambient, runner.Invalid())
	t.Call(http.StatusNotFound, "GET /api/worktree", ambient, runner.Query("projectID", "absent"))
	t.Shows("GET /api/worktree", "projectID")
}

func dirty(t *runner.T) {
	project := projectOf(t, t.Dir())
	dir := create(t, creation{ProjectID: project})
	t.True(strings.HasPrefix(dir, t.Home()), "without a parent, the Worktree is not in the server's data folder")
	work := filepath.Join(dir, "unsaved.txt")
	t.WriteFile(work, "Unsaved work.\n")

	var refusal struct{ Data struct{ ForceRequired bool } }
	t.Call(http.StatusBadRequest, removeOp, runner.JSON(removal{project, dir, false})).Decode(&refusal)
	t.True(refusal.Data.ForceRequired, "the refusal does not ask for force")
	t.True(t.Exists(work), "the refused removal lost a file")
	t.Call(http.StatusNoContent, removeOp, runner.JSON(removal{project, dir, true}))
	t.True(!t.Exists(dir), "the Worktree is still on disk after a forced removal")
	t.Shows(removeOp, "force")
}

func refresh(t *runner.T) {
	project := projectOf(t, t.Dir())
	scene.Activated(t)
	dir := filepath.Join(t.NewDir(runner.Location{}), "by-git")
	t.Git(t.Dir(), "worktree", "add", "--detach", dir)
	t.Call(http.StatusNotFound, "POST /api/worktree/refresh", runner.JSON(creation{ProjectID: "absent"}))
	t.Call(http.StatusNoContent, "POST /api/worktree/refresh", runner.JSON(creation{ProjectID: project}))
	t.True(holds(t, project, entry{dir, "git"}), "git's worktree is not listed after a refresh")
	t.Shows("POST /api/worktree/refresh", "projectID")
}

func strategy(t *runner.T) {
	project := projectOf(t, t.Dir())
	scene.Activated(t)
	dir := create(t, creation{ProjectID: project, Directory: t.NewDir(runner.Location{}), Name: "plain"})
	t.True(t.Exists(filepath.Join(dir, "made-by")), "the plugin's strategy did not make the Worktree")
	t.True(holds(t, project, entry{dir, "folders"}), "the Worktree is not listed with the plugin's strategy")
	t.Call(http.StatusNoContent, removeOp, runner.JSON(removal{project, dir, false}))
	t.True(t.Exists(dir+".removed"), "the recorded strategy did not remove the Worktree")
}
