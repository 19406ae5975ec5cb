package invariant

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	// maxReadBacks bounds the reads of one settling. A whole run takes 300.
	maxReadBacks = 1000
	readers      = 4
	// lateness is how long after a marker an event may still come: the server sends some on a timer, of 100 ms for deltas.
	lateness = 1500 * time.Millisecond
)

// Settling says how a memory may use its server.
type Settling struct {
	// Client reaches the server. Its answers are not held against the document.
	Client traffic.Client
	// Case names the requests in their records.
	Case string
	// Reads reports whether an operation may be used to read back.
	Reads func(operation string) bool
	// Folder is where a marker session is made, or "" for the server's own.
	Folder string
	// Patience bounds each request and wait.
	Patience time.Duration
}

// Settle reads back what has changed since it was last read, waits until the
// live stream has caught up, and returns the breaches that no call has returned before.
//
// It waits only while a claim is open. The stream has caught up when it has
// delivered a marker, twice: the events of a session that is made for the purpose.
// If no marker can be made, as on a server that has stopped, open claims are not judged.
func (m *Memory) Settle(ctx context.Context, s Settling) []Breach {
	m.readBack(ctx, s)
	m.lock()
	upTo := m.now
	m.mu.Unlock()
	borneOut := func() bool {
		m.sweep()
		return !slices.ContainsFunc(m.claims, func(c claim) bool { return c.made < upTo && c.check() != undecided })
	}
	settled := m.await(ctx, lateness/10, borneOut) ||
		m.mark(ctx, s) && (m.await(ctx, lateness, borneOut) || m.mark(ctx, s))

	m.lock()
	defer m.mu.Unlock()
	m.claims = slices.DeleteFunc(m.claims, func(c claim) bool {
		if c.made < upTo && settled {
			m.note(c.check())
		}
		return c.made < upTo
	})
	for _, eventType := range slices.Sorted(maps.Keys(m.doubles)) {
		if b := m.doubles[eventType].breach(); b != nil {
			m.note(b)
			delete(m.doubles, eventType)
		}
	}
	breaches := m.breaches
	m.breaches = nil
	return breaches
}

// readBack stops at the first read without an answer, so that a server that hangs costs one wait.
func (m *Memory) readBack(ctx context.Context, s Settling) {
	s.Client.Observer = observer{m, purpose{readsBack: true}}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	reads := m.readBacks(s.Reads)
	var wg sync.WaitGroup
	for first := range readers {
		wg.Go(func() {
			for i := first; i < len(reads) && ctx.Err() == nil; i += readers {
				if _, err := s.do(ctx, reads[i]); err != nil {
					stop() // it is the cases' to report
				}
			}
		})
	}
	wg.Wait()
}

func (s Settling) do(ctx context.Context, req *traffic.Request) (*traffic.Response, error) {
	ctx, cancel := context.WithTimeout(ctx, s.Patience)
	defer cancel()
	req.Case = s.Case
	return s.Client.Do(ctx, req)
}

// readBacks returns the reads that would show something new. Their paths are filled in, so that the checker passes over them.
func (m *Memory) readBacks(may func(operation string) bool) (all []*traffic.Request) {
	m.lock()
	defer m.mu.Unlock()
	if m.live == nil {
		return nil
	}
	add := func(operation string, query url.Values, values ...string) {
		if op := m.options.Spec.Find(operation); op != nil && may(op.String()) && len(all) < maxReadBacks {
			all = append(all, &traffic.Request{Method: op.Method, Path: op.Fill(values), Query: query})
		}
	}
	running := false
	for _, s := range slices.Backward(m.sessions) {
		if !s.log.ours || s.loose {
			continue
		}
		stale := func(operation string, k kind) bool {
			return s.log.read[operation] < s.log.changed && s.ended == 0 &&
				slices.ContainsFunc(s.log.things, func(t *thing) bool { return t.kind == k && t.ended == 0 })
		}
		// On 1.x a read opens a folder, which is dear unless it is the session's.
		in := url.Values{"directory": {s.folder}}
		switch changed := s.log.changed > s.born && s.log.read[getSession] < s.log.changed; {
		case m.options.V1 && stale(listMessageV1, message) && m.mentions[mention{"server.instance.disposed", cleanFolder(s.folder)}] == nil:
			add(listMessageV1, in, s.id)
		case m.options.V1:
		case changed:
			add(getSession, nil, s.id)
			fallthrough
		default:
			if stale(listMessages, message) {
				add(listMessages, url.Values{"limit": {"200"}}, s.id)
			}
			if stale(listInbox, inboxItem) {
				add(listInbox, nil, s.id)
			}
			running = running || s.running().open()
		}
	}
	if running {
		add(listActive, nil)
	}
	return all
}

// await waits for a condition, which is tried after each event, and reports whether it came.
func (m *Memory) await(ctx context.Context, limit time.Duration, done func() bool) bool {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		m.lock()
		if m.heardOne == nil {
			m.heardOne = make(chan struct{})
		}
		ok, ended, next := done(), m.live == nil, m.heardOne
		m.mu.Unlock()
		if ok || ended {
			return ok
		}
		select {
		case <-next:
		case <-ctx.Done():
			return false
		}
	}
}

// mark makes and deletes a session, and reports whether the stream has delivered
// all that came before. The event of either will do, since a fault may hide one.
func (m *Memory) mark(ctx context.Context, s Settling) bool {
	type location struct {
		Directory string `json:"directory"`
	}
	marker := struct {
		ID       string    `json:"id,omitempty"`
		Title    string    `json:"title"`
		Location *location `json:"location,omitempty"`
	}{Title: rand.Text()}
	path, query := "/session", url.Values{}
	if !m.options.V1 {
		path, marker.ID = "/api/session", "ses_"+marker.Title
	}
	switch {
	case s.Folder != "" && m.options.V1:
		query.Set("directory", s.Folder)
	case s.Folder != "":
		marker.Location = &location{s.Folder}
	}
	body, _ := json.Marshal(marker) // it has only strings
	m.lock()
	m.marker = marker.Title
	m.mu.Unlock()

	s.Client.Observer = nil
	res, err := s.do(ctx, &traffic.Request{Method: http.MethodPost, Path: path, Query: query, MediaType: "application/json", Body: body})
	if err != nil || res.Status != http.StatusOK {
		return false
	}
	// A faulty server may answer with another session, which has to stay.
	if answer := parse(res.Body); m.options.V1 && text(answer.Get("title")) == marker.Title {
		marker.ID = text(answer.Get("id"))
	}
	if marker.ID != "" {
		_, _ = s.do(ctx, &traffic.Request{Method: http.MethodDelete, Path: path + "/" + url.PathEscape(marker.ID), Query: query})
	}
	return m.await(ctx, s.Patience, func() bool { return m.marker == "" })
}
