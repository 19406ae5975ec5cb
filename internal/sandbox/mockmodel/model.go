// Package mockmodel stands in for a model provider, so that a real opencode
// server can run whole turns with no network and no key.
//
// A request is one call from the server to the provider. A match picks
// requests by their session or content, never by their position among all
// requests, so many callers can share one mock. A reply is what the mock
// answers. A hold keeps a reply's stream open until its owner releases it.
// A request that nobody scripted gets a harmless default for its kind.
package mockmodel

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
)

// These bound the memory of a mock that runs for long, which forgets its oldest
// requests. A whole conformance run makes a few hundred.
const (
	maxRecorded      = 4096
	maxRecordedBytes = 256 << 20
)

// Model is the provider. It is safe for concurrent use.
type Model struct {
	mux *http.ServeMux
	// holds are those that a script file names. Only Load writes the map.
	holds map[string]*Hold

	mu       sync.Mutex
	scripts  []*script
	requests []Request
	recorded int // the bytes of their bodies
	serial   int
	// arrived is closed and replaced whenever a request is recorded.
	arrived chan struct{}
}

type script struct {
	match   Match
	replies []Reply
	// byStep scripts are never used up; see [Model.Rule].
	byStep bool
}

// New returns a mock that gives every request its default reply.
func New() *Model {
	m := &Model{mux: http.NewServeMux(), holds: map[string]*Hold{}, arrived: make(chan struct{})}
	m.mux.HandleFunc("POST /v1/chat/completions", m.serveChat)
	m.mux.HandleFunc("POST /v1/images/generations", m.serveImage)
	m.mux.HandleFunc("POST /v1/systemone", m.serveDecision)
	m.mux.HandleFunc("GET /mock/requests", control(m.serveRequests))
	m.mux.HandleFunc("GET /mock/holds/{name}/reached", control(m.serveHold))
	m.mux.HandleFunc("POST /mock/holds/{name}/release", control(m.serveHold))
	m.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeError(w, Reply{Status: http.StatusNotFound, Text: "the mock model does not serve " + r.Method + " " + r.URL.Path})
	})
	return m
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) { m.mux.ServeHTTP(w, r) }

// Queue answers the next requests that match with replies, in order, each
// once. Of several scripts that match a request, the oldest one answers.
func (m *Model) Queue(match Match, replies ...Reply) {
	m.add(&script{match: match, replies: slices.Clone(replies)})
}

// Rule answers every request that matches, for ever: the first step of a turn
// gets replies[0], the step after its tool results replies[1], and so on.
// Later steps are left to other scripts or the default, so a turn always ends.
func (m *Model) Rule(match Match, replies ...Reply) {
	m.add(&script{match: match, replies: slices.Clone(replies), byStep: true})
}

func (m *Model) add(s *script) {
	if len(s.replies) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.scripts = append(m.scripts, s)
}

// Requests returns the requests so far that match, oldest first.
func (m *Model) Requests(match Match) []Request {
	found, _ := m.matching(match)
	return found
}

// All returns the requests so far, of every kind, oldest first.
func (m *Model) All() []Request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// Await returns the nth request that matches, counting from 1, once it has
// arrived.
func (m *Model) Await(ctx context.Context, match Match, n int) (Request, error) {
	for {
		found, arrived := m.matching(match)
		if len(found) >= n {
			return found[n-1], nil
		}
		select {
		case <-arrived:
		case <-ctx.Done():
			return Request{}, fmt.Errorf("the model got %d of %d awaited requests (%s): %w", len(found), n, match, context.Cause(ctx))
		}
	}
}

func (m *Model) matching(match Match) (found []Request, arrived <-chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, req := range m.requests {
		if match.matches(req) {
			found = append(found, req)
		}
	}
	return found, m.arrived
}

// take records a request and returns its reply, with a number that no other
// request of this mock has.
func (m *Model) take(req Request) (Reply, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.serial++
	req.Reply = m.replyTo(req)
	m.requests, m.recorded = append(m.requests, req), m.recorded+len(req.Body)
	for len(m.requests) > maxRecorded || m.recorded > maxRecordedBytes {
		m.recorded -= len(m.requests[0].Body)
		m.requests[0], m.requests = Request{}, m.requests[1:]
	}
	close(m.arrived)
	m.arrived = make(chan struct{})
	return req.Reply, m.serial
}

func (m *Model) replyTo(req Request) Reply {
	for i, s := range m.scripts {
		if !s.match.matches(req) {
			continue
		}
		if s.byStep {
			if step := req.step(); step < len(s.replies) {
				return s.replies[step]
			}
			continue
		}
		reply := s.replies[0]
		if s.replies = s.replies[1:]; len(s.replies) == 0 {
			m.scripts = slices.Delete(m.scripts, i, i+1)
		}
		return reply
	}
	return defaultReply(req.Kind)
}
