package traffic

import (
	"maps"
	"slices"
	"sync"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// A faulty server can invent event types and defects without end.
const (
	maxEventTypes    = 1000
	maxFrameFindings = 500
)

// Ledger gathers what the clients of one run have seen. It is safe for concurrent use.
type Ledger struct {
	Spec     *Spec
	Redactor *Redactor

	mu         sync.Mutex
	operations map[*api.Operation]*operationEntry
	events     map[string]*eventEntry
	frames     map[Finding]*Record
}

type operationEntry struct {
	succeeded bool
	examples  map[int]example // by status
}

type example struct {
	record *Record
	clean  bool // a valid request, answered as the document says
}

type eventEntry struct {
	recorded.Event
	sample []byte
}

// NewLedger starts a run against spec.
func NewLedger(spec *Spec, redactor *Redactor) *Ledger {
	l := &Ledger{
		Spec: spec, Redactor: redactor,
		operations: map[*api.Operation]*operationEntry{}, events: map[string]*eventEntry{}, frames: map[Finding]*Record{},
	}
	for _, op := range spec.Operations() {
		l.operations[op] = &operationEntry{examples: map[int]example{}}
		for _, name := range op.Events().Types() {
			l.events[name] = &eventEntry{Event: recorded.Event{Type: name, Declared: true}}
		}
	}
	return l
}

func (l *Ledger) answered(t *Trace, status int, agrees, success bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.operations[t.Operation]
	entry.succeeded = entry.succeeded || success && agrees
	next := example{record: t.Record, clean: agrees && t.valid}
	old, ok := entry.examples[status]
	if !ok || next.clean && !old.clean || next.clean == old.clean && next.record.richness() > old.record.richness() {
		entry.examples[status] = next
	}
}

func (l *Ledger) received(e *Event, v frameVerdict) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := l.events[v.variant]
	if entry == nil {
		if v.variant == "" || len(l.events) >= maxEventTypes {
			return
		}
		entry = &eventEntry{Event: recorded.Event{Type: v.variant}}
		l.events[v.variant] = entry
	}
	entry.Seen++
	switch {
	case len(v.findings) > 0:
		entry.Invalid++
	case v.checked:
		entry.Validated++
	default:
		entry.Unchecked++
	}
	// A sample is never cut, so that it stays JSON.
	if len(v.findings) == 0 && len(e.Raw) <= shownBody && (entry.sample == nil || len(entry.sample) > shownFrame && len(e.Raw) < len(entry.sample)) {
		entry.sample = e.Raw
	}
}

func (l *Ledger) frameFindings(found []Finding, stream *Record, e *Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range found {
		if l.frames[f] == nil && len(l.frames) >= maxFrameFindings {
			f = Finding{Side: f.Side, Operation: f.Operation, In: InFrame}.
				about(RuleUnchecked, "frames differ in more than %d ways, and the rest are unchecked", maxFrameFindings)
		}
		if l.frames[f] == nil {
			l.frames[f] = stream.withOnly(e.Frame, e.Raw)
		}
	}
}

// FrameFindings returns what was wrong with the frames of all streams so
// far, each with a record of the first such frame. Frames are not charged to
// the case that reads them, since a shared server's stream carries every case's events.
func (l *Ledger) FrameFindings() map[Finding]*Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.frames)
}

// Operations returns what was seen of every operation of the document.
func (l *Ledger) Operations() []recorded.Operation {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := []recorded.Operation{}
	for _, op := range l.Spec.Operations() {
		entry := l.operations[op]
		seen := recorded.Operation{
			ID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, Transport: string(op.Transport),
			Succeeded: entry.succeeded,
			Statuses:  append([]int{}, slices.Sorted(maps.Keys(entry.examples))...),
			Declared:  append([]string{}, slices.Sorted(maps.Keys(maps.Collect(op.Responses())))...),
		}
		for _, status := range seen.Statuses {
			seen.Examples = append(seen.Examples, *entry.examples[status].record.Exchange(l.Redactor))
		}
		all = append(all, seen)
	}
	return all
}

// Events returns what was seen of every event type that is declared or arrived.
func (l *Ledger) Events() []recorded.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	all := []recorded.Event{}
	for _, name := range slices.Sorted(maps.Keys(l.events)) {
		event := l.events[name].Event
		event.Type = l.Redactor.Text(name)
		event.Sample = l.Redactor.body(name, string(l.events[name].sample))
		all = append(all, event)
	}
	return all
}
