// Package testdocs gives tests real opencode documents without a download.
//
// npm-VERSION is a release's baseline, and npm-VERSION-restored the same with
// its Restore patch; npm-2.3.0-unstabilized is the API definition's output
// before duplicates are folded; served-VERSION is what that server serves.
// They are upstream's work, under the notice in testdata/NOTICE.
package testdocs

import (
	"compress/gzip"
	"embed"
	"io"
	"testing"
)

//go:embed testdata/*.gz
var files embed.FS

// Read returns the document of that name.
func Read(t testing.TB, name string) []byte {
	t.Helper()
	f, err := files.Open("testdata/" + name + ".json.gz")
	if err != nil {
		t.Fatal(err)
	}
	r, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(r)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
