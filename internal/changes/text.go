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
			p.allows[s], p.accepts[s] = set.All(p.allows[s], p.way.Untyped(set)), formula.True
		case p.way.Layout == serial.Form && set.Possible(p.allows[s])&formula.Object != 0:
			p.allows[s] = set.All(p.allows[s], set.Kinds(formula.Object))
		}
		lone[s] = p.loneValues(s, schemas[s], &listed)
	}
	for _, s := range sides {
		if p.accepts[s] = set.Any(p.accepts[s], p.acceptedContainers(s, schemas)); p.way.Layout == serial.Form || p.accepts[s] == formula.True {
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

// maxWidened bounds the branches whose containers are widened.
const maxWidened = 50

// acceptedContainers returns the arrays and objects that a side would allow, if
// each item or member were another value of the same bytes.
func (p *pair) acceptedContainers(s side, schemas two[*schema.Schema]) formula.Formula {
	flat := each(schemas, p.reader.Branches)
	if !flat[s].Exact || len(flat[was].List)+len(flat[now].List) > maxWidened {
		return formula.False
	}
	var all []formula.Formula
	for _, own := range flat[s].List {
		for _, other := range flat[s.other()].List {
			for kind := range (own.Kinds() & other.Kinds() & (formula.Array | formula.Object)).Each {
				all = append(all, p.widened(s, oriented(s, own, other), kind))
			}
		}
	}
	return p.set.Any(all...)
}

// widened gives False for a branch that asks more than types and counts of its parts.
func (p *pair) widened(s side, branches two[*schema.Branch], kind formula.Kinds) formula.Formula {
	set, own := p.set, branches[s]
	if own.PrefixLen() > 0 || len(own.Patterns()) > 0 {
		return formula.False
	}
	all := []formula.Formula{set.Kinds(kind)}
	for _, family := range schema.Families {
		if f, _, _ := own.Constraint(family); f != formula.True && family.Kinds&kind != 0 {
			if all = append(all, f); ruleOf(family.Keywords[0]) != boundChanged {
				return formula.False
			}
		}
	}
	accepted := func(part func(*schema.Branch) *schema.Schema) formula.Formula {
		if parts := each(branches, part); p.wayOf(parts) != nil && p.pairOf(parts) != nil {
			return p.pairOf(parts).accepts[s]
		}
		return part(own).Formula
	}
	if kind == formula.Array {
		return set.All(append(all, set.Every(0, formula.Unbounded, accepted(func(b *schema.Branch) *schema.Schema { return b.Item(0) })))...)
	}
	for _, name := range own.Required() {
		all = append(all, set.Required(name))
	}
	for _, name := range own.Names() {
		all = append(all, set.Property(name, accepted(func(b *schema.Branch) *schema.Schema { return b.Property(name) })))
	}
	others := accepted(func(b *schema.Branch) *schema.Schema { return b.Undeclared(nil) })
	return set.All(append(all, set.Members(set.Strings(own.Names()...).Not(), others))...)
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
	for left := maxMisreadings; left > 0; left-- {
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
		// Each container that is ruled out multiplies the search.
		goal, left = p.set.All(goal, readings.Not()), left-2*(len(value.Items)+len(value.Members))
	}
	return p.set.All(goal, p.set.Opaque(formula.AnyKind, "refused as sent"))
}
