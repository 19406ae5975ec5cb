package changes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A parameter is one with the key that it is sent under.
type parameter struct {
	key  string
	node *contract.Node
}

func parameterKey(n *contract.Node) string {
	in, name := n.Get("in").Text(), n.Get("name").Text()
	if in == "header" {
		name = strings.ToLower(name)
	}
	return in + " " + name
}

// parametersOf keys a path parameter by its position, since its name is not sent.
func parametersOf(op *api.Operation) []parameter {
	var all []parameter
	slots := op.Slots()
	for _, n := range op.Parameters() {
		key := parameterKey(n)
		if i := slices.Index(slots, n.Get("name").Text()); i >= 0 && slots[i] != api.Tail && n.Get("in").Text() == "path" {
			key = "slot " + strconv.Itoa(i)
		}
		all = append(all, parameter{key, n})
	}
	return all
}

func (d *differ) compareParameters(u use, ops two[*api.Operation]) {
	left := each(ops, parametersOf)
	moved := ops[was].Shape() != ops[now].Shape()
	pairs := pairUp(&left, func(p parameter) string {
		if moved {
			return parameterKey(p.node)
		}
		return p.key
	})
	for _, both := range pairs {
		n := nodes{both[was].node, both[now].node}
		if names := each(get(n, "name"), (*contract.Node).Text); !strings.EqualFold(names[was], names[now]) || names[was] != names[now] && n[now].Get("in").Text() != "header" {
			d.record(u.going(0), change{rule: parameterRenamed, detail: "renamed from " + names[was] + " to " + names[now], at: n, loses: true})
		}
		d.compareValues(u, n, n[now].Get("in").Text())
	}
	for _, s := range sides {
		d.compareSpreadObjects(u, s, &left)
	}
	for _, s := range sides {
		for _, p := range left[s] {
			// The path itself says whether it has a slot.
			if !strings.HasPrefix(p.key, "slot ") {
				d.record(u, extraParameter(u, s, p.node, ops, left))
			} else if !moved {
				d.ask(u, only(s, p.node), "schema", true)
			}
		}
	}
}

func extraParameter(u use, s side, n *contract.Node, ops two[*api.Operation], left two[[]parameter]) change {
	required := n.Get("required").IsTrue()
	c := change{subject: ops[now].String(), at: only(s, n), detail: presence(required) + " " + spellParameter(n)}
	if s == was {
		c.rule, c.loses, c.gone = parameterRemoved, true, n
		c.detail, c.wire = c.detail+" removed", classOf(u.direction == request || required)
	} else {
		c.rule, c.detail, c.wire = parameterAdded, c.detail+" added", classOf(u.direction == request && required)
	}
	twins := slices.DeleteFunc(slices.Clone(left[s.other()]), func(other parameter) bool {
		sameSchema := len(left[s]) == 1 && schema.JSON(other.node.Get("schema").Resolve()) == schema.JSON(n.Get("schema").Resolve())
		return other.node.Get("name").Text() != n.Get("name").Text() && !sameSchema
	})
	if len(twins) == 1 {
		c.hint = "probably " + two[string]{"now", "formerly"}[s] + " the " + spellParameter(twins[0].node)
	}
	return c
}

func presence(required bool) string {
	if required {
		return "required"
	}
	return "optional"
}

// compareSpreadObjects pairs a deepObject parameter of one side with the
// parameters of the other that spell out its keys, as in location[directory].
func (d *differ) compareSpreadObjects(u use, s side, left *two[[]parameter]) {
	left[s] = slices.DeleteFunc(left[s], func(p parameter) bool {
		object := soleObject(p.node.Get("schema"))
		if p.node.Get("style").Text() != "deepObject" || object.Get("properties").Len() == 0 {
			return false
		}
		var spread []int
		for name := range object.Get("properties").Members() {
			spread = append(spread, slices.IndexFunc(left[s.other()], func(q parameter) bool { return q.key == p.key+"["+name+"]" }))
		}
		demands := func(i int) bool { return i < 0 || left[s.other()][i].node.Get("required").IsTrue() }
		if slices.ContainsFunc(spread, demands) || p.node.Get("required").IsTrue() || object.Get("required").Len() > 0 {
			return false
		}
		var flat *contract.Node
		for name, property := range object.Get("properties").Members() {
			i := slices.IndexFunc(left[s.other()], func(q parameter) bool { return q.key == p.key+"["+name+"]" })
			flat = left[s.other()][i].node
			left[s.other()] = slices.Delete(left[s.other()], i, i+1)
			d.askAt(u, oriented(s, p.node, flat), oriented(s, property, flat.Get("schema")), true)
		}
		detail := "the keys of " + p.node.Get("name").Text() + two[string]{" are now separate parameters", " are now one deepObject parameter"}[s]
		d.record(u.going(0), change{rule: parameterRenamed, detail: detail, at: oriented(s, p.node, flat), loses: true})
		return true
	})
}

