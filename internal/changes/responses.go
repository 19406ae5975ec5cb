package changes

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// compareResponses compares each status with the entry that applies to it on
// the other side: its own, its range, or the default.
func (d *differ) compareResponses(u use, ops two[*api.Operation]) {
	responses := get(nodesOf(ops), "responses")
	var extra two[[]*contract.Node]
	for _, s := range sides {
		for status := range ops[s].Responses() {
			own, other := responses[s].Get(status), ops[s.other()].Covering(status)
			exact := strings.EqualFold(other.Key(), status)
			switch {
			case exact && s == now:
			case exact:
				d.compareResponse(u, oriented(s, own, other))
			// A status that was dropped from beside a default is not sent any more.
			case other == nil, s == was && responses[was].Get(other.Key()) != nil:
				extra[s] = append(extra[s], own)
			case s == now && other.Key() == "default" && !isError(status) && hasSuccess(responses[was]):
				extra[s] = append(extra[s], own)
			default:
				d.compareResponse(u, oriented(s, own, other))
			}
		}
	}
	for _, s := range sides {
		for _, n := range extra[s] {
			d.record(u, d.extraStatus(u, s, n, responses, extra))
		}
	}
}

func isError(status string) bool {
	return status == "default" || strings.HasPrefix(status, "4") || strings.HasPrefix(status, "5")
}

// hasSuccess reports whether the default, if any, can only be meant for errors.
func hasSuccess(responses *contract.Node) bool {
	for status := range responses.Members() {
		if strings.HasPrefix(status, "2") {
			return true
		}
	}
	return false
}

func (d *differ) extraStatus(u use, s side, n *contract.Node, responses nodes, extra two[[]*contract.Node]) change {
	status := n.Key()
	c := change{at: only(s, n), rule: statusAdded, detail: "status " + status + " added"}
	c.subject = strings.TrimSuffix(d.subject(c.at), " response "+status)
	switch {
	case s == was:
		c.rule, c.detail, c.gone = statusRemoved, "status "+status+" removed", n
		// The receiver of a webhook may still answer with it.
		c.wire = u.breaksIf(was)
	case u.direction == request:
	case isError(status):
		c.wire = Strict
	default:
		c.wire = Breaking
	}
	twins := slices.DeleteFunc(slices.Clone(extra[s.other()]), func(other *contract.Node) bool { return isError(other.Key()) || isError(status) })
	if len(twins) == 1 && hasSuccess(responses[s]) {
		c.hint = "probably " + two[string]{"now ", "formerly "}[s] + twins[0].Key()
	}
	return c
}

func (d *differ) compareResponse(u use, n nodes) {
	n = resolve(n)
	d.compareHeaders(u, n)
	switch contents := get(n, "content"); {
	case contents[was].Len() > 0 && contents[now].Len() > 0:
		d.compareContent(u, contents)
	case contents[was].Len() > 0:
		d.record(u, change{rule: bodyRemoved, detail: "response body removed", at: n, wire: classOf(u.direction == response), loses: true, gone: contents[was]})
	case contents[now].Len() > 0:
		d.record(u, change{rule: bodyAdded, detail: "response body added", at: n, wire: classOf(u.direction == request)})
	}
}

// compareHeaders compares the headers of two responses or two parts of a form.
func (d *differ) compareHeaders(u use, holders nodes) {
	left := each(get(holders, "headers"), func(headers *contract.Node) (all []*contract.Node) {
		for name, header := range headers.Members() {
			if !strings.EqualFold(name, "Content-Type") { // OpenAPI says to ignore it
				all = append(all, header)
			}
		}
		return all
	})
	// The colon lets a header with an empty name pair too.
	for _, n := range pairUp(&left, func(header *contract.Node) string { return strings.ToLower(header.Key()) + ":" }) {
		d.compareValues(u, resolve(n), "header")
	}
	for _, s := range sides {
		for _, header := range left[s] {
			required := header.Resolve().Get("required").IsTrue()
			c := change{rule: headerAdded, at: holders, site: header, wire: classOf(required && u.direction.writer() != s)}
			if holders[s.other()] == nil {
				c.at = only(s, holders[s])
			}
			c.detail = presence(required) + " header " + header.Key() + two[string]{" removed", " added"}[s]
			if s == was {
				c.rule, c.loses, c.gone = headerRemoved, true, header
			}
			d.record(u, c)
		}
	}
}
