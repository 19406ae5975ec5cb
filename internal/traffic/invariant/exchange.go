package invariant

import (
	"bytes"
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// exchange is a request that is being followed.
type exchange struct {
	m      *Memory
	op     *api.Operation // nil outside the document
	record *traffic.Record
	slots  map[string]string
	query  url.Values
	body   *value
	folder string
	// invalid marks one that breaks the document on purpose.
	invalid bool
	purpose

	sent tick
	// beside holds the writes that were under way when it was sent.
	beside []*exchange
	answer *value
	weight int
	place  place
}

// Sending implements traffic.Observer.
func (m *Memory) Sending(req *traffic.Request, record *traffic.Record) traffic.Follower {
	return m.sending(req, record)
}

// Live returns the observer for the request of the live stream, which has to be the server's first.
func (m *Memory) Live() traffic.Observer { return observer{m, purpose{isLive: true}} }

// purpose marks the memory's own exchanges.
type purpose struct{ isLive, readsBack bool }

type observer struct {
	m *Memory
	purpose
}

func (o observer) Sending(req *traffic.Request, record *traffic.Record) traffic.Follower {
	x := o.m.sending(req, record)
	x.purpose = o.purpose
	return x
}

func (m *Memory) sending(req *traffic.Request, record *traffic.Record) *exchange {
	x := &exchange{m: m, op: req.Operation, record: record, slots: map[string]string{}, query: req.Query, invalid: req.Invalid, body: cmp.Or(parse(req.Body), &value{})}
	values := req.Values
	if req.Path != "" {
		method := req.Method
		if x.op != nil {
			method = x.op.Method
		}
		path, query, _ := strings.Cut(req.Path, "?")
		x.op, values = m.options.Spec.Match(method, path)
		x.invalid = x.invalid || query != ""
	}
	if x.op == nil {
		return x
	}
	for i, name := range x.op.Slots() {
		x.slots[name] = values[i]
	}
	x.folder = x.query.Get("location[directory]")

	m.lock()
	defer m.mu.Unlock()
	x.sent = m.now
	if m.live == nil {
		return x
	}
	x.beside = slices.Clone(m.writing)
	if x.writes() {
		m.noteGifts(x)
		m.noteContest(x)
		m.writing = append(m.writing, x)
	}
	return x
}

func (x *exchange) writes() bool {
	return !slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, x.op.Method)
}

func (x *exchange) names(id string) bool {
	for _, value := range x.slots {
		if value == id {
			return true
		}
	}
	return false
}

// noteContest excuses a thing from ending once: two requests may each end it before either is done.
func (m *Memory) noteContest(x *exchange) {
	for _, other := range x.beside {
		for name, id := range x.slots {
			if other.names(id) && (other.op == x.op || name != "sessionID") {
				m.give(contested, id)
			}
		}
		if other.op == x.op && x.op.Method == http.MethodDelete {
			for _, s := range m.sessions {
				if parent := s.latest("parentID").value; parent != nothing && parent != anything {
					m.give(contested, s.id) // both may reach it through its parents
				}
			}
		}
	}
}

// since returns the time from which the exchange can have seen a thing. A write may
// announce what it does before that can be read, so one that was under way counts from its start.
func (x *exchange) since(t *thing) tick {
	since := x.sent
	for _, write := range x.beside {
		if write.names(t.id) || t.session != nil && write.names(t.session.id) {
			since = min(since, write.sent)
		}
	}
	return since
}

// Answered implements traffic.Follower.
func (x *exchange) Answered(a traffic.Answer) []traffic.Finding {
	if x.op == nil {
		return nil
	}
	if api.IsJSON(a.MediaType()) {
		x.answer, x.weight = parse(a.Body), 8*len(a.Body)
	}
	x.place = place{
		at:     traffic.Finding{Side: traffic.ServerSide, Operation: x.op.String(), Status: a.Status, In: traffic.InBody},
		record: func() *traffic.Record { return x.record },
	}
	var found []traffic.Finding
	if !x.invalid && !strings.Contains(x.op.Path, "/rpc/") {
		found = x.agreement(a.Status)
	}

	m := x.m
	m.lock()
	defer m.mu.Unlock()
	m.writing = slices.DeleteFunc(m.writing, func(w *exchange) bool { return w == x })
	switch {
	case x.isLive && a.Status == http.StatusOK && a.MediaType() == api.EventStream:
		m.live = x
	case m.live == nil || m.live.sent > x.sent || m.forgot > x.sent:
	case m.options.V1 && strings.HasPrefix(x.op.Path, "/api/"):
		// The preview of 2.x has things of its own, and another view of the others.
	case a.Status/100 == 2:
		m.succeeded(x)
	case a.Status == http.StatusNotFound:
		m.missed(x)
	}
	// Else each write would keep all that went before it alive.
	for i, write := range x.beside {
		x.beside[i] = &exchange{slots: write.slots, sent: write.sent}
	}
	return found
}

func (m *Memory) succeeded(x *exchange) {
	if x.writes() {
		m.expect(x)
	}
	if x.answer == nil || x.query.Has("sanitize") || strings.Contains(x.op.Path, "/rpc/") {
		return
	}
	m.references(x.place, x.answer, scope{session: x.slots["sessionID"], folder: cmp.Or(x.folder, x.answeredFolder()), weight: x.weight})
	// The history of 1.x is a log: it says how things were, not how they are.
	if !strings.HasPrefix(x.op.Path, "/sync/") {
		m.read(x)
	}
}

func (x *exchange) answeredFolder() string { return text(x.answer.At("/location/directory")) }

// Received implements traffic.Follower.
func (x *exchange) Received(e *traffic.Event) {
	if x.op == nil {
		return
	}
	m := x.m
	m.lock()
	defer m.mu.Unlock()
	if m.live != x {
		m.hearAgain(x, e)
		return
	}
	m.hear(x, e)
	if m.marker != "" && bytes.Contains(e.Raw, []byte(m.marker)) {
		m.marker = ""
	}
	m.wake()
}

// Ended implements traffic.Follower. Without the live stream nothing is borne out any more, and no claim is judged.
func (x *exchange) Ended() {
	m := x.m
	m.lock()
	defer m.mu.Unlock()
	if m.live == x {
		m.live, m.claims = nil, nil
		m.wake()
	}
}

func (m *Memory) wake() {
	if m.heardOne != nil {
		close(m.heardOne)
		m.heardOne = nil
	}
}
