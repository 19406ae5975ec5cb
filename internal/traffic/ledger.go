package traffic

import (
	"cmp"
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

// ledger gathers what the traces of one run have seen.
type ledger struct {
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

func (l *ledger) open(model *api.Model) {
	l.operations, l.events, l.frames = map[*api.Operation]*operationEntry{}, map[string]*eventEntry{}, map[Finding]*Record{}
	for _, op := range model.Operations() {
		l.operations[op] = &operationEntry{examples: map[int]example{}}
		for _, name := range op.Events().Types() {
			l.events[name] = &eventEntry{Event: recorded.Event{Type: name, Declared: true}}
		}
	}
}

func (l *ledger) answered(t *Trace, status int, agrees, success bool) {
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

func (l *ledger) received(e *Event, v frameVerdict) {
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
	entry.Seen, entry.Lender = entry.Seen+1, cmp.Or(v.lender, entry.Lender)
	switch {
	case len(v.findings) > 0:
		entry.Invalid++
	case v.checked:
		entry.Validated++
	case v.lender != "":
		entry.Borrowed++
	default:
		entry.Unchecked++
	}
	// A sample is never cut, so that it stays JSON.
	if len(v.findings) == 0 && len(e.Raw) <= shownBody && (entry.sample == nil || len(entry.sample) > shownFrame && len(e.Raw) < len(entry.sample)) {
		entry.sample = e.Raw
	}
}

func (l *ledger) frameFindings(found []Finding, stream *Record, e *Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, f := range found {
		if l.frames[f] == nil && len(l.frames) >= maxFrameFindings {
			f = Finding{Side: f.Side, Operation: f.Operation, In: InFrame}.
				about(RuleUnchecked, "frames differ in more than %d ways, and the rest are unchecked", maxFrameFindings)
		}
		if l.frames[f] == nil {
			l.frames[f] = stream.WithOnly(e.Frame, e.Raw)
		}
	}
}

// FrameFindings returns what was wrong with the frames of all streams so
// far, each with a record of the first such frame. Frames are not charged to
// the case that reads them, since a shared server's stream carries every case's events.
func (c *Checker) FrameFindings() map[Finding]*Record {
	c.mu.Lock()
	defer c.mu.Unlock()
	return maps.Clone(c.frames)
}

// Operations returns what was seen of every operation of the document.
func (c *Checker) Operations() []recorded.Operation {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := []recorded.Operation{}
	for _, op := range c.Model.Operations() {
		entry := c.operations[op]
		seen := recorded.Operation{
			ID: op.ID, Method: op.Method, Path: op.Path, Summary: op.Summary, Transport: string(op.Transport),
			Succeeded: entry.succeeded,
			Statuses:  append([]int{}, slices.Sorted(maps.Keys(entry.examples))...),
			Declared:  append([]string{}, slices.Sorted(maps.Keys(maps.Collect(op.Responses())))...),
		}
		for _, status := range seen.Statuses {
			seen.Examples = append(seen.Examples, *entry.examples[status].record.Exchange(c.Redactor))
		}
		all = append(all, seen)
	}
	return all
}

// Events returns what was seen of every event type that is declared or arrived.
func (c *Checker) Events() []recorded.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := []recorded.Event{}
	for _, name := range slices.Sorted(maps.Keys(c.events)) {
		event := c.events[name].Event
		event.Type = c.Redactor.Text(name)
		event.Sample = c.Redactor.body(name, string(c.events[name].sample))
		all = append(all, event)
	}
	return all
}
