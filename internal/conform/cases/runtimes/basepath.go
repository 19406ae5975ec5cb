package runtimes

import (
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

const prefix = "/team/opencode"

var basePathCases = []runner.Case{{
	ID:      "runtimes/base-path/stripped",
	Claim:   "Behind a proxy that strips a base path, requests, the live stream and a terminal's WebSocket all work.",
	Runtime: runner.AnyRuntime,
	Unix:    true,
	Run:     stripped,
}, {
	ID:      "runtimes/base-path/forwarded",
	Claim:   "The server knows no base path: a request that keeps one gets the web page, even with X-Forwarded-Prefix.",
	Runtime: runner.AnyRuntime,
	Run:     forwarded,
}}

// routes are the operations that differ between the runtimes. Both have /api/pty.
type routes struct{ identity, stream string }

func routesOf(t *runner.T) routes {
	if t.Runtime() == runner.V1 {
		return routes{"/global/health", "/global/event"}
	}
	return routes{"/api/info", "/api/event"}
}

func proxyTo(t *runner.T) http.Handler {
	target, err := url.Parse(t.URL())
	t.Must(err)
	transport := t.Seal().Transport()
	t.Cleanup(transport.CloseIdleConnections)
	return &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(target)
			r.Out.Header.Set("X-Forwarded-Prefix", prefix)
		},
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0), // A stream that the case closes is no news.
	}
}

func stripped(t *runner.T) {
	type terminal struct {
		Command string `json:"command,omitempty"`
		Title   string `json:"title,omitempty"`
	}
	behind := t.At(fixture.Serve(t, http.StripPrefix(prefix, proxyTo(t)))+prefix, t.Password())
	t.Equal("version", runner.Body[struct{ Version string }](behind, "GET "+routesOf(t).identity).Version, t.Version())

	stream := behind.Stream("GET " + routesOf(t).stream)
	id := runner.Data[identified](behind, "POST /api/pty", runner.JSON(terminal{Command: "cat"})).ID
	// 1.x subscribes a moment after it has opened the stream, so the event is raised until it is seen.
	t.Eventually("an event comes through the proxy", func() bool {
		behind.Call(http.StatusOK, "PUT /api/pty/{ptyID}", runner.Path(id), runner.JSON(terminal{Title: "Proxied"}))
		return len(stream.Seen(runner.OfType("pty.updated"), runner.Containing(id))) > 0
	})

	socket := behind.Dial("GET /api/pty/{ptyID}/connect", runner.Path(id))
	socket.SendText("marco\n")
	for output := ""; !strings.Contains(output, "marco"); {
		output += string(socket.Next().Data)
	}
	behind.Call(http.StatusNoContent, "DELETE /api/pty/{ptyID}", runner.Path(id))
}

func forwarded(t *runner.T) {
	behind := t.At(fixture.Serve(t, proxyTo(t))+prefix, t.Password())
	res := behind.Raw(http.MethodGet, routesOf(t).identity)
	t.Equal("status", res.Status, http.StatusOK)
	t.Equal("media type", res.MediaType(), "text/html")
}
