package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/changes/serial"
)

// This file compares a parameter whose members are sent under keys of their own
// with the other side's parameters of those keys. It is an exploded object, a
// deepObject, or a querystring that is a form.

type member struct {
	schema *contract.Node
	way    serial.Way
}

func (p parameter) way() serial.Way {
	if p.member != nil {
		return p.member.way
	}
	for mediaType, media := range p.node.Get("content").Members() {
		return serial.OfMedia(mediaType, media.Resolve())
	}
	return serial.OfParameter(p.node, p.in(), p.name())
}

func (p parameter) schema() *contract.Node {
	if p.member != nil {
		return p.member.schema
	}
	for _, media := range p.node.Get("content").Members() {
		return media.Resolve().Get("schema")
	}
	return p.node.Get("schema")
}

// explodedKey is alike for exploded objects with the same members, since the name
// of such a parameter is not sent. It is empty for any other.
func explodedKey(p parameter) string {
	object := soleObject(p.schema())
	if style := p.way().Style; !style.Explode || style.Name != "form" && style.Name != "cookie" || object.Get("type").Text() != "object" {
		return ""
	}
	return p.in() + " " + strings.Join(slices.Sorted(slices.Values(keysOf(nodes{object.Get("properties")}))), "&")
}

// soleObject looks through a union with null.
func soleObject(n *contract.Node) *contract.Node {
	branches := slices.DeleteFunc(slices.Collect(n.Resolve().Get("anyOf").Items()), func(b *contract.Node) bool { return b.Get("type").Text() == "null" })
	if len(branches) == 1 {
		return branches[0].Resolve()
	}
	return n.Resolve()
}

// members returns nil unless the members say all that the parameter does.
func (p parameter) members() (all []parameter) {
	way, object := p.way(), soleObject(p.schema())
	key := func(name string) string { return p.in() + " " + name }
	switch {
	case p.in() == "querystring" && way.Layout == serial.Form:
		key = func(name string) string { return "query " + name }
	case way.Style.Name == "deepObject":
		key = func(name string) string { return p.key + "[" + name + "]" }
	case explodedKey(p) == "":
		return nil
	}
	if p.required != (object.Get("required").Len() > 0) {
		return nil
	}
	for keyword, value := range object.Members() {
		plain := keyword == "type" || keyword == "properties" || keyword == "required" || keyword == "additionalProperties" && value.Kind() == contract.Bool
		if !plain && schema.Judged(keyword) {
			return nil
		}
	}
	required := map[string]bool{}
	for item := range object.Get("required").Items() {
		if required[item.Text()] = true; object.Get("properties").Get(item.Text()) == nil {
			return nil
		}
	}
	for name, property := range object.Get("properties").Members() {
		all = append(all, parameter{key(name), p.node, required[name], &member{property, way.Member(name)}})
	}
	return all
}

// compareSpread spreads each parameter that has a key in common with the other
// side, and takes what then pairs out of left.
func (d *differ) compareSpread(u use, left *two[[]parameter]) {
	keys := two[map[string]bool]{{}, {}}
	for _, s := range sides {
		for _, p := range left[s] {
			for _, part := range append(p.members(), p) {
				keys[s][part.key] = true
			}
		}
	}
	for _, s := range sides {
		var flat []parameter
		for _, p := range left[s] {
			if members := p.members(); slices.ContainsFunc(members, func(m parameter) bool { return keys[s.other()][m.key] }) {
				flat = append(flat, members...)
			} else {
				flat = append(flat, p)
			}
		}
		left[s] = flat
	}
	for _, both := range pairUp(left, func(p parameter) string {
		if strings.HasPrefix(p.key, "slot ") {
			return ""
		}
		return p.key
	}) {
		n := each(both, func(p parameter) *contract.Node { return p.node })
		d.compareRequired(u, n, each(both, func(p parameter) bool { return p.required }))
		d.compareSent(u, n, each(both, parameter.schema), each(both, parameter.way))
		whole, detail := was, " are now sent by other parameters"
		if both[was].member == nil {
			whole, detail = now, " are now one parameter"
		}
		detail = "the keys of " + both[whole].name() + detail
		d.record(u.going(0), change{rule: parameterRenamed, detail: detail, at: n, site: n[whole], loses: true})
	}
}
