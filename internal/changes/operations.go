package changes

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
)

// An operation is one of a document's routes, or a webhook or a callback.
type operation struct {
	id, method, path string
	node             *contract.Node
	parameters       []*contract.Node
}

func (o *operation) route() string { return o.method + " " + o.path }

func (o *operation) name() string { return cmp.Or(o.id, o.route()) }

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

func (o *operation) shape() string { return placeholder.ReplaceAllLiteralString(o.route(), "{}") }

func operationsOf(doc *contract.Document) []*operation {
	var all []*operation
	for _, op := range doc.Operations() {
		all = append(all, &operation{op.ID, op.Method, op.Path, op.Node, op.Parameters()})
	}
	return all
}

// pairUp pairs the things that have the same key, which must not be empty, and
// leaves the others in left.
func pairUp[T any](left *two[[]T], key func(T) string) (pairs []two[T]) {
	waiting := map[string][]int{}
	for i, thing := range left[now] {
		waiting[key(thing)] = append(waiting[key(thing)], i)
	}
	var rest two[[]T]
	taken := make([]bool, len(left[now]))
	for _, thing := range left[was] {
		k := key(thing)
		if k == "" || len(waiting[k]) == 0 {
			rest[was] = append(rest[was], thing)
			continue
		}
		i := waiting[k][0]
		waiting[k], taken[i] = waiting[k][1:], true
		pairs = append(pairs, two[T]{thing, left[now][i]})
	}
	for i, thing := range left[now] {
		if !taken[i] {
			rest[now] = append(rest[now], thing)
		}
	}
	*left = rest
	return pairs
}

func (d *differ) compareOperations() {
	left := each(d.docs, operationsOf)
	byID := map[string]*operation{}
	for _, op := range left[now] {
		if op.id != "" {
			byID[op.id] = op
		}
	}
	kept := append(pairUp(&left, (*operation).route), pairUp(&left, (*operation).shape)...)
	moved := pairUp(&left, func(o *operation) string { return o.id })
	for _, ops := range moved {
		d.record(use{ops[now].name(), request}, change{
			rule: operationMoved, subject: ops[now].id, detail: "moved from " + ops[was].route() + " to " + ops[now].route(),
			at: nodesOf(ops), wire: Breaking,
		})
	}
	for _, ops := range append(kept, moved...) {
		u := use{ops[now].name(), request}
		d.compareIDs(ops, byID)
		d.compareServers(u, ops)
		d.compareSecurity(u, ops)
		d.compareOperation(u, ops)
		d.compareCalls(u.operation, each(nodesOf(ops), callbacksOf))
	}
	for _, op := range left[was] {
		d.record(use{op.name(), request}, change{
			rule: operationRemoved, subject: op.name(), detail: op.route() + " removed", hint: successorHint(op, byID, left[now]),
			at: only(was, op.node), wire: Breaking, loses: true, gone: op.node,
		})
	}
	for _, op := range left[now] {
		d.record(use{operation: op.name()}, change{rule: operationAdded, subject: op.name(), detail: op.route() + " added", at: only(now, op.node)})
	}
	d.compareCalls("", each(d.docs, func(doc *contract.Document) []*operation { return callsOf("", doc.At("/webhooks")) }))
}

func nodesOf(ops two[*operation]) nodes { return nodes{ops[was].node, ops[now].node} }

// successorHint guesses at what took the place of an operation.
func successorHint(gone *operation, byID map[string]*operation, added []*operation) string {
	if op := byID[gone.id]; op != nil {
		return "its id is now that of " + op.route()
	}
	summary := gone.node.Get("summary").Text()
	for _, alike := range []func(*operation) bool{
		func(op *operation) bool { return op.path == gone.path },
		func(op *operation) bool { return summary != "" && op.node.Get("summary").Text() == summary },
		func(op *operation) bool {
			return op.method == gone.method && lastLiteral(op.path) == lastLiteral(gone.path)
		},
	} {
		if near := slices.DeleteFunc(slices.Clone(added), func(op *operation) bool { return !alike(op) }); len(near) == 1 {
			return "perhaps replaced by " + near[0].route()
		}
	}
	return ""
}

func lastLiteral(path string) string {
	path = strings.TrimRight(placeholder.ReplaceAllLiteralString(path, ""), "/*")
	return path[strings.LastIndexByte(path, '/')+1:]
}

