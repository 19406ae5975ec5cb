package contract

import (
	"regexp"
	"slices"
	"strings"
)

// Operation is one method on one path.
type Operation struct {
	// ID is the operationId, and may be empty.
	ID string
	// Method is in upper case.
	Method string
	// Path is the template as written, such as /api/session/{sessionID}.
	Path string
	// WebSocket is set for an operation marked x-websocket.
	WebSocket bool
	// Node is the operation object.
	Node *Node

	shared *Node // the path item's parameters
}

// Parameters returns the operation's parameter objects with references
// resolved: its own, then those of its path that it does not override.
func (o Operation) Parameters() []*Node {
	var parameters []*Node
	for p := range o.Node.Get("parameters").Items() {
		parameters = append(parameters, p.Resolve())
	}
	own := len(parameters)
	for p := range o.shared.Items() {
		p = p.Resolve()
		overrides := func(q *Node) bool {
			return q.Get("name").Text() == p.Get("name").Text() && q.Get("in").Text() == p.Get("in").Text()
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

type route struct{ method, shape string }

var (
	methods     = []string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}
	placeholder = regexp.MustCompile(`\{[^{}]*\}`)
)

func routeOf(method, path string) route {
	return route{strings.ToUpper(method), placeholder.ReplaceAllLiteralString(path, "{}")}
}

func (d *Document) listOperations() {
	d.routes = map[route]int{}
	for path, item := range d.root.Get("paths").Members() {
		if strings.HasPrefix(path, "x-") {
			continue
		}
		// A path item may be a reference and have members of its own as well.
		for part := item; part != nil; part = part.Ref() {
			for method, n := range part.Members() {
				if slices.Contains(methods, method) && pathMember(item, method) == n {
					d.add(method, path, n.Resolve(), pathMember(item, "parameters"))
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

func (d *Document) add(method, path string, n, shared *Node) {
	r := routeOf(method, path)
	if _, taken := d.routes[r]; !taken {
		d.routes[r] = len(d.operations)
	}
	d.operations = append(d.operations, Operation{
		ID: n.Get("operationId").Text(), Method: r.method, Path: path,
		WebSocket: n.Get("x-websocket").IsTrue(), Node: n, shared: shared,
	})
}