// oriented puts one thing on the given side and the other opposite.
func oriented[T any](s side, own, other T) (things two[T]) {
	things[s], things[s.other()] = own, other
	return things
}

// soleObject looks through a union with null.
func soleObject(n *contract.Node) *contract.Node {
	branches := slices.DeleteFunc(slices.Collect(n.Resolve().Get("anyOf").Items()), func(b *contract.Node) bool { return b.Get("type").Text() == "null" })
	if len(branches) == 1 {
		return branches[0].Resolve()
	}
	return n.Resolve()
}

// compareValues compares two parameters or two headers.
func (d *differ) compareValues(u use, n nodes, in string) {
	if in != "path" {
		d.compareRequired(u, n)
	}
	d.compareDeprecation(u, n)
	for _, flag := range []string{"allowReserved", "allowEmptyValue"} {
		if set := each(get(n, flag), (*contract.Node).IsTrue); set[was] != set[now] && in == "query" {
			allowedBy := now
			if set[was] {
				allowedBy = was
			}
			d.record(u, change{rule: encodingChanged, detail: flag + " is now " + strconv.FormatBool(set[now]), at: n, wire: u.breaksIf(allowedBy)})
		}
	}
	contents := get(n, "content")
	switch {
	case contents[was] != nil && contents[now] != nil:
		d.compareContent(u, contents)
	case contents[was] != nil || contents[now] != nil:
		ways := each(n, func(n *contract.Node) string {
			for mediaType := range n.Get("content").Members() {
				return mediaType
			}
			return styleOf(n, in).String()
		})
		d.record(u, change{rule: encodingChanged, detail: "encoding " + transition(ways), at: n, wire: Breaking})
	default:
		q := d.ask(u, n, "schema", true)
		if styles := each(n, func(n *contract.Node) style { return styleOf(n, in) }); styles[was] != styles[now] {
			d.later = append(d.later, func() { d.compareStyles(q, styles) })
		}
	}
}

func (d *differ) compareRequired(u use, n nodes) {
	required := each(get(n, "required"), (*contract.Node).IsTrue)
	if required[was] == required[now] {
		return
	}
	mayOmit := now
	if required[now] {
		mayOmit = was
	}
	d.record(u, change{rule: requiredChanged, detail: "is now " + presence(required[now]), at: n, wire: u.breaksIf(mayOmit)})
}

// A style is how a value is serialised, with OpenAPI's defaults filled in.
type style struct {
	name    string
	explode bool
}

func styleOf(n *contract.Node, in string) style {
	s := style{name: n.Get("style").Text()}
	if in == "query" || in == "cookie" {
		s.name = cmp.Or(s.name, "form")
	}
	s.name = cmp.Or(s.name, "simple")
	s.explode = n.Get("explode").IsTrue() || n.Get("explode") == nil && s.name == "form" || s.name == "deepObject"
	return s
}

func (s style) String() string {
	if s.explode && s.name != "deepObject" {
		return s.name + " (exploded)"
	}
	return s.name
}

// of returns the simplest style that gives the same bytes for a kind of value.
func (s style) of(kind formula.Kinds) style {
	delimited := s.name == "spaceDelimited" || s.name == "pipeDelimited"
	switch {
	case kind == formula.Object:
		return s
	case kind == formula.Array && delimited && s.explode:
		return style{"form", true}
	case kind == formula.Array && s.name != "simple":
		return s
	case delimited || s.name == "deepObject":
		return style{name: "form"}
	}
	return style{name: s.name}
}

// compareStyles counts a new style only if it changes the bytes of some value.
func (d *differ) compareStyles(q question, styles two[style]) {
	c := change{rule: encodingChanged, detail: "style " + transition(each(styles, style.String)), at: q.around}
	for kind := range (d.set.Possible(q.schemas[q.use.direction.writer()].Formula) &^ formula.Null).Each {
		if styles[was].of(kind) != styles[now].of(kind) {
			c.wire = Breaking
		}
	}
	d.record(q.use, c)
}
