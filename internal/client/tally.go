package client

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// These bound a tally and its file, whatever the number of requests.
const (
	maxKinds    = 500 // of findings, on each side
	maxWordings = 10  // for one place, since a message may quote the value
	maxRecords  = 100 // findings with an example, on each side
	maxShapes   = 50  // of the requests of one operation
	maxSaved    = 3 << 20
	maxProblem  = 1000
)

// A tally counts traffic and its faults.
type tally struct {
	checker    *traffic.Checker
	known      tolerance.Baseline
	tolerances Tolerances
	routes     map[string]*api.Operation

	mu                          sync.Mutex
	requests, answers, refusals int
	uses                        map[*api.Operation]*use
	entries                     map[traffic.Finding]*entry
	excused                     map[int]*entry // by tolerance
	signs                       map[sign]*entry
	kinds                       map[traffic.Side]int
	wordings                    map[traffic.Finding]int // by place: a finding without its problem
	sampled                     int                     // bytes
}

type use struct {
	Operation
	shapes map[[sha256.Size]byte]bool
}

// An entry is the first of some faults that are alike, and their number.
type entry struct {
	fault
	count  int
	record *traffic.Record
}

func newTally(checker *traffic.Checker, known tolerance.Baseline, tolerances Tolerances) *tally {
	t := &tally{
		checker: checker, known: known, tolerances: tolerances, routes: map[string]*api.Operation{},
		uses: map[*api.Operation]*use{}, entries: map[traffic.Finding]*entry{}, excused: map[int]*entry{}, signs: map[sign]*entry{},
		kinds: map[traffic.Side]int{}, wordings: map[traffic.Finding]int{},
	}
	for _, op := range checker.Model.Operations() {
		t.routes[op.String()] = op
	}
	return t
}

// nameOf returns the id of the operation on a route, or else the route.
func (t *tally) nameOf(route string) string {
	if op := t.routes[route]; op != nil {
		return op.Name()
	}
	return route
}

func (t *tally) noteAll(found []traffic.Finding, record *traffic.Record) {
	for _, f := range found {
		t.note(fault{Finding: f}, record)
	}
}

func (t *tally) note(f fault, record *traffic.Record) {
	f.Problem, f.Pointer = traffic.Abridge(f.Problem, maxProblem), traffic.Abridge(f.Pointer, maxProblem)
	excuse := t.tolerances.excusing(t.nameOf(f.Operation), f.Finding)
	t.mu.Lock()
	defer t.mu.Unlock()
	if excuse >= 0 {
		count(t.excused, excuse, f, nil)
		return
	}
	place := f.Finding
	place.Problem = ""
	if t.entries[f.Finding] == nil && t.wordings[place] >= maxWordings {
		f.Problem = "is wrong in further ways, which are only counted"
	}
	if t.entries[f.Finding] == nil && t.kinds[f.Side] >= maxKinds {
		f = fault{Finding: traffic.Finding{
			Side: f.Side, Rule: traffic.RuleUnchecked, Problem: fmt.Sprintf("there are more than %d kinds of fault, and the rest are only counted", maxKinds),
		}}
	}
	if t.entries[f.Finding] == nil {
		t.wordings[place]++
		if t.kinds[f.Side]++; t.kinds[f.Side] > maxRecords {
			record = nil
		}
	}
	count(t.entries, f.Finding, f, record)
}

func count[K comparable](entries map[K]*entry, key K, f fault, record *traffic.Record) {
	if entries[key] == nil {
		if f.hint != nil {
			hint := f.hint() // now, so that the request it refers to can go
			f.hint = func() string { return hint }
		}
		entries[key] = &entry{fault: f, record: record}
	}
	entries[key].count++
}

// met counts a sign, under the first operation that showed it.
func (t *tally) met(s sign, trace *traffic.Trace) {
	if trace.Operation == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	count(t.signs, s, fault{Finding: traffic.Finding{Side: traffic.ServerSide, Rule: traffic.RuleUndeclared, Operation: trace.Operation.String(), Problem: s.message}}, trace.Record)
}

