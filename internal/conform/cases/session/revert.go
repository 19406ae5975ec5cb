package session

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	stageRevert  = "POST /api/session/{sessionID}/revert/stage"
	clearRevert  = "DELETE /api/session/{sessionID}/revert"
	commitRevert = "POST /api/session/{sessionID}/revert/commit"
)

// scratch has no name, so each case that changes files gets its own.
var scratch = &runner.Location{Git: true, Files: runner.Files{"notes.txt": "before\n"}}

var revertCases = []runner.Case{
	{ID: "session/diff", Claim: "A session's diff shows the files that a turn changed.", Location: scratch, Run: diff},
	{ID: "session/revert/stage-clear-commit", Claim: "Staging a revert undoes a turn's files, clearing restores them, and committing drops the turn's messages.", Location: scratch, Run: revert},
	{ID: "session/revert/busy", Claim: "A session cannot be reverted while it runs a turn.", Run: revertBusy},
}

type fileDiff struct {
	File      string `json:"file"`
	Status    string `json:"status"`
	Additions int    `json:"additions"`
	Deletions int    `json:"deletions"`
}

type boundary struct {
	MessageID string `json:"messageID"`
}

func diff(t *runner.T) {
	const op = "GET /api/session/{sessionID}/diff"
	s := scene.New(t)
	t.WriteFile("notes.txt", scene.Surrounded("before"))
	first := s.Turn("edit", scene.Write("notes.txt", scene.Surrounded("after")))
	edited := fileDiff{File: "notes.txt", Status: "modified", Additions: 1, Deletions: 1}
	res := t.Call(http.StatusOK, op, s.Path())
	t.Contains("the patch", string(res.Body), `-before\n+after\n`)
	t.Equal("context by default", scene.Unchanged(t, op, s.Path()), "1 2 3 4 5 6 7 8 9 10")
	t.Equal("context of no line", scene.Unchanged(t, op, s.Path(), runner.Query("context", "0")), "")
	t.Equal("context of two lines", scene.Unchanged(t, op, s.Path(), runner.Query("context", "2")), "4 5 6 7")

	second := s.Turn("add", scene.Write("other.txt", "a\nb\n"))
	added := fileDiff{File: "other.txt", Status: "added", Additions: 2}
	t.Equal("diff of the last turn", runner.Data[[]fileDiff](t, op, s.Path()), []fileDiff{added})
	t.Equal("diff of the first turn", runner.Data[[]fileDiff](t, op, s.Path(), runner.Query("from", first)), []fileDiff{edited})
	t.Equal("diff of both turns", runner.Data[[]fileDiff](t, op, s.Path(), runner.Query("from", first), runner.Query("to", second)), []fileDiff{edited, added})
	t.Shows(op, "from", "to", "context")
}

func revert(t *runner.T) {
	s := scene.New(t)
	kept := s.Turn("keep")
	undone := s.Turn("undo", scene.Write("new.txt", "written\n"))
	written := func() bool { return t.Exists("new.txt") }
	stage := func() {
		type staging struct{ MessageID, Snapshot string }
		staged := runner.Data[staging](t, stageRevert, s.Path(), runner.JSON(boundary{undone}))
		t.Equal("staged boundary", staged.MessageID, undone)
		t.Equal("revert in the event", scene.Await[struct{ Revert staging }](s, "session.revert.staged").Revert, staged)
		t.Equal("boundary on the session", s.Info().Revert.MessageID, undone)
		t.True(!written(), "staging left the turn's file in place")
	}
	t.True(written(), "the turn wrote no file")

	t.Call(http.StatusOK, stageRevert, s.Path(), runner.JSON(struct {
		boundary
		Files bool `json:"files"`
	}{boundary{kept}, false}))
	s.Await("session.revert.staged")
	t.Equal("earlier boundary on the session", s.Info().Revert.MessageID, kept)
	t.True(written(), "staging without files undid the turn's file")

	stage()
	s.Do(clearRevert)
	s.Await("session.revert.cleared")
	s.Settle(scene.Succeeded) // clearing wakes the session, for work that waited
	t.Equal("boundary after clearing", s.Info().Revert.MessageID, "")
	t.True(written(), "clearing did not bring the turn's file back")

	stage()
	s.Do(commitRevert)
	t.Equal("boundary in the event", scene.Await[struct{ To string }](s, "session.revert.committed").To, undone)
	t.Equal("history after committing", scene.Outline(s.Messages()), []string{"user keep", "assistant ok", "idle"})
	t.True(!written(), "committing brought the turn's file back")
	t.Shows(stageRevert, "messageID", "files")
}

func revertBusy(t *runner.T) {
	s := scene.New(t)
	hold := s.Busy("work")
	scene.Refuses(t, http.StatusConflict, "SessionBusyError", stageRevert, s.Path(), runner.JSON(boundary{s.Last("user").ID}))
	hold.Release()
	s.Settle(scene.Succeeded)
	t.Equal("boundary", s.Info().Revert.MessageID, "")
}
