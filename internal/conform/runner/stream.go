package runner

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// Stream is a case's view of an event stream. Its frames are checked as they
// arrive, and what is wrong with them is charged to the case FramesCase.
type Stream struct {
	t         *T
	source    *traffic.Stream
	operation string
	header    http.Header
	shared    bool
	start     int
	taken     *sync.Map // positions that Await has returned
}

// Filter picks events.
type Filter = func(Event) bool

// InSession picks the events of one session.
func InSession(id string) Filter {
	return func(e Event) bool { return e.SessionID == id }
}

// InDir picks the events of one Location. Many events name none.
func InDir(dir string) Filter {
	return func(e Event) bool { return e.Directory == dir }
}

// Containing picks the events whose JSON text holds text.
func Containing(text string) Filter {
	return func(e Event) bool { return bytes.Contains(e.Raw, []byte(text)) }
}

// OfType picks the events of any of these types.
func OfType(types ...string) Filter {
	return func(e Event) bool { return slices.Contains(types, e.Type) }
}

// Events returns the server's live stream. On a shared server it holds the
// events since the case began, those of other cases too; otherwise, those since
// the first call.
func (t *T) Events() *Stream {
	t.connected()
	t.mu.Lock()
	view := t.events[t.site]
	t.mu.Unlock()
	if view == nil {
		view = t.watchLive()
	}
	if view.source == nil {
		t.operation(t.run.liveOperation())
		t.stop(t.site.liveProblems[0], t.site.liveProblems[1:]...)
	}
	mine := *view
	mine.t = t
	return &mine
}

func (t *T) watchLive() *Stream {
	fresh := t.site.subscribe(t.Context())
	view := &Stream{source: t.site.live, operation: t.run.liveOperation(), shared: true, taken: &sync.Map{}}
	if view.source != nil && !fresh {
		view.start = view.source.Len()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.events[t.site] = view
	return view
}

// Stream opens a connection of the case's own to an SSE operation, and expects 200.
func (t *T) Stream(operation string, opts ...Option) *Stream {
	stream, _ := t.openStream(http.StatusOK, operation, opts)
	return stream
}

// NoStream expects an SSE operation to answer with another status than 200.
func (t *T) NoStream(status int, operation string, opts ...Option) *Response {
	_, res := t.openStream(status, operation, opts)
	return res
}

func (t *T) openStream(want int, operation string, opts []Option) (*Stream, *Response) {
	req := t.request(operation, opts)
	ctx, cancel := t.Bounded()
	defer cancel()
	source, answer, err := t.connected().Subscribe(ctx, &req.Request)
	if source != nil {
		t.Cleanup(source.Close)
	}
	res := t.settle(req, want, answer, err)
	if source == nil {
		if res.Status == http.StatusOK {
			t.stop(res.origin.mismatch(traffic.RuleMediaType, traffic.InContent, "status 200 is no event stream", ""))
		}
		return nil, res
	}
	if !req.paused {
		source.Resume()
	}
	return &Stream{t: t, source: source, operation: res.origin.operation, header: res.Header, taken: &sync.Map{}}, res
}

// Await returns the first event of a type, or of any if that is "", that passes
// the filters and was not returned before. It ends the case if none comes in
// time; other events and keep-alives do not extend the wait.
func (s *Stream) Await(eventType string, filters ...Filter) Event {
	return s.await(eventType, filters, s.taken)
}

// Peek is Await for any such event, and leaves it for a later Await.
func (s *Stream) Peek(eventType string, filters ...Filter) Event {
	return s.await(eventType, filters, &sync.Map{})
}

func (s *Stream) await(eventType string, filters []Filter, returned *sync.Map) Event {
	ctx, cancel := s.t.Bounded()
	defer cancel()
	for position := s.start; ; position++ {
		e, err := s.at(ctx, position)
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			s.missed(eventType, filters, err)
		}
		if eventType != "" && e.Type != eventType || !passes(*e, filters) {
			continue
		}
		if _, taken := returned.LoadOrStore(position, true); !taken {
			s.noteEvents(position)
			s.t.Logf("event %s", plain.Clip(string(e.Raw), 2000))
			return *e
		}
	}
}

// at ends the case if the event is no longer held, since a claim that some event
// did not come would otherwise pass.
func (s *Stream) at(ctx context.Context, position int) (*Event, error) {
	e, err := s.source.At(ctx, position)
	if errors.Is(err, traffic.ErrForgotten) {
		s.t.stop(s.mismatch(traffic.RuleUnchecked, "events: "+err.Error(), ""))
	}
	return e, err
}

