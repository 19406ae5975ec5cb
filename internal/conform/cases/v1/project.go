package v1

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var projectCases = []runner.Case{{
	ID:    "v1/project/current",
	Claim: "A directory resolves to its repository's Project, which is listed and can be renamed.",
	Run:   currentProject,
}, {
	ID:       "v1/project/init-git",
	Claim:    "A plain folder can be made a repository.",
	Tools:    []string{"git"},
	Location: &runner.Location{},
	Run:      initGit,
}, {
	ID:       "v1/project/worktree",
	Claim:    "A worktree can be made, reset to a clean state and removed.",
	Location: &runner.Location{Git: true, Files: runner.Files{"note.txt": "Has a worktree.\n"}},
	Run:      worktree,
}, {
	ID:       "v1/project/copy",
	Claim:    "A copy of a Project is among its directories until it is removed, and a session can move into it.",
	Location: &runner.Location{Git: true, Files: runner.Files{"note.txt": "Has a copy.\n"}},
	Run:      projectCopy,
}}

type (
	project struct{ ID, Worktree, VCS, Name string }
	place   struct {
		Directory string `json:"directory"`
	}
	named struct {
		Name string `json:"name"`
	}
)

func currentProject(t *runner.T) {
	current := runner.Body[project](t, "GET /project/current")
	t.Equal("root", current.Worktree, t.Dir())
	t.Equal("directory in the paths", runner.Body[place](t, "GET /path").Directory, t.Dir())
	t.Call(http.StatusOK, "PATCH /project/{projectID}", runner.Path(current.ID), runner.JSON(named{"Renamed"}))
	want := project{current.ID, t.Dir(), "git", "Renamed"}
	t.True(slices.Contains(runner.Body[[]project](t, "GET /project"), want), "the renamed Project is not listed")
}

func initGit(t *runner.T) {
	t.Equal("version control", runner.Body[project](t, "POST /project/git/init").VCS, "git")
	t.Equal("git's top level", filepath.Clean(t.Git(t.Dir(), "rev-parse", "--show-toplevel")), t.Dir())
}

func worktree(t *runner.T) {
	const route = "/experimental/worktree"
	made := runner.Body[place](t, "POST "+route, runner.JSON(named{"feature"}))
	t.Events().Await("worktree.ready", runner.InDir(made.Directory))
	t.Equal("worktrees", runner.Body[[]string](t, "GET "+route), []string{made.Directory})

	stray := filepath.Join(made.Directory, "stray.txt")
	t.WriteFile(stray, "")
	confirm(t, "POST "+route+"/reset", runner.JSON(made))
	t.True(!t.Exists(stray), "the reset left an untracked file")
	t.True(t.Exists(filepath.Join(made.Directory, "note.txt")), "the worktree is not checked out")

	confirm(t, "DELETE "+route, runner.JSON(made))
	t.True(!t.Exists(made.Directory), "the removed worktree is still on disk")
}

func projectCopy(t *runner.T) {
	type (
		creation struct {
			place
			Strategy string `json:"strategy"`
		}
		removal struct {
			place
			Force bool `json:"force"`
		}
		move struct {
			SessionID   string `json:"sessionID"`
			Destination place  `json:"destination"`
		}
	)
	const route = "/experimental/project/{projectID}/copy"
	id := runner.Path(runner.Body[project](t, "GET /project/current").ID)
	made := runner.Body[place](t, "POST "+route, id, runner.JSON(creation{place{t.NewDir(runner.Location{})}, "git_worktree"}))
	listed := func() bool {
		return slices.Contains(runner.Body[[]place](t, "GET /project/{projectID}/directories", id), made)
	}
	t.Call(http.StatusNoContent, "POST "+route+"/refresh", id)
	t.True(listed(), "the copy is not among the Project's directories")

	c := open(t)
	t.Call(http.StatusNoContent, "POST /experimental/control-plane/move-session", runner.JSON(move{c.id, made}))
	c.await("session.next.moved")
	t.True(c.get().Directory == made.Directory, "the session has not moved")

	t.Call(http.StatusNoContent, "DELETE "+route, id, runner.JSON(removal{made, false}))
	t.True(!listed() && !t.Exists(made.Directory), "the removed copy is still there")
}
