package curation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/inventory"
)

// A Report is the contract inventory: a document's inventory, with what the
// project has decided about it.
type Report struct {
	// Counts is over all operations, whatever the filter.
	Counts     Counts  `json:"counts"`
	Target     Target  `json:"target"`
	Operations []Entry `json:"operations"`

	Unions     []inventory.Union     `json:"unions"`
	Events     []inventory.Event     `json:"events"`
	Duplicates []inventory.Duplicate `json:"duplicates"`
	Defects    []inventory.Defect    `json:"defects"`
	References inventory.References  `json:"references"`

	Findings []Finding `json:"findings"`
	// Unchecked holds what the checks that are off would find.
	Unchecked []Finding `json:"unchecked"`
}

// Counts is the number of operations in each state.
type Counts struct {
	Total          int `json:"total"`
	Selected       int `json:"selected"`
	Pending        int `json:"pending"`
	TransportOwned int `json:"transportOwned"`
	Declined       int `json:"declined"`
}

// Target is the size of the target surface, and its pending operations.
type Target struct {
	Size int      `json:"size"`
	Left []string `json:"left"`
}

// An Entry is one operation. Its names are those that the rows give.
type Entry struct {
	inventory.Operation
	// Key is what rows call it.
	Key    string `json:"key"`
	State  State  `json:"state"`
	Reason string `json:"reason,omitempty"`
	// Identity is the id, as an identity row repairs it.
	Identity string `json:"identity"`
	Targeted bool   `json:"targeted"`
	Pinned   bool   `json:"pinned"`
}

// A Filter chooses the operations of a report. The zero Filter takes all.
type Filter struct {
	Patterns   []string
	States     []string
	Transports []string
	// Experimental, if set, is the value that an operation must have.
	Experimental *bool
	// Left takes only the target surface's pending operations.
	Left bool
}

// Report checks the target surface, the rows, the pins, the checks that are on
// and those in extra.
func (f *File) Report(doc *contract.Document, filter Filter, extra []string) (*Report, error) {
	e := f.examine(doc)
	wanted, err := filter.compile(e.ops)
	if err != nil {
		return nil, err
	}
	inv, err := inventory.Of(doc)
	if err != nil {
		return nil, err
	}
	states, checks := f.States(doc), slices.Concat(f.Checks, extra, []string{CheckTarget})
	r := &Report{
		Counts:     Counts{len(e.ops), len(states[Selected]), len(states[Pending]), len(states[TransportOwned]), len(states[Declined])},
		Target:     Target{Left: []string{}},
		Operations: []Entry{},
		Unions:     inv.Unions, Events: inv.Events, Duplicates: inv.Duplicates, Defects: inv.Defects, References: inv.References,
		Findings:  append(e.findings(checks), f.CheckPins(doc)...),
		Unchecked: []Finding{},
	}
	for _, entry := range e.entries(inv) {
		if entry.Targeted {
			r.Target.Size++
		}
		if entry.left() {
			r.Target.Left = append(r.Target.Left, entry.Key)
		}
		if wanted(entry) {
			r.Operations = append(r.Operations, entry)
		}
	}
	for _, check := range Checks {
		if !slices.Contains(checks, check) {
			r.Unchecked = append(r.Unchecked, e.missingRows(check)...)
		}
	}
	return r, nil
}

func (e Entry) left() bool { return e.Targeted && e.State == Pending }

func (e *examination) entries(inv *inventory.Inventory) []Entry {
	keys := map[*contract.Node][]string{} // paths that share an item share nodes
	for key, op := range e.ops {
		keys[op.Node] = append(keys[op.Node], key)
	}
	target := e.target(e.ops)
	var entries []Entry
	for i, op := range e.doc.Operations() {
		key := keys[op.Node][slices.IndexFunc(keys[op.Node], func(k string) bool { return e.ops[k].Path == op.Path })]
		entry := Entry{Operation: inv.Operations[i], Key: key, Identity: e.identity(key)}
		entry.State, entry.Reason = e.state(key)
		_, entry.Targeted = slices.BinarySearch(target, key)
		_, entry.Pinned = find(e.Pins, key)
		_, rule := naming.Operation(entry.Identity, op.Method, e.bound(key))
		entry.Grammar, entry.Name = string(rule), e.operationName(key).text
		for j, p := range entry.Parameters {
			first := slices.IndexFunc(entry.Parameters, func(q inventory.Parameter) bool { return q.WireName == p.WireName })
			if row, ok := find(e.ParameterNames, key+"/"+p.WireName); ok && first == j {
				entry.Parameters[j].Name = row.Name
			}
		}
		entries = append(entries, entry)
	}
	slices.SortFunc(entries, func(a, b Entry) int { return cmp.Compare(a.Key, b.Key) })
	return entries
}

func (f Filter) compile(ops operations) (func(Entry) bool, error) {
	states, err := choose("--state", f.States, AllStates)
	if err != nil {
		return nil, err
	}
	transports, err := choose("--transport", f.Transports, []inventory.Transport{inventory.HTTP, inventory.SSE, inventory.WebSocket})
	if err != nil {
		return nil, err
	}
	keys, err := ops.expand(f.Patterns)
	if err != nil {
		return nil, err
	}
	return func(e Entry) bool {
		return slices.Contains(states, e.State) && slices.Contains(transports, e.Transport) &&
			(keys == nil || slices.Contains(keys, e.Key)) &&
			(f.Experimental == nil || *f.Experimental == e.Experimental) && (!f.Left || e.left())
	}, nil
}

// choose returns the values that the words name, or all for no words.
func choose[T ~string](flag string, words []string, all []T) ([]T, error) {
	if len(words) == 0 {
		return all, nil
	}
	var known []string
	for _, value := range all {
		known = append(known, string(value))
	}
	var chosen []T
	for _, word := range words {
		if !slices.Contains(known, strings.ToLower(word)) {
			return nil, badinput.Errorf("%s %s: choose from %s", flag, word, strings.Join(known, ", "))
		}
		chosen = append(chosen, T(strings.ToLower(word)))
	}
	return chosen, nil
}