func (s *Stream) mismatch(rule traffic.Rule, message, detail string) mismatch {
	return origin{operation: s.operation, record: s.source.Record()}.mismatch(rule, traffic.InEvent, message, detail)
}

// Next returns the oldest event that was not returned before.
func (s *Stream) Next() Event { return s.Await("") }

func (s *Stream) missed(eventType string, filters []Filter, why error) {
	awaited := strings.TrimSpace("event " + eventType)
	if id := s.t.sessionPicked(filters); id != "" {
		awaited += " of session " + id
	}
	m := s.mismatch(ruleAbsent, awaited+" did not arrive", "")
	m.name = eventType
	if s.Ended() {
		m.message = "the stream ended before " + awaited
		s.t.mu.Lock()
		s.t.unanswered = true
		s.t.mu.Unlock()
	}
	came := Types(s.Seen(filters...))
	m.detail = fmt.Sprintf("%s: %v; the last to pass the filters: %v", awaited, why, came[max(0, len(came)-8):])
	if s.shared {
		m.record = nil // the request that should have raised the event says more
	}
	s.t.stop(m)
}

// sessionPicked finds which of the case's sessions the filters ask for, if one.
// Filters are plain functions, so it tries them on the ids in the transcript.
func (t *T) sessionPicked(filters []Filter) string {
	t.mu.Lock()
	steps := slices.Clone(t.steps)
	t.mu.Unlock()
	for _, filter := range filters {
		for _, s := range steps {
			for _, id := range s.record.SessionIDs() {
				if filter(Event{SessionID: id}) && !filter(Event{SessionID: id + "x"}) {
					return id
				}
			}
		}
	}
	return ""
}

// Seen returns the events so far that pass the filters, in order.
func (s *Stream) Seen(filters ...Filter) []Event {
	s.noteRead()
	var seen []Event
	for position, end := s.start, s.source.Len(); position < end; position++ {
		// The event has arrived, so there is no other error.
		if e, _ := s.at(s.t.Context(), position); passes(*e, filters) {
			seen = append(seen, *e)
		}
	}
	return seen
}

// AwaitEnd waits for the server to end the stream, and reports whether it ended
// the HTTP body properly.
func (s *Stream) AwaitEnd() (clean bool) {
	ctx, cancel := s.t.Bounded()
	defer cancel()
	for !s.Ended() {
		if _, _ = s.source.At(ctx, s.source.Len()); ctx.Err() != nil {
			s.t.stop(s.mismatch(ruleAbsent, "the stream did not end", context.Cause(ctx).Error()))
		}
	}
	return errors.Is(s.source.End(), io.EOF)
}

// Ended reports whether the stream has ended.
func (s *Stream) Ended() bool { return s.source.End() != nil }

// Comments returns the stream's first comment lines, without the colon and space.
func (s *Stream) Comments() []string { return s.source.Comments() }

// Header returns the response headers of a stream of the case's own.
func (s *Stream) Header() http.Header { return s.header }

// Resume starts reading a stream that was opened Paused.
func (s *Stream) Resume() { s.source.Resume() }

// Close ends a stream of the case's own before the case does.
func (s *Stream) Close() {
	if !s.shared {
		s.source.Close()
	}
}

// Cite makes this stream the exchange and the operation of mismatches, until the
// case's next request. By default they point at the latest request.
func (s *Stream) Cite() {
	s.t.mu.Lock()
	defer s.t.mu.Unlock()
	s.t.last, s.t.cited = s.source.Record(), s.operation
}

func passes(e Event, filters []Filter) bool {
	return !slices.ContainsFunc(filters, func(filter Filter) bool { return !filter(e) })
}

// EventData decodes an event's data, or ends the case.
func EventData[V any](t *T, e Event) V {
	var data V
	if err := json.Unmarshal(e.Data, &data); err != nil {
		t.stop(mismatch{message: fmt.Sprintf("event %s: the case cannot read its data", e.Type), detail: err.Error(), in: traffic.InEvent, name: e.Type})
	}
	return data
}

// Types returns the type of each event.
func Types(events []Event) []string {
	types := make([]string, len(events))
	for i, e := range events {
		types[i] = e.Type
	}
	return types
}