func (d *differ) compareIDs(ops two[*operation], byID map[string]*operation) {
	old, new := ops[was], ops[now]
	if old.id == new.id {
		return
	}
	c := change{
		rule: operationIDChanged, subject: new.route(), at: nodesOf(ops),
		detail: "operation id " + transition(two[string]{old.id, new.id}), loses: true,
		pattern: renaming(old.id, new.id),
	}
	if heir := byID[old.id]; heir != nil {
		c.rule, c.pattern = operationIDMoved, ""
		c.detail += "; " + old.id + " now names " + heir.route()
	}
	d.record(use{operation: old.name()}, c)
	d.record(use{operation: new.name()}, c)
}

// renaming says what was done to an id, if it gained or lost a prefix or a suffix.
func renaming(old, new string) string {
	verb, long, short := "lost", old, new
	if len(new) > len(old) {
		verb, long, short = "gained", new, old
	}
	if prefix, ok := strings.CutSuffix(long, short); ok && short != "" {
		return "operation id " + verb + " the prefix " + strconv.Quote(prefix)
	}
	if suffix, ok := strings.CutPrefix(long, short); ok && short != "" {
		return "operation id " + verb + " the suffix " + strconv.Quote(suffix)
	}
	return ""
}

// compareOperation compares two operations whose request goes as u says.
func (d *differ) compareOperation(u use, ops two[*operation]) {
	n := nodesOf(ops)
	marks := each(get(n, "x-websocket"), func(mark *contract.Node) string { return strings.TrimPrefix(schema.JSON(mark), "false") })
	if marks[was] != marks[now] {
		detail := "x-websocket " + transition(marks)
		if marks[was]+marks[now] == "true" {
			detail = map[string]string{"true": "is now a WebSocket", "": "is no longer a WebSocket"}[marks[now]]
		}
		d.record(u, change{rule: webSocketChanged, detail: detail, at: n, wire: Breaking})
	}
	d.compareDeprecation(u, n)
	d.compareParameters(u, ops)
	d.compareRequestBodies(u, n)
	d.compareResponses(u.going(u.direction.reverse()), get(n, "responses"))
}

func (d *differ) compareDeprecation(u use, n nodes) {
	if detail := deprecation(get(n, "deprecated")); detail != "" {
		d.record(u.going(0), change{rule: deprecationChanged, detail: detail, at: n})
	}
}

// compareCalls compares the calls that the server makes: webhooks, or the
// callbacks of an operation.
func (d *differ) compareCalls(owner string, left two[[]*operation]) {
	for _, ops := range append(pairUp(&left, (*operation).route), pairUp(&left, callKey)...) {
		d.compareOperation(use{cmp.Or(owner, ops[now].name()), response}, ops)
	}
	for _, op := range left[was] {
		c := change{rule: webhookRemoved, detail: "removed", at: only(was, op.node), loses: true, gone: op.node}
		d.record(use{cmp.Or(owner, op.name()), response}, c)
	}
	for _, op := range left[now] {
		d.record(use{cmp.Or(owner, op.name()), response}, change{rule: webhookAdded, detail: "added", at: only(now, op.node), wire: Strict})
	}
}

// callKey leaves out a callback's name, which is not sent.
func callKey(o *operation) string {
	if _, address, ok := strings.Cut(o.path, " "); ok {
		return o.method + " " + address
	}
	return o.id
}

func callbacksOf(op *contract.Node) (calls []*operation) {
	for name, callback := range op.Get("callbacks").Members() {
		calls = append(calls, callsOf(name+" ", callback.Resolve())...)
	}
	return calls
}

var methods = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}

// callsOf lists the operations in a map of path items.
func callsOf(prefix string, items *contract.Node) (calls []*operation) {
	for name, item := range items.Members() {
		for method, n := range item.Resolve().Members() {
			if !slices.Contains(methods, method) || prefix != "" && strings.HasPrefix(name, "x-") {
				continue
			}
			op := &operation{id: n.Get("operationId").Text(), method: strings.ToUpper(method), path: prefix + name, node: n.Resolve()}
			for _, holder := range []*contract.Node{op.node, item.Resolve()} {
				for p := range holder.Get("parameters").Items() {
					if !slices.ContainsFunc(op.parameters, func(q *contract.Node) bool { return parameterKey(q) == parameterKey(p.Resolve()) }) {
						op.parameters = append(op.parameters, p.Resolve())
					}
				}
			}
			calls = append(calls, op)
		}
	}
	return calls
}
