package mutanttest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/proxytest"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// tap passes every message of the document's operations through an edit, one at a time.
func tap(spec *api.Model, change edit) proxytest.Sabotage {
	var mu sync.Mutex
	pass := func(m message) []message {
		mu.Lock()
		defer mu.Unlock()
		return change(m)
	}
	return func(w http.ResponseWriter, r *http.Request, real *proxytest.Upstream) {
		op, _ := spec.Match(r.Method, r.URL.EscapedPath())
		if op == nil {
			real.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		asked := sha256.Sum256(fmt.Append(nil, r.RequestURI, r.Header))
		sent := pass(message{Side: request, Source: op.String(), Query: r.URL.RawQuery, Header: r.Header, Body: string(body)})[0]
		r.URL.RawQuery, r.Header = sent.Query, sent.Header
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(sent.Body)), int64(len(sent.Body))

		switch op.Transport {
		case api.WebSocket:
			real.ServeHTTP(w, r)
		case api.SSE:
			proxytest.EditFrames(func() proxytest.FrameEdit { return editEvents(op, pass) })(w, r, real)
		default:
			proxytest.Tamper(func(res *httptest.ResponseRecorder) {
				got := pass(message{Side: answer, Source: op.String(), Asked: asked, Status: res.Code, Header: res.Header().Clone(), Body: res.Body.String()})[0]
				clear(res.Header())
				maps.Copy(res.Header(), got.Header)
				res.Code, res.Body = got.Status, bytes.NewBufferString(got.Body)
			})(w, r, real)
		}
	}
}

func editEvents(op *api.Operation, pass edit) proxytest.FrameEdit {
	return func(w io.Writer, frame string) error {
		data, _ := strings.CutPrefix(strings.TrimSpace(frame), "data: ")
		var payload struct{ Type string }
		if json.Unmarshal([]byte(data), &payload) != nil {
			return proxytest.Write(w, frame) // a comment
		}
		var frames []string
		for _, m := range pass(message{Side: event, Source: op.Events().Variant("", payload.Type).Name, Body: data}) {
			frames = append(frames, "data: "+m.Body+"\n\n")
		}
		return proxytest.Write(w, frames...)
	}
}
