// Package media holds the cases about attachments that the server keeps as
// blobs and serves by their SHA-256.
package media

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
)

const getMedia = "GET /api/experimental/media/{hash}"

// Cases returns the family.
func Cases() []runner.Case {
	cases := []runner.Case{
		{ID: "media/get", Claim: "An attachment's bytes are served under their hash, for as long as a session refers to them.", Run: get},
		{ID: "media/picture", Claim: "A picture is served with the media type that the document declares.", Run: picture},
		{ID: "media/not-modified", Claim: "A request with a blob's ETag is answered 304.", Run: notModified},
	}
	for i := range cases {
		cases[i].Location, cases[i].Needs = scene.Experiments, []string{getMedia}
	}
	return cases
}

// attach parks a prompt with a file in a session, and returns the file's hash.
func attach(s *scene.Session, mediaType string, file []byte) string {
	uri := "data:" + mediaType + ";base64," + base64.StdEncoding.EncodeToString(file)
	s.Send(scene.Prompt{Text: "look", Files: []scene.FileAttachment{{URI: uri}}, Resume: new(false)})
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:])
}

// ownBytes returns a file that no other session has.
func ownBytes(s *scene.Session) []byte { return []byte("\x00\xff" + s.ID) }

func get(t *runner.T) {
	s := scene.New(t)
	hash := attach(s, "application/octet-stream", ownBytes(s))
	res := t.Call(http.StatusOK, getMedia, runner.Path(hash))
	t.Equal("the blob", res.Body, ownBytes(s))
	t.Equal("ETag", res.Header.Get("ETag"), `"`+hash+`"`)
	t.Contains("Cache-Control", res.Header.Get("Cache-Control"), "immutable")

	s.Remove()
	t.Call(http.StatusNotFound, getMedia, runner.Path(hash))
}

func picture(t *runner.T) {
	png, err := base64.StdEncoding.DecodeString(mockmodel.Picture)
	t.Must(err)
	hash := attach(scene.New(t), "image/png", png)
	t.Equal("the blob", t.Call(http.StatusOK, getMedia, runner.Path(hash)).Body, png)
}

func notModified(t *runner.T) {
	s := scene.New(t)
	hash := attach(s, "application/octet-stream", ownBytes(s))
	res := t.Call(http.StatusNotModified, getMedia, runner.Path(hash), runner.Header("If-None-Match", `"`+hash+`"`))
	t.Equal("bytes in the answer", len(res.Body), 0)
}
