package runner

import (
	"fmt"
	"hash/maphash"
	"net/http"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/inputs"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// Untested states why no case can show the effect of some inputs of an Operation.
// Or it states why none can reach a Status of some Operations, or see their answers change.
type Untested struct {
	Operation string `json:"operation"`
	// Inputs are named as for Shows.
	Inputs []string `json:"inputs"`

	Operations []string `json:"operations"`
	Status     string   `json:"status"`
	Reread     bool     `json:"reread"`
	// ByChance says that a run may get there all the same, as on a busy machine.
	ByChance bool `json:"byChance"`

	Reason string `json:"reason"`
}

// Shows says that the case would fail if the server ignored these inputs of an
// operation: parameters by name, and fields by path, as in files[].name. A field's
// name also stands for those within it that the case varies.
//
// The case is an error unless, by its end, it has sent two values of each; leaving
// one out counts as a value. For a parameter of the path, the second may come from
// any request of the run that succeeded. A name that the document lacks is passed over.
func (t *T) Shows(operation string, names ...string) {
	op := t.run.spec.Find(operation)
	if op == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	v := t.variationOf(op)
	v.claimed = append(v.claimed, names...)
}

// A variation is what one case did with the inputs of one operation.
type variation struct {
	inputs  []inputs.Input
	claimed []string
	// sent has the values of each input, and accepted those of the requests that succeeded.
	sent, accepted []values
}

// values holds the hashes of the first two different ones, which is all that counts.
type values []uint64

var valueSeed = maphash.MakeSeed()

func (v values) with(more ...uint64) values {
	for _, hash := range more {
		if len(v) < 2 && !slices.Contains(v, hash) {
			v = append(slices.Clip(v), hash)
		}
	}
	return v
}

func (a *attempt) variationOf(op *api.Operation) *variation {
	if a.variations == nil {
		a.variations = map[*api.Operation]*variation{}
	}
	if a.variations[op] == nil {
		all := inputs.Of(op)
		a.variations[op] = &variation{inputs: all, sent: make([]values, len(all)), accepted: make([]values, len(all))}
	}
	return a.variations[op]
}

// noteInputs leaves out a request that was refused for its form or its credential,
// since the server need not have looked at its values.
func (t *T) noteInputs(req *request, status int) {
	succeeded := status < http.StatusBadRequest
	if req.Operation == nil || status == http.StatusUnauthorized || req.Invalid && status == http.StatusBadRequest {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	v := t.variationOf(req.Operation)
	for i, text := range inputs.Values(v.inputs, &req.Request) {
		hash := maphash.String(valueSeed, text)
		if v.sent[i] = v.sent[i].with(hash); succeeded {
			v.accepted[i] = v.accepted[i].with(hash)
		}
	}
}

// requireBacking makes an error of a claim that the case's requests do not back. A
// case with a mismatch may have ended early for it, and keeps its outcome.
func (t *T) requireBacking() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.mismatches) > 0 || t.skipped != "" || t.errored != "" {
		return
	}
	var unbacked []string
	for op, v := range t.variations {
		for i, in := range v.inputs {
			if n := len(v.sent[i]); slices.Contains(v.claimed, in.Name) && (n == 0 || n == 1 && in.In != traffic.InPath) {
				unbacked = append(unbacked, fmt.Sprintf("the case says that it shows %s of %s, but did not send two values of it", in.Name, op))
			}
		}
	}
	if len(unbacked) > 0 {
		t.errored = slices.Min(unbacked)
	}
}

// inputRows says of each input of the operations in scope which cases showed it.
// The cases are those of the attempts, in the same order.
func (r *run) inputRows(attempts []*attempt, cases []runfile.Case) (rows []runfile.Input) {
	held := map[*api.Operation]map[string]*variation{}
	for i, a := range attempts {
		a.mu.Lock() // an abandoned case may still be running
		if outcome := cases[i].Outcome; a.cutShort == "" && (outcome == runfile.Pass || outcome == runfile.Tolerated) {
			for op, v := range a.variations {
				if held[op] == nil {
					held[op] = map[string]*variation{}
				}
				held[op][a.c.ID] = v
			}
		}
		a.mu.Unlock()
	}
	for _, op := range r.spec.Operations() {
		if !r.inScope(op.String()) {
			continue
		}
		for i, in := range inputs.Of(op) {
			row := runfile.Input{Operation: op.String(), In: in.In, Name: in.Name, State: runfile.Shown, Cases: showing(held[op], i)}
			if len(row.Cases) == 0 {
				row.State, row.Why = runfile.Untested, r.whyUntested(op, in)
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// showing returns the cases that claim and vary an operation's input at an index.
func showing(byCase map[string]*variation, i int) (ids []string) {
	var ofRun values
	for _, v := range byCase {
		if v.inputs[i].In == traffic.InPath {
			ofRun = ofRun.with(v.accepted[i]...)
		}
	}
	for id, v := range byCase {
		if len(v.sent[i]) > 0 && len(v.sent[i].with(ofRun...)) > 1 && slices.ContainsFunc(v.claimed, v.inputs[i].Within) {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (r *run) whyUntested(op *api.Operation, in inputs.Input) string {
	for _, u := range r.options.Untested {
		if r.spec.Find(u.Operation) == op && slices.ContainsFunc(u.Inputs, in.Within) {
			return u.Reason
		}
	}
	return ""
}
