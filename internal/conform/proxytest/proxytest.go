// Package proxytest is a proxy for tests, which makes a real server seem faulty.
package proxytest

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"regexp"
	"testing"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

// Upstream is the real server behind a proxy.
type Upstream struct {
	http.Handler
	Server *launcher.Server
	client *http.Client
}

func NewUpstream(server *launcher.Server) *Upstream {
	target, _ := url.Parse(server.URL)
	transport := server.Seal.Transport()
	transport.DisableCompression = true
	return &Upstream{Server: server, client: &http.Client{Transport: transport}, Handler: &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Del("Accept-Encoding")
		},
		ErrorHandler: func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) },
	}}
}

// A Sabotage answers a request in the real server's place.
type Sabotage func(w http.ResponseWriter, r *http.Request, real *Upstream)

// Proxy applies a sabotage to the requests that match "METHOD /glob", or to all for "".
func Proxy(real *Upstream, route string, apply Sabotage) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ok, _ := path.Match(route, r.Method+" "+r.URL.Path); ok || route == "" {
			apply(w, r, real)
		} else {
			real.ServeHTTP(w, r)
		}
	})
}

// Front is for runner.Options: it puts a faulty proxy, inside the seal, before each server that a run launches.
func Front(t testing.TB, route string, apply Sabotage) func(*launcher.Server) (string, error) {
	return func(server *launcher.Server) (string, error) {
		listener, err := server.Seal.Listen(0)
		if err != nil {
			return "", err
		}
		front := &http.Server{Handler: Proxy(NewUpstream(server), route, apply), ErrorLog: log.New(io.Discard, "", 0)}
		go func() { _ = front.Serve(listener) }()
		t.Cleanup(func() { _ = front.Close() })
		return "http://" + listener.Addr().String(), nil
	}
}

// After puts a sabotage in front of another one.
func (s Sabotage) After(inner Sabotage) Sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *Upstream) {
		behind := *real
		behind.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { inner(w, r, real) })
		s(w, r, &behind)
	}
}

func Answer(status int, mediaType, body string) Sabotage {
	return func(w http.ResponseWriter, _ *http.Request, _ *Upstream) {
		w.Header()["Content-Type"] = nil
		if mediaType != "" {
			w.Header().Set("Content-Type", mediaType)
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Tamper changes the real answer.
func Tamper(change func(*httptest.ResponseRecorder)) Sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *Upstream) {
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

func ReplaceInBody(pattern, with string) Sabotage {
	re := regexp.MustCompile(pattern)
	return Tamper(func(res *httptest.ResponseRecorder) {
		res.Body = bytes.NewBufferString(re.ReplaceAllString(res.Body.String(), with))
	})
}

func ChangeStatus(from, to int) Sabotage {
	return Tamper(func(res *httptest.ResponseRecorder) {
		if res.Code == from {
			res.Code = to
		}
	})
}

// ChangeRequest lets the real server answer another request than the one sent.
func ChangeRequest(change func(r *http.Request, real *Upstream)) Sabotage {
	return func(w http.ResponseWriter, r *http.Request, real *Upstream) {
		change(r, real)
		real.ServeHTTP(w, r)
	}
}

func WithoutQuery(name string) Sabotage {
	return ChangeRequest(func(r *http.Request, _ *Upstream) {
		query := r.URL.Query()
		query.Del(name)
		r.URL.RawQuery = query.Encode()
	})
}

func Stall(_ http.ResponseWriter, r *http.Request, _ *Upstream) {
	_, _ = io.Copy(io.Discard, r.Body) // until it is read, a hang-up goes unnoticed
	<-r.Context().Done()
}

// Endless sends a start, then a piece for as long as anyone reads.
func Endless(mediaType, start, piece string) Sabotage {
	return func(w http.ResponseWriter, _ *http.Request, _ *Upstream) {
		w.Header().Set("Content-Type", mediaType)
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, piece)
		}
	}
}
