package reread

import (
	"net/http"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var processCases = []runner.Case{
	{ID: "reread/pty", Claim: "A PTY and the list of them follow a new title.", Unix: true, Run: pty},
	{ID: "reread/shell", Claim: "A command's status and output follow what it does.", Unix: true, Run: shell},
	{ID: "reread/terminal", Claim: "A terminal, its snapshot and its session's list follow its output and its size.", Unix: true, Run: terminal},
}

func pty(t *runner.T) {
	const one = "/api/pty/{ptyID}"
	id := runner.Data[identified](t, "POST /api/pty", body(`{"command": "/bin/cat", "title": "`+older+`"}`)).ID
	t.Cleanup(func() { t.Try("DELETE "+one, runner.Path(id)) })
	atOnce(t, "a new title", func() { t.Call(http.StatusOK, "PUT "+one, runner.Path(id), body(`{"title": "`+newer+`"}`)) },
		view{"GET " + one, runner.Path(id), older, newer},
		view{"GET /api/pty", nil, older, newer})
}

// waiting returns a script that, once release is called, prints a word which the script itself lacks.
// It is to be run in the folder.
func waiting(t *runner.T) (folder, script string, release func()) {
	folder = t.NewDir(runner.Location{})
	file := filepath.Join(folder, "word")
	return folder, "until [ -s word ]; do sleep 0.05; done; cat word", func() { t.WriteFile(file, newer+"\n") }
}

func shell(t *runner.T) {
	type command struct {
		Command string `json:"command"`
		Cwd     string `json:"cwd"`
	}
	folder, script, release := waiting(t)
	id := runner.Path(runner.Data[identified](t, "POST /api/shell", runner.JSON(command{script, folder})).ID)
	inTime(t, "the command's end", release,
		view{"GET /api/shell/{id}", id, `"running"`, `"exited"`},
		view{"GET /api/shell/{id}/output", id, "", newer})
}

// terminal leaves its terminal to end with the seal, since removing one disturbs calls about others.
func terminal(t *runner.T) {
	type command struct {
		Command string   `json:"command"`
		Args    []string `json:"args"`
		Cwd     string   `json:"cwd"`
		Title   string   `json:"title"`
		Env     struct{} `json:"env"`
	}
	const ofSession, one = "/api/experimental/session/{sessionID}/terminal", "/api/experimental/persistent-pty/{ptyID}"
	folder, script, release := waiting(t)
	s := scene.New(t)
	made := runner.JSON(command{Command: "/bin/sh", Args: []string{"-c", script + "; exec cat"}, Cwd: folder, Title: "reread"})
	id := runner.Path(runner.Data[identified](t, "POST "+ofSession, s.Path(), made).ID)
	inTime(t, "new output", release, view{"GET " + one + "/snapshot", id, "", newer})
	atOnce(t, "a new size", func() { t.Call(http.StatusOK, "PUT "+one, id, body(`{"size": {"cols": 91, "rows": 24}}`)) },
		view{"GET " + one, id, `"cols":80`, `"cols":91`},
		view{"GET " + ofSession, s.Path(), `"cols":80`, `"cols":91`})
}
