package changes

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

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
	left := each(d.docs, func(doc *contract.Document) []*api.Operation { return api.Of(doc).Operations() })
	byID := map[string]*api.Operation{}
	for _, op := range left[now] {
		if op.ID != "" {
			byID[op.ID] = op
		}
	}
	kept := append(pairUp(&left, (*api.Operation).String), pairUp(&left, (*api.Operation).Shape)...)
	moved := pairUp(&left, func(o *api.Operation) string { return o.ID })
	kept, moved = d.selected.keep(kept, &left), d.selected.keep(moved, &left)
	for _, ops := range moved {
		d.record(use{ops[now].Name(), request}, change{
			rule: operationMoved, subject: ops[now].ID, detail: "moved from " + ops[was].String() + " to " + ops[now].String(),
			at: nodesOf(ops), wire: Breaking,
		})
	}
	for _, ops := range append(kept, moved...) {
		u := use{ops[now].Name(), request}
		d.compareIDs(ops, byID)
		d.compareServers(u, ops)
		d.compareSecurity(u, each(sides, func(s side) *contract.Node { return cmp.Or(ops[s].Node.Get("security"), d.docs[s].At("/security")) }))
		d.compareOperation(u, ops)
	}
	for _, op := range left[was] {
		d.record(use{op.Name(), request}, change{
			rule: operationRemoved, subject: op.Name(), detail: op.String() + " removed", hint: successorHint(op, byID, left[now]),
			at: only(was, op.Node), wire: Breaking, loses: true, gone: op.Node,
		})
	}
	for _, op := range left[now] {
		d.record(use{operation: op.Name()}, change{rule: operationAdded, subject: op.Name(), detail: op.String() + " added", at: only(now, op.Node)})
	}
	d.compareCalls(use{direction: response}, each(d.docs, func(doc *contract.Document) []*api.Operation { return api.OperationsOf(doc.Webhooks()...) }))
}

func nodesOf(ops two[*api.Operation]) nodes { return nodes{ops[was].Node, ops[now].Node} }

// successorHint guesses at what took the place of an operation.
func successorHint(gone *api.Operation, byID map[string]*api.Operation, added []*api.Operation) string {
	if op := byID[gone.ID]; op != nil {
		return "its id is now that of " + op.String()
	}
	summary := gone.Node.Get("summary").Text()
	for _, alike := range []func(*api.Operation) bool{
		func(op *api.Operation) bool { return op.Path == gone.Path },
		func(op *api.Operation) bool { return summary != "" && op.Node.Get("summary").Text() == summary },
		func(op *api.Operation) bool {
			return op.Method == gone.Method && lastLiteral(op.Path) == lastLiteral(gone.Path)
		},
	} {
		if near := slices.DeleteFunc(slices.Clone(added), func(op *api.Operation) bool { return !alike(op) }); len(near) == 1 {
			return "perhaps replaced by " + near[0].String()
		}
	}
	return ""
}

func lastLiteral(path string) string {
	path = strings.TrimRight(openapi.Placeholder.ReplaceAllLiteralString(path, ""), "/*")
	return path[strings.LastIndexByte(path, '/')+1:]
}

func (d *differ) compareIDs(ops two[*api.Operation], byID map[string]*api.Operation) {
	old, new := ops[was], ops[now]
	if old.ID == new.ID {
		return
	}
	c := change{
		rule: operationIDChanged, subject: new.String(), at: nodesOf(ops),
		detail: "operation id " + transition(two[string]{old.ID, new.ID}), loses: true,
		pattern: renaming(old.ID, new.ID),
	}
	if heir := byID[old.ID]; heir != nil {
		c.rule, c.pattern = operationIDMoved, ""
		c.detail += "; " + old.ID + " now names " + heir.String()
	}
	d.record(use{operation: old.Name()}, c)
	d.record(use{operation: new.Name()}, c)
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
func (d *differ) compareOperation(u use, ops two[*api.Operation]) {
	n := nodesOf(ops)
	marks := each(get(n, "x-websocket"), func(mark *contract.Node) string { return strings.TrimPrefix(schema.JSON(mark), "false") })
	if marks[was] != marks[now] {
		detail := "x-websocket " + transition(marks)
		if marks[was]+marks[now] == "true" {
			detail = map[string]string{"true": "is now a WebSocket", "": "is no longer a WebSocket"}[marks[now]]
		}
		d.record(u, change{rule: webSocketChanged, detail: detail, at: n, wire: Breaking})
	}
	d.compareSlips(u, ops)
	d.compareDeprecation(u, n)
	d.compareParameters(u, ops)
	d.compareRequestBodies(u, n)
	d.compareResponses(u.going(u.direction.reverse()), ops)
	d.compareCalls(u.going(u.direction.reverse()), each(ops, func(op *api.Operation) []*api.Operation { return api.OperationsOf(op.Callbacks()...) }))
}

func (d *differ) compareDeprecation(u use, n nodes) {
	if detail := deprecation(get(n, "deprecated")); detail != "" {
		d.record(u.going(0), change{rule: deprecationChanged, detail: detail, at: n})
	}
}

// A callPair is two calls that were compared for a use. Callbacks may lead back
// to themselves.
type callPair struct {
	use   use
	nodes nodes
}

// compareCalls compares webhooks, or the callbacks of the operation that owner names.
func (d *differ) compareCalls(owner use, left two[[]*api.Operation]) {
	useOf := func(op *api.Operation) use { return use{cmp.Or(owner.operation, op.Name()), owner.direction} }
	pairs := append(pairUp(&left, (*api.Operation).String), pairUp(&left, callKey)...)
	if owner.operation == "" {
		pairs = d.selected.keep(pairs, &left)
	}
	for _, ops := range pairs {
		if key := (callPair{useOf(ops[now]), nodesOf(ops)}); !d.calls[key] {
			d.calls[key] = true
			d.compareSecurity(key.use, get(key.nodes, "security"))
			d.compareOperation(key.use, ops)
		}
	}
	for _, op := range left[was] {
		d.record(useOf(op), change{rule: webhookRemoved, detail: "removed", at: only(was, op.Node), loses: true, gone: op.Node})
	}
	for _, op := range left[now] {
		d.record(useOf(op), change{rule: webhookAdded, detail: "added", at: only(now, op.Node), wire: Strict})
	}
}

// callKey leaves out a callback's name, which is not sent.
func callKey(o *api.Operation) string {
	if _, address, ok := strings.Cut(o.Path, " "); ok {
		return o.Method + " " + address
	}
	return o.ID
}
