// Package shell holds the cases about the non-interactive commands that a Location runs and whose output
// the server keeps.
package shell

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

// Cases returns the family's cases.
func Cases() []runner.Case {
	return []runner.Case{{
		ID:    "shell/exit",
		Claim: "A command's exit code and its output, both streams in one, are kept, and the output is paged by byte.",
		Unix:  true,
		Run:   exit,
	}, {
		ID:    "shell/remove",
		Claim: "A running command is listed until it is removed.",
		Unix:  true,
		Run:   remove,
	}, {
		ID:    "shell/timeout",
		Claim: "A command that outlasts its timeout is ended.",
		Unix:  true,
		Run:   timeout,
	}, {
		ID:    "shell/settings",
		Claim: "A command runs in the folder that is asked for, keeps its metadata, and belongs to one Location.",
		Unix:  true,
		Run:   settings,
	}, {
		ID:    "shell/missing-cwd",
		Claim: "A working directory that does not exist is refused as a bad request.",
		Run: func(t *runner.T) {
			body := command{Command: "echo", Cwd: filepath.Join(t.Dir(), "absent")}
			t.Call(http.StatusBadRequest, create, runner.JSON(body))
		},
	}}
}

const (
	create = "POST /api/shell"
	get    = "GET /api/shell/{id}"
	output = "GET /api/shell/{id}/output"
)

type (
	command struct {
		Command  string            `json:"command"`
		Cwd      string            `json:"cwd,omitempty"`
		Timeout  int               `json:"timeout,omitempty"`
		Metadata map[string]string `json:"metadata,omitempty"`
	}
	shell struct {
		ID, Status, Cwd string
		Exit            int
	}
	page struct {
		Output       string
		Cursor, Size int
	}
)

func start(t *runner.T, body command) string {
	id := runner.Data[shell](t, create, runner.JSON(body)).ID
	t.Events().Await("shell.created", runner.Containing(id))
	return id
}

func running(t *runner.T, id string) bool {
	return slices.ContainsFunc(runner.Data[[]shell](t, "GET /api/shell"), func(s shell) bool { return s.ID == id })
}

func exit(t *runner.T) {
	id := start(t, command{Command: "echo out; echo err >&2; exit 3"})
	t.Events().Await("shell.exited", runner.Containing(id))
	t.Equal("shell", runner.Data[shell](t, get, runner.Path(id)), shell{id, "exited", t.Dir(), 3})
	t.True(!running(t, id), "the command is listed after its exit")

	// The two streams are separate pipes, so either may come first.
	all := runner.Data[page](t, output, runner.Path(id))
	if all.Output != "out\nerr\n" && all.Output != "err\nout\n" {
		t.Fatalf("output: got %q, want a line of each stream", all.Output)
	}
	part := runner.Data[page](t, output, runner.Path(id), runner.Query("cursor", "4"), runner.Query("limit", "2"))
	t.Equal("page", part, page{all.Output[4:6], 6, 8})
	t.Shows(output, "cursor", "limit")
}

func remove(t *runner.T) {
	id := start(t, command{Command: "exec sleep 600"})
	t.True(running(t, id), "the running command is not listed")
	t.Call(http.StatusNoContent, "DELETE /api/shell/{id}", runner.Path(id))
	t.Events().Await("shell.deleted", runner.Containing(id))
	t.True(!running(t, id), "the removed command is still listed")
	t.Call(http.StatusNotFound, get, runner.Path(id))
}

func timeout(t *runner.T) {
	patient := start(t, command{Command: "exec sleep 600", Timeout: 600_000})
	id := start(t, command{Command: "exec sleep 600", Timeout: 50})
	t.Events().Await("shell.exited", runner.Containing(id))
	t.Equal("status", runner.Data[shell](t, get, runner.Path(id)).Status, "timeout")
	t.Call(http.StatusNoContent, "DELETE /api/shell/{id}", runner.Path(id))
	t.Equal("status within a longer timeout", runner.Data[shell](t, get, runner.Path(patient)).Status, "running")
	t.Call(http.StatusNoContent, "DELETE /api/shell/{id}", runner.Path(patient))
	t.Call(http.StatusNotFound, get, runner.Path(patient))
	t.Shows("DELETE /api/shell/{id}", "id")
	t.Shows(create, "timeout")
}

func settings(t *runner.T) {
	here, elsewhere, folder := runner.In(t.Dir()), scene.Elsewhere(t), t.NewDir(runner.Location{})
	for _, test := range []struct {
		in, notIn runner.Option
		command
		output string
	}{
		{here, elsewhere, command{Command: "pwd", Cwd: folder, Metadata: map[string]string{"from": "host"}}, folder + "\n"},
		{elsewhere, here, command{Command: `echo "in $(pwd)"`}, "in " + scene.OtherDir(t) + "\n"},
	} {
		id := runner.Data[shell](t, create, test.in, runner.JSON(test.command)).ID
		t.Events().Await("shell.exited", runner.Containing(id))
		t.Call(http.StatusNotFound, get, runner.Path(id), test.notIn)
		t.Call(http.StatusNotFound, output, runner.Path(id), test.notIn)
		t.Try("DELETE /api/shell/{id}", runner.Path(id), test.notIn)
		t.Equal("output", runner.Data[page](t, output, runner.Path(id), test.in).Output, test.output)
		t.Equal("metadata", runner.Data[command](t, get, runner.Path(id), test.in).Metadata, test.Metadata)
		t.Call(http.StatusNoContent, "DELETE /api/shell/{id}", runner.Path(id), test.in)
		t.Call(http.StatusNotFound, get, runner.Path(id), test.in)
	}
	t.Shows(create, "command", "cwd", "metadata")
	for _, op := range []string{create, get, output, "DELETE /api/shell/{id}"} {
		t.Shows(op, "location")
	}
}
