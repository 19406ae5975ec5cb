package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxWitness is the size in bytes past which a value no longer helps a reader.
const maxWitness = 8 << 10

// Why a finding has no witness.
const (
	notAsserted  = "no validator asserts this"
	notDecided   = "no value was found, and none was ruled out"
	tooLarge     = "the value that shows it is too large"
	notConfirmed = "the validator, which ignores format, discriminator, readOnly and writeOnly, did not confirm the value found"
	tooSlow      = "the validator would take too long to confirm the value found"
	noSchema     = "one document has no schema here to validate against"
)

// A proof is a confirmed witness with the schemas that it is a value of.
type proof struct {
	value *jsontree.Value
	at    nodes
	// way is set if it is not sent as JSON.
	way *serial.Way
}

// prove finds a value for a hit and has the validator confirm it. It begins
// where the change is and moves outwards, as it must when that place is only a
// part of an allOf. It also moves on from a bare null, which reads as no witness,
// and from a place that the files do not have.
func (d *differ) prove(h *hit, writer side) (confirmed *proof, failure string) {
	e := h.evidence[writer]
	switch {
	case e == nil:
		return nil, notAsserted
	case !e.certain:
		return nil, notDecided
	}
	goal, way, at, places := e.goal, h.way, h.pair, []nodes{h.at, h.pair.nodes}
	if h.gated {
		for way.back != nil {
			way = way.back
		}
		way, at, places = nil, way.from, []nodes{way.from.nodes}
	}
	for {
		var next *proof
		if next, failure = d.confirm(goal, writer, places); next != nil {
			if confirmed, next.way = next, at.way; next.value.Kind != jsontree.Null && d.written(next.at) {
				break
			}
		}
		if way == nil || failure == tooLarge || failure == tooSlow {
			break
		}
		goal, way, at, places = way.lift(writer, goal), way.back, way.from, []nodes{way.from.nodes}
	}
	if confirmed != nil {
		return confirmed, ""
	}
	return nil, failure
}

// written reports whether two places are outside the anyOf that the loader makes
// of nullable, which stands where its schema does.
func (d *differ) written(at nodes) bool {
	for _, s := range sides {
		pointer := at[s].Pointer()
		for i := strings.LastIndex(pointer, "/anyOf/"); i >= 0; i = strings.LastIndex(pointer[:i], "/anyOf/") {
			if d.docs[s].Position(pointer[:i]) == d.docs[s].Position(pointer[:i]+"/anyOf") {
				return false
			}
		}
	}
	return true
}

func (d *differ) confirm(goal formula.Formula, writer side, places []nodes) (*proof, string) {
	value, answer := d.set.Find(goal)
	switch {
	case answer != formula.Yes:
		return nil, notDecided
	case !formula.Fits(value, maxWitness):
		return nil, tooLarge
	}
	failure := noSchema
	for _, at := range slices.Compact(places) {
		if at[was] == nil || at[now] == nil {
			continue
		}
		if failure = separates(value, at, writer); failure == "" {
			return &proof{value: value, at: at}, ""
		} else if failure == tooSlow {
			break
		}
		if whole := d.complete(value, at, writer); whole != nil && separates(whole, at, writer) == "" {
			return &proof{value: whole, at: at}, ""
		}
	}
	return nil, failure
}

// separates asks the validator, and says why if it does not confirm.
func separates(value *jsontree.Value, at nodes, writer side) (failure string) {
	for _, s := range sides {
		switch allowed, asked := validate(at[s], value); {
		case !asked:
			return tooSlow
		case allowed != (s == writer):
			return notConfirmed
		}
	}
	return ""
}

// complete adds to a value the readOnly or writeOnly members that its message
// leaves out and that the validator still requires.
func (d *differ) complete(value *jsontree.Value, at nodes, writer side) *jsontree.Value {
	if !d.sources[was].HasMarks() && !d.sources[now].HasMarks() {
		return nil
	}
	set := formula.NewSet()
	reader := schema.NewReader(set)
	var whole two[*schema.Schema]
	for _, s := range sides {
		whole[s] = d.sources[s].In(reader).Read(at[s], schema.View{})
	}
	if reader.Close() != nil {
		return nil
	}
	completed, answer := set.Find(whole[writer].Formula, whole[writer.other()].Formula.Not(), extensionsOf(set, value))
	if answer != formula.Yes || !formula.Fits(completed, maxWitness) {
		return nil
	}
	return completed
}

// extensionsOf describes a value with any members added to its objects.
func extensionsOf(set *formula.Set, v *jsontree.Value) formula.Formula {
	all := []formula.Formula{set.Kinds(formula.KindOf(v))}
	switch v.Kind {
	case jsontree.Object:
		for _, m := range v.Members {
			all = append(all, set.Required(m.Key), set.Property(m.Key, extensionsOf(set, m.Value)))
		}
	case jsontree.Array:
		all = append(all, set.MinItems(len(v.Items)), set.MaxItems(len(v.Items)))
		for i, item := range v.Items {
			all = append(all, set.Every(i, i+1, extensionsOf(set, item)))
		}
	default:
		return set.Values(v)
	}
	return set.All(all...)
}
