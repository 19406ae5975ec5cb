package changes

import (
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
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
}

// prove finds a value for a hit and has the validator confirm it. It begins
// where the change is and moves outwards, as it must when that place is only a
// part of an allOf. It also moves on from a bare null, which reads as no witness.
func (d *differ) prove(h *hit, writer side) (confirmed *proof, failure string) {
	e := h.evidence[writer]
	switch {
	case e == nil:
		return nil, notAsserted
	case !e.certain:
		return nil, notDecided
	}
	goal, way, places := e.goal, h.way, []nodes{h.at, h.pair.nodes}
	if h.gated {
		for way.back != nil {
			way = way.back
		}
		way, places = nil, []nodes{way.from.nodes}
	}
	for {
		var next *proof
		if next, failure = d.confirm(goal, writer, places); next != nil {
			if confirmed = next; next.value.Kind != jsontree.Null {
				break
			}
		}
		if way == nil || failure == tooLarge || failure == tooSlow {
			break
		}
		goal, way, places = way.lift(writer, goal), way.back, []nodes{way.from.nodes}
	}
	if confirmed != nil {
		return confirmed, ""
	}
	return nil, failure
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
	for _, at := range places {
		if at[writer.other()] == nil {
			continue
		}
		if stepsLeft(stepsLeft(maxValidation, at[was], value), at[now], value) < 0 {
			return nil, tooSlow
		}
		if d.separates(value, at, writer) {
			return &proof{value, at}, ""
		}
		if whole := d.complete(value, at, writer); whole != nil && d.separates(whole, at, writer) {
			return &proof{whole, at}, ""
		}
		failure = notConfirmed
	}
	return nil, failure
}

// separates asks the validator. A schema that is left out allows everything.
func (d *differ) separates(value *jsontree.Value, at nodes, writer side) bool {
	text := value.Append(nil)
	for _, s := range sides {
		if at[s] == nil {
			continue
		}
		violations, err := d.docs[s].Validate(at[s].Pointer(), text)
		if err != nil || (len(violations) == 0) != (s == writer) {
			return false
		}
	}
	return true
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

// maxValidation bounds the subschemas that the validator may visit for one
// value. It has no memo, so references that fan out and meet again would take
// it exponential time.
const maxValidation = 100_000

// stepsLeft subtracts at least the subschemas that validating a value visits,
// and stops below zero.
func stepsLeft(left int, n *contract.Node, v *jsontree.Value) int {
	if n == nil || left < 0 {
		return left
	}
	left = stepsLeft(left-1, n.Ref(), v)
	for keyword, sub := range n.Members() {
		direct, nested := openapi.Subschemas(keyword)
		subs := slices.Collect(sub.Items())
		switch {
		case keyword == "properties":
			for _, m := range v.Members {
				left = stepsLeft(left, sub.Get(m.Key), m.Value)
			}
			continue
		case keyword == "$defs", keyword == "definitions", !direct && !nested:
			continue
		case direct:
			subs = []*contract.Node{sub}
		case sub.Kind() == contract.Object:
			for _, member := range sub.Members() {
				subs = append(subs, member)
			}
		}
		for _, part := range partsUnder(keyword, n, v) {
			for _, sub := range subs {
				left = stepsLeft(left, sub, part)
			}
		}
	}
	return left
}

// partsUnder returns the values to which a keyword's subschemas may apply.
func partsUnder(keyword string, n *contract.Node, v *jsontree.Value) (parts []*jsontree.Value) {
	switch keyword {
	case "items", "prefixItems", "contains", "unevaluatedItems":
		return v.Items
	case "additionalProperties", "patternProperties", "unevaluatedProperties", "propertyNames":
		for _, m := range v.Members {
			if keyword != "additionalProperties" || n.Get("properties").Get(m.Key) == nil {
				parts = append(parts, m.Value)
			}
		}
		return parts
	case "contentSchema":
		if content, err := jsontree.Parse([]byte(v.Text)); err == nil && v.Kind == jsontree.String {
			parts = append(parts, content)
		}
		return parts
	}
	return []*jsontree.Value{v}
}
