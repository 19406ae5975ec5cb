package session

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const (
	exportSession = "GET /api/experimental/session/{sessionID}/export"
	importSession = "POST /api/experimental/session/import"
)

var transferCases = []runner.Case{
	{ID: "session/transfer/round-trip", Claim: "An export, imported once the session is gone, gives back the same session and history.", Run: roundTrip},
	{ID: "session/transfer/sanitized", Claim: "A sanitized export keeps the history's shape and none of its text.", Run: sanitized},
	{ID: "session/transfer/message-ids-taken", Claim: "Importing messages whose ids another session has is a conflict.", Run: importCopy},
	{
		ID:       "session/stats",
		Claim:    "The statistics of a Project count its sessions, prompts, steps, tokens and tool calls, in a range of time and by the days of a time zone.",
		Location: &runner.Location{Files: runner.Files{"counted.txt": "x\n"}}, // a Project that no other case counts towards
		Run:      stats,
	},
}

// transcript passes an export on untouched.
type transcript struct {
	Info     json.RawMessage   `json:"info"`
	Messages []json.RawMessage `json:"messages"`
	Location *scene.Place      `json:"location,omitempty"`
}

func export(t *runner.T, s *scene.Session) transcript {
	exported := runner.Data[transcript](t, exportSession, s.Path())
	exported.Location = &scene.Place{Directory: t.Dir()}
	return exported
}

func roundTrip(t *runner.T) {
	s := annotated(t)
	s.Turn("look", scene.Read("README.md"))
	history := s.Messages()
	exported := export(t, s)
	t.Equal("exported messages", len(exported.Messages), len(history))
	scene.Refuses(t, http.StatusConflict, "ConflictError", importSession, runner.JSON(exported))

	project := s.Info().ProjectID
	s.Remove()
	imported := runner.Data[scene.Info](t, importSession, runner.JSON(exported))
	t.Equal("id", imported.ID, s.ID)
	t.Equal("Project", imported.ProjectID, project)
	scene.SameJSON(t, "metadata", imported.Metadata, parentMetadata)
	t.Equal("history", s.Messages(), history)
	s.Remove()
	exported.Info = bytes.Replace(exported.Info, []byte(`"conformance"`), []byte(`"abridged"`), 1)
	exported.Messages, exported.Location.Directory = exported.Messages[:1], scene.OtherDir(t)
	t.Equal("directory", imported.Location.Directory, t.Dir())
	imported = runner.Data[scene.Info](t, importSession, runner.JSON(exported))
	t.Equal("title of another import", imported.Title, "abridged")
	t.Equal("its directory", imported.Location.Directory, exported.Location.Directory)
	t.Equal("its history", scene.Outline(s.Messages()), []string{"user look"})
	t.Shows(importSession, "info", "messages", "location")
}

func sanitized(t *runner.T) {
	s := scene.Create(t, scene.Options{Title: "confidential title"})
	s.Turn("confidential question", mockmodel.Say("confidential answer"))
	res := t.Call(http.StatusOK, exportSession, s.Path(), runner.Query("sanitize", "true"))
	var body struct {
		Data struct {
			Messages []scene.Message `json:"messages"`
		} `json:"data"`
	}
	res.Decode(&body)
	t.Equal("kinds of the exported messages", scene.Kinds(body.Data.Messages), []string{"user", "assistant", "idle"})
	t.True(!strings.Contains(string(res.Body), "confidential"), "the sanitized export has the conversation's text")
	t.True(!strings.Contains(string(res.Body), t.Dir()), "the sanitized export has the session's directory")
	for _, plain := range []runner.Option{runner.All(), runner.Query("sanitize", "false")} {
		t.Contains("an export that is not sanitized", string(t.Call(http.StatusOK, exportSession, s.Path(), plain).Body), "confidential answer")
	}
	t.Shows(exportSession, "sanitize")
}

func importCopy(t *runner.T) {
	s := scene.New(t)
	s.SwitchAgent("plan")
	exported := export(t, s)
	spare := scene.New(t)
	spare.Remove()
	exported.Info = bytes.ReplaceAll(exported.Info, []byte(s.ID), []byte(spare.ID))
	t.Call(http.StatusConflict, importSession, runner.JSON(exported))
}
