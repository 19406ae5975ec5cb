package v1

import (
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var fileCases = []runner.Case{{
	ID:    "v1/file/list",
	Claim: "Listing gives a folder's direct children, and finding gives files by name.",
	Run:   listFiles,
}, {
	ID:    "v1/file/read",
	Claim: "Reading gives a text file as it is on disk.",
	Run: func(t *runner.T) {
		file := runner.Body[struct{ Content string }](t, "GET /file/content", runner.Query("path", "note.txt"))
		t.About("GET /file/content").Equal("content", file.Content, t.ReadFile("note.txt"))
	},
}, {
	ID:    "v1/file/search",
	Claim: "Searching gives the file and line of each match.",
	Tools: []string{"rg"},
	Run:   searchText,
}, {
	ID:       "v1/file/changes",
	Claim:    "A patch can be applied to the working copy, and shows in both status lists and both diffs.",
	Location: &runner.Location{Git: true, Files: runner.Files{"note.txt": "one\n"}},
	Run:      changes,
}}

type (
	node   struct{ Path, Type string }
	change struct {
		File, Status         string
		Additions, Deletions int
	}
)

func listFiles(t *runner.T) {
	t.Equal("children of docs", runner.Body[[]node](t, "GET /file", runner.Query("path", "docs")), []node{{"docs/needle.txt", "file"}})
	t.Eventually("needle.txt is found", func() bool {
		return slices.Contains(runner.Body[[]string](t, "GET /find/file", runner.Query("query", "needle")), "docs/needle.txt")
	})
}

func searchText(t *runner.T) {
	type text struct{ Text string }
	type match struct {
		Path text
		Line int `json:"line_number"`
	}
	t.Equal("matches", runner.Body[[]match](t, "GET /find", runner.Query("pattern", "A need+le")), []match{{text{"docs/needle.txt"}, 2}})
}

func changes(t *runner.T) {
	type patch struct {
		Patch string `json:"patch"`
	}
	const hunk = "--- a/note.txt\n+++ b/note.txt\n@@ -1 +1,2 @@\n one\n+two\n"
	t.Equal("branch", runner.Body[struct{ Branch string }](t, "GET /vcs").Branch, "main")
	t.True(runner.Body[struct{ Applied bool }](t, "POST /vcs/apply", runner.JSON(patch{hunk})).Applied, "the patch is not applied")
	t.Equal("patched file", t.ReadFile("note.txt"), "one\ntwo\n")

	want := []change{{"note.txt", "modified", 1, 0}}
	t.Equal("status", runner.Body[[]change](t, "GET /vcs/status"), want)
	t.Equal("diff", runner.Body[[]change](t, "GET /vcs/diff", runner.Query("mode", "git")), want)
	t.Contains("raw diff", string(t.Call(http.StatusOK, "GET /vcs/diff/raw").Body), hunk)
	t.About("GET /file/status").Equal("files in file.status", len(runner.Body[[]node](t, "GET /file/status")), 1)
}
