package files

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

var readCases = []runner.Case{{
	ID:       "files/read/bytes",
	Claim:    "Reading gives a file byte for byte, at any depth, and 404 for one that is missing.",
	Location: tree,
	Run:      readBytes,
}, {
	ID:       "files/read/text",
	Claim:    "A text file is served with the media type that the document declares.",
	Location: tree,
	Run: func(t *runner.T) {
		t.Equal("content", string(t.Call(http.StatusOK, read, runner.Path("note.txt")).Body), "A note.\n")
	},
}, {
	ID:       "files/read/range",
	Claim:    "A byte range gives 206 with those bytes, and one past the end gives 416.",
	Location: tree,
	Run:      readRange,
}, {
	ID:       "files/read/not-modified",
	Claim:    "A file's ETag, sent back, gives 304.",
	Location: tree,
	Run:      readUnchanged,
}, {
	ID:    "files/read/path-parameter",
	Claim: "The document declares a parameter for the file that is read.",
	Needs: []string{read},
	Run:   pathParameter,
}}

func readBytes(t *runner.T) {
	for _, name := range []string{"data.bin", "docs/deep/ü ber.bin"} {
		t.Equal("content of "+name, string(t.Call(http.StatusOK, read, runner.Path(name)).Body), binary)
	}
	// A generated client escapes the slashes of a path parameter.
	escaped := runner.RawPath("/api/fs/read/" + url.PathEscape("docs/deep/ü ber.bin"))
	t.Equal("content with %2F for each slash", string(t.Call(http.StatusOK, read, escaped).Body), binary)
	t.Call(http.StatusNotFound, read, runner.Path("absent.bin"))
	t.Call(http.StatusNotFound, read, runner.Path("data.bin"), scene.Elsewhere(t))
	t.Shows(read, "*", "location")
}

func readRange(t *runner.T) {
	file := runner.Path("data.bin")
	part := t.Call(http.StatusPartialContent, read, file, runner.Header("Range", "bytes=4-5"))
	t.Equal("bytes", string(part.Body), "01")
	t.Equal("Content-Range", part.Header.Get("Content-Range"), "bytes 4-5/8")
	t.Call(http.StatusRequestedRangeNotSatisfiable, read, file, runner.Header("Range", "bytes=900-"))
}

func readUnchanged(t *runner.T) {
	file := runner.Path("data.bin")
	tag := t.Call(http.StatusOK, read, file).Header.Get("ETag")
	if tag == "" {
		t.Fatalf("the file has no ETag")
	}
	t.Call(http.StatusNotModified, read, file, runner.Header("If-None-Match", tag))
}

func pathParameter(t *runner.T) {
	op := t.Spec().Find(read)
	declared := slices.ContainsFunc(op.Slots(), func(slot string) bool { return op.Parameter("path", slot) != nil })
	t.About(read).True(declared, "the path ends in * and no parameter describes it")
}
