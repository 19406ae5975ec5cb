package session

import (
	_ "embed"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

//go:embed attachment.yaml
var attachmentFile string

var writtenAttachments = casefile.Builtin(attachmentFile)

func attachmentCases() []runner.Case {
	return append(scene.Placed(scene.Workshop, writtenAttachments()), runner.Case{
		ID:       "session/prompt/file-source",
		Claim:    "Where the document declares it, the bytes that a prompt or a command attaches keep the source that they are given.",
		Location: scene.Workshop,
		Run:      fileSource,
	})
}

func fileSource(t *runner.T) {
	const field = "files[].source"
	if !scene.Takes(t, scene.SendPrompt, field) {
		t.Skipf("the document gives an attachment no source")
	}
	type source struct {
		Type string `json:"type"`
		URI  string `json:"uri,omitempty"`
	}
	type file struct {
		URI    string `json:"uri"`
		Source source `json:"source"`
	}
	type body struct {
		Name  string `json:"name,omitempty"`
		Text  string `json:"text"`
		Files []file `json:"files"`
	}
	s := scene.New(t)
	s.Busy("work")
	var want []source
	for _, from := range []source{{"uri", "file:///copied/note.txt"}, {Type: "inline"}} {
		files := []file{{"data:text/plain,a note", from}}
		t.Call(http.StatusOK, scene.SendPrompt, s.Path(), runner.JSON(body{Text: "look", Files: files}))
		s.Do(runCommand, runner.JSON(body{"shout", "look", files}))
		want = append(want, from, from)
	}
	var got []source
	for _, item := range runner.Data[[]struct{ Payload body }](t, "GET /api/session/{sessionID}/inbox", s.Path()) {
		got = append(got, scene.Each(item.Payload.Files, func(f file) source { return f.Source })...)
	}
	t.Equal("sources in the inbox", got, want)
	s.Interrupt()
	s.Settle(scene.Interrupted)
	t.Shows(scene.SendPrompt, field)
	t.Shows(runCommand, field)
}
