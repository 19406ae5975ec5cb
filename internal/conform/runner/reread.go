package runner

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// readings is what one case got from its reads.
type readings struct {
	// first has the hash of the first success of each request.
	first map[reading]uint64
	// changed holds the operations of which a request later got another answer.
	changed map[*api.Operation]bool
}

type reading struct {
	site    *site
	request uint64
}

func isRead(op *api.Operation) bool {
	return op != nil && op.Method == http.MethodGet && op.Transport == api.HTTP
}

// noteRead leaves out derived cases, which change nothing.
func (t *T) noteRead(req *request, answer traffic.Answer) {
	if !isRead(req.Operation) || t.c.Subject != "" {
		return
	}
	key := reading{t.site, maphash.String(valueSeed, fmt.Sprint(req.Operation, req.Path, req.Values, req.Query, req.Header, req.NoAuth, req.Login))}
	got := maphash.Bytes(valueSeed, answer.Body)
	t.mu.Lock()
	defer t.mu.Unlock()
	r := &t.readings
	if r.first == nil {
		r.first, r.changed = map[reading]uint64{}, map[*api.Operation]bool{}
	}
	if first, ok := r.first[key]; ok && first != got {
		r.changed[req.Operation] = true
	} else if !ok && answer.Status == http.StatusOK {
		r.first[key] = got
	}
}

// noteCoverage says of each operation which cases saw its answer change, and gives
// the stated reasons for what was not seen. The cases are those of the attempts, in the same order.
func (r *run) noteCoverage(operations []recorded.Operation, attempts []*attempt, cases []runfile.Case) {
	reread := map[*api.Operation][]string{}
	for i, a := range attempts {
		a.mu.Lock() // an abandoned case may still be running
		if outcome := cases[i].Outcome; outcome == runfile.Pass || outcome == runfile.Tolerated {
			for op := range a.readings.changed {
				reread[op] = append(reread[op], a.c.ID)
			}
		}
		a.mu.Unlock()
	}
	seen := map[*api.Operation]*recorded.Operation{}
	for i, op := range r.spec.Operations() {
		if seen[op] = &operations[i]; isRead(op) {
			operations[i].Reread = &recorded.Reread{Cases: slices.Sorted(slices.Values(reread[op]))}
		}
	}
	if r.runtime != V2 {
		return // the reasons are from its code, and the preview of 1.x has the same routes
	}
	for _, u := range r.options.Untested {
		for _, name := range u.Operations {
			if op := seen[r.spec.Find(name)]; op != nil {
				u.explain(op)
			}
		}
	}
}

func (u Untested) explain(op *recorded.Operation) {
	if u.Reread && op.Reread != nil && len(op.Reread.Cases) == 0 {
		op.Reread.Why = u.Reason
	}
	if slices.Contains(op.Unseen(), u.Status) {
		if op.Untested == nil {
			op.Untested = map[string]string{}
		}
		op.Untested[u.Status] = u.Reason
	}
}
