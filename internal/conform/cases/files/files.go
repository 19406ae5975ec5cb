// Package files holds the cases that list, find, read, write and watch the files of a Location.
package files

import (
	"net/http"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

const (
	read  = "GET /api/fs/read/*"
	find  = "GET /api/fs/find"
	write = "POST /api/experimental/fs/write"

	octets = "application/octet-stream"
	binary = "\x00\xff\x01\xfe0123"
)

// tree is shared: a case writes only below out/, and under a name of its own.
var tree = &runner.Location{Name: "tree", Git: true, Files: runner.Files{
	"note.txt":             "A note.\n",
	"data.bin":             binary,
	"docs/guide.md":        "A guide.\n",
	"docs/deep/ü ber.bin":  binary,
	"docs/deep/needle.txt": "A needle.\n",
	"out/watched.txt":      "Before.\n",
	"out/witness.txt":      "Before.\n",
}}

// Cases returns the family's cases.
func Cases() []runner.Case {
	return slices.Concat(readCases, []runner.Case{{
		ID:       "files/list",
		Claim:    "Listing gives a folder's direct children, with paths relative to the Location.",
		Location: tree,
		Run:      list,
	}, {
		ID:       "files/find/repository",
		Claim:    "Finding ranks the best match first, and obeys type and limit.",
		Location: tree,
		Run:      findInRepository,
	}, {
		ID:       "files/find/plain-folder",
		Claim:    "Finding works outside a repository too.",
		Tools:    []string{"rg"},
		Location: plainFolder,
		Run:      findInPlainFolder,
	}, {
		ID:       "files/find/without-ripgrep",
		Claim:    "Finding outside a repository works, or fails as the document says, on an offline machine without rg.",
		Profile:  scene.NewMachine,
		Location: plainFolder,
		Run:      findInPlainFolder,
	}, {
		ID:       "files/write/bytes",
		Claim:    "Writing stores the body byte for byte, makes missing folders and answers with the absolute path.",
		Location: tree,
		Run:      writeBytes,
	}, {
		ID:       "files/write/directory",
		Claim:    "Writing to a directory is refused as a bad request.",
		Location: tree,
		Run: func(t *runner.T) {
			t.Call(http.StatusBadRequest, write, runner.Query("path", "out"), runner.Bytes(octets, []byte("x")))
		},
	}, {
		ID:       "files/watch",
		Claim:    "A change to a watched file raises filesystem.changed, and a watch can be ended.",
		Needs:    []string{"POST /api/experimental/fs/watch"},
		Location: tree,
		Run:      watch,
	}})
}

var plainFolder = &runner.Location{Name: "plain-folder", Files: runner.Files{"deep/needle.txt": "A needle.\n"}}

type entry struct{ Path, Type string }

func entries(t *runner.T, op string, opts ...runner.Option) []entry {
	found := runner.Data[[]entry](t, op, opts...)
	for i := range found {
		found[i].Path = filepath.ToSlash(found[i].Path)
	}
	return found
}

func list(t *runner.T) {
	const op = "GET /api/fs/list"
	got := entries(t, op, runner.Query("path", "docs"))
	t.Equal("children of docs", got, []entry{{"docs/deep/", "directory"}, {"docs/guide.md", "file"}})
	t.True(slices.Contains(entries(t, op), entry{"note.txt", "file"}), "without a path, the Location's own files are not listed")
	t.Call(http.StatusNotFound, op, runner.Query("path", "absent"))
	t.Shows(op, "path")
}

// best waits for the first match, since the server indexes a Location in the background.
func best(t *runner.T, query string, opts ...runner.Option) []entry {
	opts = append(opts, runner.Query("query", query), runner.Query("limit", "1"))
	var found []entry
	t.Eventually("a match for "+query, func() bool {
		found = entries(t, find, opts...)
		return len(found) > 0
	})
	return found
}

func findInRepository(t *runner.T) {
	t.Equal("best file", best(t, "needle.txt", runner.Query("type", "file")), []entry{{"docs/deep/needle.txt", "file"}})
	t.Equal("best directory", best(t, "deep", runner.Query("type", "directory")), []entry{{"docs/deep/", "directory"}})
	matches := func(opts ...runner.Option) []entry {
		return entries(t, find, append(opts, runner.Query("query", "deep"))...)
	}
	t.Equal("matches up to a limit", len(matches(runner.Query("limit", "2"))), 2)
	for _, kind := range []string{"file", "directory"} {
		kinds := scene.Each(matches(runner.Query("type", kind)), func(e entry) string { return e.Type })
		t.Equal("types of the matches for a "+kind, slices.Compact(kinds), []string{kind})
	}
	t.Equal("best file of another Location", best(t, "mcp-server.mjs", runner.In(scene.OtherRepository(t))), []entry{{"mcp-server.mjs", "file"}})
	t.Shows(find, "query", "type", "limit", "location")
}

func findInPlainFolder(t *runner.T) {
	t.Equal("best match", best(t, "needle.txt"), []entry{{"deep/needle.txt", "file"}})
}

func writeBytes(t *runner.T) {
	const name = "out/new/written.bin"
	written := runner.Data[struct{ Path string }](t, write, runner.Query("path", name), runner.Bytes(octets, []byte(binary)))
	t.Equal("path", written.Path, filepath.Join(t.Dir(), name))
	t.Equal("content on disk", t.ReadFile(name), binary)
	other := t.NewDir(*plainFolder)
	t.Call(http.StatusOK, write, runner.In(other), runner.Query("path", "out/other.bin"), runner.Bytes(octets, []byte("other")))
	t.Equal("content in another Location", t.ReadFile(filepath.Join(other, "out", "other.bin")), "other")
	t.True(!t.Exists("out/other.bin"), "the file of another Location was written to the case's")
	t.Shows(write, "path", "body", "location")
}

func watch(t *runner.T) {
	const (
		start, end    = "POST /api/experimental/fs/watch", "DELETE /api/experimental/fs/watch"
		name, witness = "out/watched.txt", "out/witness.txt"
	)
	target := func(path string) runner.Option {
		return runner.JSON(struct {
			Path string `json:"path"`
		}{path})
	}
	change := func(path, content string) runner.Event {
		t.WriteFile(path, content)
		return t.Events().Await("filesystem.changed", runner.InDir(t.Dir()), runner.Containing(filepath.Base(path)))
	}
	changes := func() int {
		return len(t.Events().Seen(runner.OfType("filesystem.changed"), runner.Containing("watched.txt")))
	}
	scene.Activated(t)
	t.Call(http.StatusNotFound, start, target("../absent/outside.txt"))
	t.Call(http.StatusNotFound, start, target(name), scene.Elsewhere(t))
	t.Call(http.StatusNoContent, start, target(name))
	t.Call(http.StatusNoContent, start, target(witness))
	t.Call(http.StatusNoContent, end, target(name), scene.Elsewhere(t))
	t.Equal("changed file", runner.EventData[struct{ File string }](t, change(name, "After.\n")).File, filepath.Join(t.Dir(), name))

	// A change to the witness shows that the events of all before it have come.
	t.Call(http.StatusNoContent, end, target(name))
	change(witness, "After.\n")
	before := changes()
	t.WriteFile(name, "Unseen.\n")
	// One write may raise several, and those of the first are not yet all taken.
	for range len(t.Events().Seen(runner.OfType("filesystem.changed"), runner.Containing("witness.txt"))) {
		change(witness, "Last.\n")
	}
	t.Equal("changes seen once the watch has ended", changes()-before, 0)
	t.Call(http.StatusNoContent, end, target(witness))
	t.Shows(start, "path", "location")
	t.Shows(end, "path", "location")
}
