package proxytest

import (
	"bufio"
	"errors"
	"io"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// ErrEnd ends a stream or socket from within an edit.
var ErrEnd = errors.New("end")

// A FrameEdit writes what is sent in place of one frame of an event stream.
type FrameEdit func(w io.Writer, frame string) error

// EditFrames makes a new edit for each connection.
func EditFrames(newEdit func() FrameEdit) Sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *Upstream) {
		out, _ := http.NewRequestWithContext(r.Context(), r.Method, real.Server.URL+r.URL.RequestURI(), nil)
		out.Header = r.Header.Clone()
		out.Header.Del("Accept-Encoding")
		res, err := real.client.Do(out)
		if err != nil {
			return
		}
		defer func() { _ = res.Body.Close() }()
		maps.Copy(w.Header(), res.Header)
		w.WriteHeader(res.StatusCode)
		if !api.IsEventStream(res.Header.Get("Content-Type")) {
			_, _ = io.Copy(w, res.Body)
			return
		}
		_ = http.NewResponseController(w).Flush()
		edit, lines := newEdit(), bufio.NewReader(res.Body)
		for frame := ""; ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			if frame += line; line != "\n" {
				continue
			}
			if edit(w, frame) != nil {
				return
			}
			_ = http.NewResponseController(w).Flush()
			frame = ""
		}
	}
}

// OnEvent edits the frames of one event type, and passes the others on.
func OnEvent(eventType string, edit FrameEdit) Sabotage {
	return EditFrames(func() FrameEdit {
		return func(w io.Writer, frame string) error {
			if IsEvent(frame, eventType) {
				return edit(w, frame)
			}
			return Write(w, frame)
		}
	})
}

func ReplaceInEvent(eventType, pattern, with string) Sabotage {
	re := regexp.MustCompile(pattern)
	return OnEvent(eventType, func(w io.Writer, frame string) error { return Write(w, re.ReplaceAllString(frame, with)) })
}

func IsEvent(frame, eventType string) bool { return strings.Contains(frame, `"type":"`+eventType+`"`) }

func Write(w io.Writer, texts ...string) error {
	_, err := io.WriteString(w, strings.Join(texts, ""))
	return err
}
