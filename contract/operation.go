package contract

import (
	"iter"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Operation is one method on one path.
type Operation struct {
	// ID is the operationId, and may be empty.
	ID string
	// Method is as it is sent: in upper case, unless additionalOperations spells it otherwise.
	Method string
	// Path is the template as written, such as /api/session/{sessionID}.
	Path string
	// WebSocket is set for an operation marked x-websocket.
	WebSocket bool
	// Node is the operation object.
	Node *Node

	item *Node // the path item
}

// Parameters returns the operation's parameter objects with references
// resolved: its own, then those of its path that it does not override.
func (o Operation) Parameters() []*Node {
	var parameters []*Node
	for p := range o.Node.Get("parameters").Items() {
		parameters = append(parameters, p.Resolve())
	}
	own := len(parameters)
	for p := range pathMember(o.item, "parameters").Items() {
		p = p.Resolve()
		overrides := func(q *Node) bool {
			in, name, other := p.Get("in").Text(), p.Get("name").Text(), q.Get("name").Text()
			return q.Get("in").Text() == in && (name == other || in == "header" && strings.EqualFold(name, other))
		}
		if !slices.ContainsFunc(parameters[:own], overrides) {
			parameters = append(parameters, p)
		}
	}
	return parameters
}

// Operations returns every operation under paths, in the order written.
func (d *Document) Operations() []Operation { return slices.Clone(d.operations) }

// Find returns the operation with that method and path template. The names of
// path parameters do not matter: /a/{} finds /a/{id}.
func (d *Document) Find(method, path string) (Operation, bool) {
	i, ok := d.routes[routeOf(method, path)]
	if !ok {
		return Operation{}, false
	}
	return d.operations[i], true
}

// Webhooks returns the calls that the server makes of its own accord. The Path
// of each is the webhook's name.
func (d *Document) Webhooks() (calls []Operation) {
	for name, item := range d.root.Get("webhooks").Members() {
		calls = appendOperations(calls, name, item)
	}
	return calls
}

// Callbacks returns the calls that the server makes because of the operation.
// The Path of each is the callback's name, a space, and its address.
func (o Operation) Callbacks() (calls []Operation) {
	for name, callback := range o.Node.Get("callbacks").Members() {
		for address, item := range callback.Resolve().Members() {
			if !strings.HasPrefix(address, "x-") {
				calls = appendOperations(calls, name+" "+address, item)
			}
		}
	}
	return calls
}

type route struct{ method, shape string }

func routeOf(method, path string) route { return route{strings.ToUpper(method), openapi.Shape(path)} }

func (d *Document) listOperations() {
	for path, item := range d.root.Get("paths").Members() {
		if !strings.HasPrefix(path, "x-") {
			d.operations = appendOperations(d.operations, path, item)
		}
	}
	d.routes = make(map[route]int, len(d.operations))
	for i, op := range slices.Backward(d.operations) { // the first of a route wins
		d.routes[routeOf(op.Method, op.Path)] = i
	}
}

func appendOperations(operations []Operation, path string, item *Node) []Operation {
	add := func(method string, n *Node) {
		operations = append(operations, Operation{
			ID: n.Get("operationId").Text(), Method: method, Path: path,
			WebSocket: n.Get("x-websocket").IsTrue(), Node: n, item: item,
		})
	}
	for key, member := range pathMembers(item) {
		if openapi.IsMethod(key) {
			add(strings.ToUpper(key), member.Resolve())
		} else if key == openapi.MoreMethodsKey {
			for method, n := range member.Members() {
				add(method, n.Resolve())
			}
		}
	}
	return operations
}

// PathItem returns what the operation shares with the others on its path, such
// as parameters and servers, by name.
func (o Operation) PathItem() map[string]*Node {
	shared := map[string]*Node{}
	for key, member := range pathMembers(o.item) {
		if !openapi.IsMethod(key) && key != openapi.MoreMethodsKey {
			shared[key] = member
		}
	}
	return shared
}

// pathMembers yields a path item's members. It may be a reference and have
// members of its own as well, which come first.
func pathMembers(item *Node) iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for part := item; part != nil; part = part.Ref() {
			for key, member := range part.Members() {
				if key != "$ref" && pathMember(item, key) == member && !yield(key, member) {
					return
				}
			}
		}
	}
}

func pathMember(item *Node, key string) *Node {
	for item != nil && item.Get(key) == nil {
		item = item.Ref()
	}
	return item.Get(key)
}
