package mockmodel

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"
)

// Serve answers on a listener until ctx ends, and then hangs up on every
// caller, held or not.
func (m *Model) Serve(ctx context.Context, listener net.Listener) error {
	server := &http.Server{Handler: m, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// control guards the routes through which another process drives the mock. A
// web page can point its own name at loopback, and must not read the prompts.
func control(handle http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		if addr, err := netip.ParseAddr(host); host != "localhost" && (err != nil || !addr.IsLoopback()) {
			writeError(w, Reply{Status: http.StatusForbidden, Text: "address the mock model as 127.0.0.1 or localhost"})
			return
		}
		handle(w, r)
	}
}

func (m *Model) serveRequests(w http.ResponseWriter, _ *http.Request) {
	m.mu.Lock()
	requests := append([]Request{}, m.requests...)
	m.mu.Unlock()
	writeJSON(w, http.StatusOK, struct {
		Requests []Request `json:"requests"`
	}{requests})
}

func (m *Model) serveHold(w http.ResponseWriter, r *http.Request) {
	hold := m.holds[r.PathValue("name")]
	if hold == nil {
		known := slices.Sorted(maps.Keys(m.holds))
		writeError(w, Reply{Status: http.StatusNotFound, Text: fmt.Sprintf("the script has no hold %q; it has %q", r.PathValue("name"), known)})
		return
	}
	if r.Method == http.MethodPost {
		hold.Release()
	} else if hold.Reached(r.Context()) != nil {
		return
	}
	w.WriteHeader(http.StatusNoContent)
}
