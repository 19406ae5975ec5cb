package changes

import (
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// This file judges a pair by its bytes, where those are not JSON: a side accepts
// a value if it allows any that is sent alike.

// wayOf returns how the values of two schemas are sent, or nil if either is JSON.
func (d *differ) wayOf(schemas two[*schema.Schema]) *serial.Way {
	switch {
	case schemas[now] == d.reader.Anything():
		return schemas[was].View.Way
	case schemas[was] == d.reader.Anything(), schemas[was].View.Way != nil:
		return schemas[now].View.Way
	}
	return nil
}

// judgeBytes narrows what each side sends, and widens what it accepts.
func (p *pair) judgeBytes(schemas two[*schema.Schema]) {
	set := p.set
	var lone two[formula.Formula]
	var listed []*jsontree.Value
	for _, s := range sides {
		switch {
		case p.allowsAnything(schemas[s]):
			p.allows[s], p.accepts[s] = set.All(p.allows[s], set.Kinds(p.way.Untyped())), formula.True
		case p.way.Layout == serial.Form && set.Possible(p.allows[s])&formula.Object != 0:
			p.allows[s] = set.All(p.allows[s], set.Kinds(formula.Object))
		}
		lone[s] = p.loneValues(s, schemas[s], &listed)
	}
	for _, s := range sides {
		if p.way.Layout == serial.Form || p.accepts[s] == formula.True {
			continue
		}
		scalars := each(lone, func(f formula.Formula) formula.Formula { return set.All(f, set.Kinds(serial.Scalars)) })
		one := set.Any(lone[s], serial.Accepted(set, scalars[s], scalars[s.other()], listed))
		if set.Empty(set.Kinds(formula.String), lone[s].Not()) && set.Empty(set.Kinds(formula.String), p.allows[s].Not()) {
			one = set.Any(one, set.Kinds(p.way.Flattens()))
		}
		if p.accepts[s] = set.Any(p.accepts[s], one); p.way.Lists() {
			p.accepts[s] = set.Any(p.accepts[s], serial.Tuple(set, set.All(one, set.Kinds(p.loneKinds()))))
		}
	}
}

// loneKinds are those of which a list of one is sent as its item is.
func (p *pair) loneKinds() formula.Kinds {
	if p.way.Layout == serial.Field {
		return serial.Scalars | formula.Object
	}
	return serial.Scalars
}

// loneValues returns what a side allows by itself or as the only item of a list,
// and gathers the values that it lists there.
func (p *pair) loneValues(s side, own *schema.Schema, listed *[]*jsontree.Value) formula.Formula {
	kinds := p.set.Kinds(p.loneKinds())
	lone := []formula.Formula{p.set.All(p.allows[s], kinds)}
	for _, b := range p.reader.Branches(own).List {
		if b.Listed() {
			*listed = append(*listed, b.Literals()...)
		}
		if b.Kinds()&formula.Array == 0 || !p.way.Lists() {
			continue
		}
		if item := p.set.All(b.Item(0).Formula, kinds); p.set.Empty(serial.Tuple(p.set, item), p.allows[s].Not()) {
			lone, *listed = append(lone, item), append(*listed, p.reader.Literals(b.Item(0))...)
		}
	}
	return p.set.Any(lone...)
}

// maxMisreadings bounds the values of a goal that are found to be accepted as sent.
const maxMisreadings = 24

// refusedAsSent narrows a goal until its first value has bytes that the reader
// refuses however it reads them. This catches what judgeBytes left out.
func (p *pair) refusedAsSent(goal formula.Formula, reader side) formula.Formula {
	for range maxMisreadings {
		value, answer := p.set.Find(goal)
		if answer != formula.Yes || !formula.Fits(value, maxWitness) {
			return goal
		}
		readings := p.way.Readings(p.set, value)
		if _, answer = p.set.Find(readings, p.accepts[reader]); answer == formula.No {
			return goal
		} else if answer == formula.Unknown {
			break
		}
		goal = p.set.All(goal, readings.Not())
	}
	return p.set.All(goal, p.set.Opaque(formula.AnyKind, "refused as sent"))
}
