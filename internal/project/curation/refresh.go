package curation

import (
	"context"
	"errors"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
)

// New returns the curation that a project starts with: every operation is
// selected, but for WebSocket operations, which are transport-owned and pinned.
func New(doc *contract.Document) (*File, error) {
	f := &File{Checks: []string{}, TransportOwned: []StateRow{}, Declined: []StateRow{}, Pins: []Pin{}, Selected: []string{}}
	e := f.examine(doc)
	for _, key := range e.ops.keys() {
		if e.ops[key].WebSocket {
			f.TransportOwned = append(f.TransportOwned, StateRow{OperationID: key, Reason: webSocketReason})
		} else {
			f.Selected = append(f.Selected, key)
		}
	}
	_, err := e.pinUnpinned()
	return f, err
}

// Initial returns the bytes of New.
func Initial(doc *contract.Document) ([]byte, error) {
	f, err := New(doc)
	if err != nil {
		return nil, err
	}
	return f.Bytes()
}

// A Refresh is what another document means for a project's curation. Each of
// Pins and Stale takes an acknowledgement, unless the Scope excludes it.
type Refresh struct {
	// Pending holds the operations that become pending.
	Pending []string `json:"pending"`
	// Renamed holds the subjects whose rows follow them to a new name.
	Renamed []Rename   `json:"renamed"`
	Pins    []MovedPin `json:"pins"`
	// NewPins holds the new WebSocket operations, which are pinned on arrival.
	NewPins []string `json:"newPins"`
	// Stale holds the rows that are removed.
	Stale []StaleRow `json:"stale"`
	// Open holds what the project's checks will find once the document is
	// accepted. Rows for it cannot be added before.
	Open []Finding `json:"open"`
}

// A Rename is an operation with a new id on its old route, or a pinned
// component with a new name and its old content.
type Rename struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// Refresh carries the curation from one document to the next, and returns the
// file that fits the new one. f stays as it is.
func (f *File) Refresh(ctx context.Context, old, new *contract.Document) (*Refresh, []byte, error) {
	next, err := f.reread()
	if err != nil {
		return nil, nil, err
	}
	before, after := f.examine(old), next.examine(new)
	r := &Refresh{Pending: []string{}, Renamed: renamedOperations(before, after), Pins: []MovedPin{}}
	for _, rename := range r.Renamed {
		next.renameOperation(rename)
	}
	r.Renamed = append(r.Renamed, followComponents(before, after)...)
	if r.Pins, err = repin(ctx, before, after); err != nil {
		return nil, nil, err
	}
	r.Stale = append(append([]StaleRow{}, after.stalePins()...), after.staleRows(true)...)
	added, err := after.pinUnpinned()
	if err != nil {
		return nil, nil, err
	}
	r.NewPins = append([]string{}, added...)
	for _, key := range next.States(new)[Pending] {
		if state, _ := f.state(key); state != Pending || !before.ops.has(key) {
			r.Pending = append(r.Pending, key)
		}
	}
	if next, err = next.reread(); err != nil {
		return nil, nil, err
	}
	r.Open = next.CheckRows(new)
	data, err := next.Bytes()
	return r, data, err
}

// renamedOperations pairs an id that is gone with a new one on its route. An
// id that lives on at another route keeps its rows.
func renamedOperations(before, after *examination) []Rename {
	arrived := map[*contract.Node]string{}
	for key, op := range after.ops {
		if !before.ops.has(key) && !after.mentions(key) {
			arrived[op.Node] = key
		}
	}
	renames := []Rename{}
	for _, key := range before.ops.keys() {
		op, routed := after.doc.Find(before.ops[key].Method, before.ops[key].Path)
		if routed && !after.ops.has(key) && arrived[op.Node] != "" {
			renames = append(renames, Rename{Old: key, New: arrived[op.Node]})
			delete(arrived, op.Node)
		}
	}
	return renames
}

// mentions reports whether a row was written for an operation ahead of time.
func (f *File) mentions(key string) bool {
	state, _ := f.state(key)
	_, pinned := find(f.Pins, key)
	_, named := find(f.OperationNames, key)
	return state != Pending || pinned || named
}

// renameOperation leaves identity rows alone: a new id is what retires them.
func (f *File) renameOperation(r Rename) {
	follow := func(key *string) {
		if *key == r.Old {
			*key = r.New
		}
	}
	for _, keys := range [][]string{f.Selected, f.TargetSurface} {
		for i := range keys {
			follow(&keys[i])
		}
	}
	for _, rows := range [][]StateRow{f.TransportOwned, f.Declined} {
		for i := range rows {
			follow(&rows[i].OperationID)
		}
	}
	for i := range f.Pins {
		follow(&f.Pins[i].OperationID)
	}
	for i := range f.OperationNames {
		follow(&f.OperationNames[i].OperationID)
	}
	for i := range f.ParameterNames {
		follow(&f.ParameterNames[i].OperationID)
	}
	for i := range f.KnownDefects {
		follow(&f.KnownDefects[i].Subject)
	}
}

// followComponents moves the pin of a component that is gone to the one new
// component with its fingerprint.
func followComponents(before, after *examination) []Rename {
	var renames []Rename
	for i, pin := range after.Pins {
		if pin.Component == "" || after.node(pin) != nil {
			continue
		}
		heirs := slices.DeleteFunc(after.components(), func(name string) bool {
			heir := Pin{Component: name}
			if _, pinned := find(after.Pins, name); pinned || before.node(heir) != nil {
				return true
			}
			subtree, err := after.subtree(heir)
			return err != nil || subtree.Fingerprint() != pin.Fingerprint
		})
		if len(heirs) == 1 {
			after.Pins[i].Component = heirs[0]
			renames = append(renames, Rename{Old: pin.Component, New: heirs[0]})
		}
	}
	return renames
}

// repin gives each moved pin its new fingerprint. The two files still hold
// their pins in the same order.
func repin(ctx context.Context, before, after *examination) ([]MovedPin, error) {
	moved := []MovedPin{}
	explainer := newExplainer(before, after)
	for i, pin := range after.Pins {
		subtree, err := after.subtree(pin)
		if errors.Is(err, errGone) {
			continue
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		if subtree.Fingerprint() == pin.Fingerprint {
			continue
		}
		after.Pins[i].Fingerprint = subtree.Fingerprint()
		m, err := explainer.explain(before.Pins[i], after.Pins[i])
		if err != nil {
			return nil, err
		}
		moved = append(moved, m)
	}
	return moved, nil
}

// stalePins removes the pins whose subject is gone.
func (e *examination) stalePins() []StaleRow {
	s := &sweeper{source: e.source, remove: true}
	sweep(s, "pins", &e.Pins, Pin.key, func(pin Pin) string {
		if e.node(pin) == nil {
			return errGone.Error()
		}
		return ""
	})
	return s.stale
}