// countRequest counts a call, and keeps the request if none had its shape.
func (t *tally) countRequest(j *judgement) {
	op, shape := j.Operation, j.shape.sum()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests++; op == nil {
		return
	}
	u := t.uses[op]
	if u == nil {
		u = &use{Operation{ID: op.Name(), Route: op.String(), Transport: op.Transport, Statuses: map[int]int{}, Requests: []recorded.Request{}}, map[[sha256.Size]byte]bool{}}
		t.uses[op] = u
	}
	if u.Calls++; u.shapes[shape] {
		return
	}
	if len(u.shapes) >= maxShapes || t.sampled >= maxSaved {
		u.Partial = true
		return
	}
	request := j.Record.Exchange(t.checker.Redactor).Request
	request.Headers = slices.DeleteFunc(request.Headers, func(h recorded.Header) bool {
		return h.Name != "Content-Type" && op.Parameter("header", strings.ToLower(h.Name)) == nil && op.Parameter("header", h.Name) == nil
	})
	_, target, _ := strings.Cut(strings.TrimPrefix(request.URL, "http://"), "/")
	request.URL = "/" + target
	u.Partial = u.Partial || request.Body != nil && request.Body.Truncated && j.json
	u.shapes[shape], u.Requests = true, append(u.Requests, request)
	t.sampled += sizeOf(request)
}

func sizeOf[T any](v T) int {
	data, _ := json.MarshalIndent(v, "        ", "  ")
	return len(data)
}

func (t *tally) countAnswer(op *api.Operation, status int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.answers++; status == http.StatusUnauthorized {
		t.refusals++
	}
	if op != nil {
		t.uses[op].Statuses[status]++
	}
}

func (t *tally) countMessage(op *api.Operation, from traffic.Side) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if from == traffic.ClientSide {
		t.uses[op].MessagesSent++
	} else {
		t.uses[op].MessagesDelivered++
	}
}

// result returns all that was counted, sorted and redacted.
func (t *tally) result() *Result {
	t.mu.Lock()
	defer t.mu.Unlock()
	r := newResult()
	r.Requests, r.Offered, r.refused = t.requests, len(t.routes), t.answers > 0 && t.refusals == t.answers
	room, frames := maxSaved, t.checker.FrameFindings()
	word := func(e *entry) Finding {
		message := e.Message()
		if e.hint != nil {
			message += e.hint()
		}
		redact := t.checker.Redactor.Text
		f := Finding{Operation: redact(t.nameOf(e.Operation)), Message: redact(message), Rule: e.Rule, Count: e.count}
		example := cmp.Or(frames[e.Finding], e.record).Exchange(t.checker.Redactor)
		if size := sizeOf(example); size <= room {
			f.Example, room = example, room-size
		}
		return f
	}
	for _, e := range sorted(t.entries) {
		if e.Side == traffic.ClientSide {
			r.Findings = append(r.Findings, word(e))
		} else {
			r.Differences = append(r.Differences, Difference{word(e), explain(t.known, t.routes[e.Operation], e.Finding)})
		}
	}
	for _, s := range signs {
		known := explanations(t.known, func(t tolerance.Tolerance) bool { return t.Case == s.caseID })
		if e := t.signs[s]; e != nil && known != nil {
			r.Differences = append(r.Differences, Difference{word(e), known})
		}
	}
	for i, tolerance := range t.tolerances {
		if e := t.excused[i]; e != nil {
			r.Tolerated = append(r.Tolerated, Excused{word(e), tolerance.Reason})
		} else {
			r.Stale = append(r.Stale, tolerance.Stale)
		}
	}
	for _, u := range t.uses {
		r.Operations = append(r.Operations, u.redacted(t.checker.Redactor))
	}
	slices.SortFunc(r.Operations, func(a, b Operation) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Route, b.Route)) })
	for _, e := range t.checker.Events() {
		if e.Seen > 0 {
			r.Events = append(r.Events, Event{Type: e.Type, Delivered: e.Seen, Unchecked: e.Unchecked})
		}
	}
	return r
}

// redacted takes out the secrets that became known after a request was kept.
func (u *use) redacted(redactor *traffic.Redactor) Operation {
	for i, request := range u.Requests {
		if u.Requests[i].URL = redactor.Text(request.URL); request.Body != nil && !request.Body.Base64 {
			request.Body.Text = redactor.Text(request.Body.Text)
		}
	}
	return u.Operation
}

// sorted puts the client's entries first, so that they get the room for examples.
func sorted(entries map[traffic.Finding]*entry) []*entry {
	return slices.SortedFunc(maps.Values(entries), func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.Side, b.Side), cmp.Compare(a.Operation, b.Operation), cmp.Compare(a.Message(), b.Message()))
	})
}
