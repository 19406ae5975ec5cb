package suite_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/coder/websocket"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

// upstream is the real server behind a proxy.
type upstream struct {
	http.Handler
	server *launcher.Server
	client *http.Client
}

func newUpstream(server *launcher.Server) *upstream {
	target, _ := url.Parse(server.URL)
	transport := server.Seal.Transport()
	transport.DisableCompression = true
	return &upstream{server: server, client: &http.Client{Transport: transport}, Handler: &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding")
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
}

// A sabotage answers a request in the real server's place.
type sabotage func(w http.ResponseWriter, r *http.Request, real *upstream)

// proxy applies a sabotage to the requests that match "METHOD /glob", or to all for "".
func proxy(real *upstream, route string, apply sabotage) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ok, _ := path.Match(route, r.Method+" "+r.URL.Path); ok || route == "" {
			apply(w, r, real)
		} else {
			real.ServeHTTP(w, r)
		}
	})
}

func answer(status int, mediaType, body string) sabotage {
	return func(w http.ResponseWriter, _ *http.Request, _ *upstream) {
		w.Header()["Content-Type"] = nil
		if mediaType != "" {
			w.Header().Set("Content-Type", mediaType)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// tamper changes the real answer.
func tamper(change func(*httptest.ResponseRecorder)) sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *upstream) {
		got := httptest.NewRecorder()
		real.ServeHTTP(got, r)
		change(got)
		for name, values := range got.Header() {
			w.Header()[name] = values
		}
		w.Header().Del("Content-Length")
		w.WriteHeader(got.Code)
		_, _ = got.Body.WriteTo(w)
	}
}

func replaceInBody(pattern, with string) sabotage {
	re := regexp.MustCompile(pattern)
	return tamper(func(res *httptest.ResponseRecorder) {
		res.Body = bytes.NewBufferString(re.ReplaceAllString(res.Body.String(), with))
	})
}

func changeStatus(from, to int) sabotage {
	return tamper(func(res *httptest.ResponseRecorder) {
		if res.Code == from {
			res.Code = to
		}
	})
}

// changeRequest lets the real server answer another request than the one sent.
func changeRequest(change func(r *http.Request, real *upstream)) sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *upstream) {
		change(r, real)
		real.ServeHTTP(w, r)
	}
}

func withoutQuery(name string) sabotage {
	return changeRequest(func(r *http.Request, _ *upstream) {
		query := r.URL.Query()
		query.Del(name)
		r.URL.RawQuery = query.Encode()
	})
}

func stall(_ http.ResponseWriter, r *http.Request, _ *upstream) {
	_, _ = io.Copy(io.Discard, r.Body) // until it is read, a hang-up goes unnoticed
	<-r.Context().Done()
}

// endless sends a start, then a piece for as long as anyone reads.
func endless(mediaType, start, piece string) sabotage {
	return func(w http.ResponseWriter, _ *http.Request, _ *upstream) {
		w.Header().Set("Content-Type", mediaType)
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, piece)
		}
	}
}

// errEnd ends a stream or socket from within an edit.
var errEnd = errors.New("end")

// A frameEdit writes what is sent in place of one frame of an event stream.
type frameEdit func(w io.Writer, frame string) error

// editFrames makes a new edit for each connection.
func editFrames(newEdit func() frameEdit) sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *upstream) {
		out, _ := http.NewRequestWithContext(r.Context(), r.Method, real.server.URL+r.URL.RequestURI(), nil)
		out.Header.Set("Authorization", r.Header.Get("Authorization"))
		res, err := real.client.Do(out)
		if err != nil {
			return
		}
		defer func() { _ = res.Body.Close() }()
		w.Header().Set("Content-Type", res.Header.Get("Content-Type"))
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

// onEvent edits the frames of one event type, and passes the others on.
func onEvent(eventType string, edit frameEdit) sabotage {
	return editFrames(func() frameEdit {
		return func(w io.Writer, frame string) error {
			if isEvent(frame, eventType) {
				return edit(w, frame)
			}
			return write(w, frame)
		}
	})
}

func replaceInEvent(eventType, pattern, with string) sabotage {
	re := regexp.MustCompile(pattern)
	return onEvent(eventType, func(w io.Writer, frame string) error { return write(w, re.ReplaceAllString(frame, with)) })
}

func isEvent(frame, eventType string) bool { return strings.Contains(frame, `"type":"`+eventType+`"`) }

func write(w io.Writer, texts ...string) error {
	_, err := io.WriteString(w, strings.Join(texts, ""))
	return err
}

// client is the proxy's end of a WebSocket.
type client struct {
	ctx context.Context
	*websocket.Conn
}

func (c client) text(s string) error   { return c.Write(c.ctx, websocket.MessageText, []byte(s)) }
func (c client) binary(s string) error { return c.Write(c.ctx, websocket.MessageBinary, []byte(s)) }

// socketEdit replaces what passes through a WebSocket. A nil part passes it on.
type socketEdit struct {
	text, binary func(c client, data string) error // from the server
	close        func(c client, code websocket.StatusCode)
	dropInput    bool
}

func (e socketEdit) apply(w http.ResponseWriter, r *http.Request, real *upstream) {
	ctx := r.Context()
	server, _, err := websocket.Dial(ctx, real.server.URL+r.URL.RequestURI(), &websocket.DialOptions{
		HTTPClient: real.client, HTTPHeader: http.Header{"Authorization": r.Header["Authorization"]},
	})
	if err != nil {
		real.ServeHTTP(w, r)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		_ = server.CloseNow()
		return
	}
	var wg sync.WaitGroup
	wg.Go(func() {
		defer func() { _ = server.CloseNow() }()
		for {
			kind, data, err := conn.Read(ctx)
			if err != nil || !e.dropInput && server.Write(ctx, kind, data) != nil {
				return
			}
		}
	})
	e.relay(client{ctx, conn}, server)
	_ = conn.CloseNow()
	wg.Wait()
}

func (e socketEdit) relay(c client, server *websocket.Conn) {
	for {
		kind, data, err := server.Read(c.ctx)
		switch code := websocket.CloseStatus(err); {
		case code > 0 && e.close != nil:
			e.close(c, code)
		case code > 0:
			_ = c.Close(code, "")
		case err != nil:
		case kind == websocket.MessageText && e.text != nil:
			err = e.text(c, string(data))
		case kind == websocket.MessageBinary && e.binary != nil:
			err = e.binary(c, string(data))
		default:
			err = c.Write(c.ctx, kind, data)
		}
		if err != nil {
			return
		}
	}
}
