package changes

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A parameter is one with the key that it is sent under.
type parameter struct {
	key      string
	node     *contract.Node
	required bool
	// member is set if this is one member of an object that is spread.
	member *member
}

func (p parameter) in() string   { return p.node.Get("in").Text() }
func (p parameter) name() string { return p.node.Get("name").Text() }

func (p parameter) spell() string {
	if p.member != nil {
		return "member " + p.member.schema.Key() + " of the " + spellParameter(p.node)
	}
	return spellParameter(p.node)
}

func (p parameter) nameKey() string {
	switch p.in() {
	case "header":
		return "header " + strings.ToLower(p.name())
	case "querystring":
		return p.in()
	}
	return p.in() + " " + p.name()
}

// ignoredHeaders are described by content and security, so OpenAPI says to
// ignore a parameter of that name.
var ignoredHeaders = []string{"header accept", "header content-type", "header authorization"}

// parametersOf keys a path parameter by its position, since its name is not sent.
// One that the path does not name fills the slot that has none, or is not sent.
func parametersOf(op *api.Operation) []parameter {
	var all, strays []parameter
	slots := op.Slots()
	filled := make([]bool, len(slots))
	for _, n := range op.Parameters() {
		p := parameter{node: n, required: n.Get("required").IsTrue()}
		p.key = p.nameKey()
		switch i := slices.Index(slots, p.name()); {
		case p.in() == "", slices.Contains(ignoredHeaders, p.key):
		case p.in() == "path" && i >= 0 && slots[i] != api.Tail:
			p.key, filled[i] = "slot "+strconv.Itoa(i), true
			all = append(all, p)
		case p.in() == "path" && !slices.Contains(slots, api.Tail):
			strays = append(strays, p)
		default:
			all = append(all, p)
		}
	}
	for i := range slots {
		if !filled[i] && len(strays) > 0 {
			strays[0].key = "slot " + strconv.Itoa(i)
			all, strays = append(all, strays[0]), strays[1:]
		}
	}
	return all
}

func (d *differ) compareParameters(u use, ops two[*api.Operation]) {
	left := each(ops, parametersOf)
	moved := ops[was].Shape() != ops[now].Shape()
	pairs := pairUp(&left, func(p parameter) string {
		if moved {
			return p.nameKey()
		}
		return p.key
	})
	for _, both := range append(pairs, pairUp(&left, explodedKey)...) {
		n, names := nodes{both[was].node, both[now].node}, each(both, parameter.name)
		if names[was] != names[now] && (both[now].in() != "header" || !strings.EqualFold(names[was], names[now])) {
			d.record(u.going(0), change{rule: parameterRenamed, detail: "renamed from " + names[was] + " to " + names[now], at: n, loses: true})
		}
		d.compareValues(u, n, both[now].in())
	}
	d.compareSpread(u, &left)
	for _, s := range sides {
		for _, p := range left[s] {
			// The path itself says whether it has a slot.
			if !strings.HasPrefix(p.key, "slot ") {
				d.record(u, extraParameter(u, s, p, ops, left))
			} else if !moved {
				d.compareSent(u, only(s, p.node), only(s, p.node.Get("schema")), oriented(s, p.way(), serial.OfParameter(nil, "path", "")))
			}
		}
	}
}

// maxTwins bounds the parameters among which a hint is looked for.
const maxTwins = 200

func extraParameter(u use, s side, p parameter, ops two[*api.Operation], left two[[]parameter]) change {
	n := p.node
	c := change{subject: ops[now].String(), at: only(s, n), detail: presence(p.required) + " " + p.spell()}
	if s == was {
		c.rule, c.loses, c.gone = parameterRemoved, true, n
		c.detail, c.wire = c.detail+" removed", classOf(u.direction == request || p.required)
	} else {
		c.rule, c.detail, c.wire = parameterAdded, c.detail+" added", classOf(u.direction == request && p.required)
	}
	if len(left[s.other()]) > maxTwins {
		return c
	}
	twins := slices.DeleteFunc(slices.Clone(left[s.other()]), func(other parameter) bool {
		sameSchema := len(left[s]) == 1 && schema.JSON(other.node.Get("schema").Resolve()) == schema.JSON(n.Get("schema").Resolve())
		return other.name() != p.name() && !sameSchema
	})
	if len(twins) == 1 {
		c.hint = "probably " + two[string]{"now", "formerly"}[s] + " the " + twins[0].spell()
	}
	return c
}

func presence(required bool) string {
	if required {
		return "required"
	}
	return "optional"
}

// oriented puts one thing on the given side and the other opposite.
func oriented[T any](s side, own, other T) (things two[T]) {
	things[s], things[s.other()] = own, other
	return things
}

// compareValues compares two parameters or two headers.
func (d *differ) compareValues(u use, n nodes, in string) {
	if in != "path" {
		d.compareRequired(u, n, isRequired(n))
	}
	d.compareDeprecation(u, n)
	d.compareFlags(u, n, in)
	contents := get(n, "content")
	if contents[was] != nil && contents[now] != nil {
		d.compareContent(u, contents)
		return
	}
	var schemas nodes
	var ways two[serial.Way]
	var names two[string]
	known := true
	for _, s := range sides {
		schemas[s], ways[s] = n[s].Get("schema"), serial.OfParameter(n[s], in, n[s].Get("name").Text())
		names[s] = ways[s].Style.String()
		for mediaType, media := range contents[s].Members() {
			schemas[s], ways[s], names[s] = media.Resolve().Get("schema"), serial.OfMedia(mediaType, nil), mediaType
			known = api.IsJSON(mediaType) || ways[s].Layout == serial.Part
		}
	}
	if known {
		d.compareSent(u, n, schemas, ways)
	} else {
		d.record(u, change{rule: encodingChanged, detail: "encoding " + transition(names), at: n, wire: Breaking})
	}
}

// compareFlags compares what a parameter may hold unescaped or empty. Before
// OpenAPI 3.2 both flags apply only in a query.
func (d *differ) compareFlags(u use, n nodes, in string) {
	for _, flag := range []string{"allowReserved", "allowEmptyValue"} {
		set := each(sides, func(s side) bool {
			return n[s].Get(flag).IsTrue() &&
				(in == "query" || flag == "allowReserved" && in != "header" && strings.HasPrefix(d.docs[s].At("/openapi").Text(), "3.2"))
		})
		if set[was] != set[now] {
			detail := flag + " is now " + strconv.FormatBool(set[now])
			d.record(u, change{rule: encodingChanged, detail: detail, at: n, edited: n[now].Get(flag), wire: classOf(set[u.direction.writer()])})
		}
	}
}

func isRequired(n nodes) two[bool] { return each(get(n, "required"), (*contract.Node).IsTrue) }

func (d *differ) compareRequired(u use, n nodes, required two[bool]) {
	if required[was] != required[now] {
		d.record(u, change{rule: requiredChanged, detail: "is now " + presence(required[now]), at: n, wire: classOf(!required[u.direction.writer()])})
	}
}
