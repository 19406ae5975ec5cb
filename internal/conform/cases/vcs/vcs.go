// Package vcs holds the cases about the version control of a Location, on real git repositories.
package vcs

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return []runner.Case{{
		ID:       "vcs/review",
		Claim:    "Branch, base, status and the three diffs, with any base and context, follow what git does to the repository.",
		Location: &runner.Location{Git: true, Files: runner.Files{"kept.txt": "one\n", "gone.txt": "one\n"}},
		Run:      review,
	}, {
		ID:       "vcs/init",
		Claim:    "A plain folder can be made a repository, once.",
		Tools:    []string{"git"},
		Location: &runner.Location{Files: runner.Files{"note.txt": "one\n"}},
		Run:      initialize,
	}}
}

const diff = "GET /api/vcs/diff"

type summary struct {
	Provider string
	Branch   struct{ Current string }
}

type change struct {
	File, Status         string
	Additions, Deletions int
}

// review is one story, since each step needs a repository in the state that the last one left.
func review(t *runner.T) {
	scene.Activated(t)
	trunk := runner.Data[summary](t, "GET /api/vcs")
	t.Equal("provider", trunk.Provider, "git")
	t.Equal("changes in a clean repository", len(changes(t, "GET /api/vcs/status")), 0)

	switchBranch(t, trunk.Branch.Current)
	t.WriteFile("committed.txt", "one\n")
	t.Git(t.Dir(), "add", "committed.txt")
	t.Git(t.Dir(), "commit", "-m", "Add a file")
	t.WriteFile("kept.txt", "one\ntwo\n")
	t.RemoveFile("gone.txt")
	compare(t, trunk.Branch.Current)
	contextLines(t)
	untrackedFolders(t)
}

func switchBranch(t *runner.T, trunk string) {
	t.Git(t.Dir(), "checkout", "-b", "topic", trunk)
	t.Events().Await("filesystem.changed", runner.InDir(t.Dir()), runner.Containing("HEAD"))
	t.Events().Await("vcs.branch.updated", runner.InDir(t.Dir()), runner.Containing(`"topic"`))
	t.Equal("current branch", runner.Data[summary](t, "GET /api/vcs").Branch.Current, "topic")
	t.Equal("base", runner.Data[struct{ Name string }](t, "GET /api/vcs/base").Name, trunk)

	branches := runner.Data[[]string](t, "GET /api/vcs/branch")
	t.Equal("branches", slices.Sorted(slices.Values(branches)), []string{trunk, "topic"})
	t.Equal("branches that match", runner.Data[[]string](t, "GET /api/vcs/branch", runner.Query("search", "top")), []string{"topic"})
	for limit := 1; limit <= len(branches); limit++ {
		t.Equal("branches up to a limit", runner.Data[[]string](t, "GET /api/vcs/branch", runner.Query("limit", strconv.Itoa(limit))), branches[:limit])
	}
	t.Shows("GET /api/vcs/branch", "search", "limit")
}

func compare(t *runner.T, trunk string) {
	committed := []change{{"committed.txt", "added", 1, 0}}
	working := []change{{"gone.txt", "deleted", 0, 1}, {"kept.txt", "modified", 1, 0}}
	base := runner.Query("base", trunk)

	t.Equal("status", changes(t, "GET /api/vcs/status"), working)
	t.Equal("working diff", changes(t, diff, runner.Query("mode", "working")), working)
	t.Equal("branch diff", changes(t, diff, runner.Query("mode", "branch"), base), slices.Concat(committed, working))
	t.Equal("committed diff", changes(t, diff, runner.Query("mode", "committed"), base), committed)
	for _, file := range runner.Data[[]struct{ Patch string }](t, diff, runner.Query("mode", "committed"), base) {
		t.Contains("patch", file.Patch, "\n+one\n")
	}
	t.Equal("committed diff against the branch itself", changes(t, diff, runner.Query("mode", "committed"), runner.Query("base", "topic")), []change{})
	t.Equal("working diff of another Location", changes(t, diff, runner.Query("mode", "working"), runner.In(scene.OtherRepository(t))), []change{})
	t.Shows(diff, "mode", "base", "location")
}

func contextLines(t *runner.T) {
	t.WriteFile("kept.txt", scene.Surrounded("before"))
	t.Git(t.Dir(), "commit", "--all", "-m", "Lengthen a file")
	t.WriteFile("kept.txt", scene.Surrounded("between"))
	t.Git(t.Dir(), "commit", "--all", "-m", "Change a line")
	t.WriteFile("kept.txt", scene.Surrounded("after"))
	for _, mode := range []string{"working", "branch", "committed"} {
		asked := runner.All(runner.Query("mode", mode), runner.Query("base", "HEAD~1"))
		t.Equal("context of two lines in the "+mode+" diff", scene.Unchanged(t, diff, asked, runner.Query("context", "2")), "4 5 6 7")
	}
	t.Equal("context of no line", scene.Unchanged(t, diff, runner.Query("mode", "working"), runner.Query("context", "0")), "")
	t.Shows(diff, "context")
}

func untrackedFolders(t *runner.T) {
	if !scene.Takes(t, diff, "untracked") {
		return
	}
	t.WriteFile("new/a.txt", "one\n")
	t.WriteFile("new/b.txt", "one\n")
	for untracked, want := range map[string][]string{"files": {"kept.txt", "new/a.txt", "new/b.txt"}, "folders": {"kept.txt", "new/"}} {
		got := changes(t, diff, runner.Query("mode", "working"), runner.Query("untracked", untracked))
		t.Equal("diff with untracked "+untracked, scene.Each(got, func(c change) string { return c.File }), want)
	}
	t.Shows(diff, "untracked")
}

func changes(t *runner.T, op string, opts ...runner.Option) []change {
	list := runner.Data[[]change](t, op, opts...)
	slices.SortFunc(list, func(a, b change) int { return strings.Compare(a.File, b.File) })
	return list
}

func initialize(t *runner.T) {
	scene.Activated(t)
	t.Call(http.StatusBadRequest, "POST /api/vcs/init", runner.Query("provider", "absent"))
	t.Call(http.StatusConflict, "POST /api/vcs/init", runner.In(scene.OtherRepository(t)))
	t.Equal("provider of a plain folder", runner.Data[summary](t, "GET /api/vcs").Provider, "")
	project := func() string {
		return runner.Body[struct{ Project struct{ ID string } }](t, "GET /api/location").Project.ID
	}
	before := project()

	t.Call(http.StatusNoContent, "POST /api/vcs/init")
	t.Events().Await("worktree.resolved", runner.InDir(t.Dir()))
	scene.Activated(t)
	t.Equal("provider", runner.Data[summary](t, "GET /api/vcs").Provider, "git")
	t.About("GET /api/location").True(project() != before, "the Location still resolves to the Project of the plain folder")
	t.Equal("status", changes(t, "GET /api/vcs/status"), []change{{"note.txt", "added", 1, 0}})
	t.Call(http.StatusConflict, "POST /api/vcs/init")
	t.Shows("POST /api/vcs/init", "provider", "location")
}
