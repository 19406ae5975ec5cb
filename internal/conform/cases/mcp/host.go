package mcp

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/fixture"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// A host serves MCP over HTTP under any path, with the one tool wait. Under
// /stall/METHOD it never answers that method. It is an OAuth service too.
type host struct {
	url string

	mu       sync.Mutex
	openings map[string]opening // by path
	exchange url.Values         // the form that asked for a token
}

// An opening is how a client began.
type opening struct{ Method, Greeting string }

const greetingHeader = "X-Greeting"

func serve(t *runner.T) *host {
	h := &host{openings: map[string]opening{}}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /", h.call)
	mux.HandleFunc("GET /metadata", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"issuer": "http://%s", "authorization_endpoint": "http://%[1]s/sign-in", "token_endpoint": "http://%[1]s/redeem",
			"response_types_supported": ["code"], "code_challenge_methods_supported": ["S256"],
			"token_endpoint_auth_methods_supported": ["client_secret_post", "none"]}`, r.Host)
	})
	// It gives no token, since a new credential has every Location rebuild its catalogs.
	mux.HandleFunc("POST /redeem", func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm() // what is lacking shows as a mismatch
		h.mu.Lock()
		defer h.mu.Unlock()
		h.exchange = r.PostForm
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error": "invalid_request"}`)
	})
	h.url = fixture.Serve(t, mux)
	return h
}

func (h *host) config(path string) config {
	return config{Type: "remote", URL: h.url + path, OAuth: []byte("false")}
}

func (h *host) opening(path string) opening {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.openings[path]
}

func (h *host) exchanged() url.Values {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.exchange
}

func (h *host) call(w http.ResponseWriter, r *http.Request) {
	var m struct {
		ID     json.RawMessage
		Method string
		Params struct{ ProtocolVersion string }
	}
	if json.NewDecoder(r.Body).Decode(&m) != nil || m.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	h.mu.Lock()
	if _, begun := h.openings[r.URL.Path]; !begun {
		h.openings[r.URL.Path] = opening{m.Method, r.Header.Get(greetingHeader)}
	}
	h.mu.Unlock()

	outcome := `"error": {"code": -32601, "message": "no such method"}`
	switch {
	case r.URL.Path == "/stall/"+m.Method:
		<-r.Context().Done()
		return
	case m.Method == "initialize":
		outcome = fmt.Sprintf(`"result": {"protocolVersion": %q, "capabilities": {"tools": {}}, "serverInfo": {"name": "host", "version": "1"}}`, m.Params.ProtocolVersion)
	case m.Method == "tools/list":
		outcome = `"result": {"tools": [{"name": "wait", "description": "Waits.", "inputSchema": {"type": "object"}}]}`
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"jsonrpc": "2.0", "id": %s, %s}`, m.ID, outcome)
}
