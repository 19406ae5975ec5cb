package contract

import (
	"iter"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Kind is the JSON type of a Node.
type Kind uint8

// The kinds. Absent is that of a nil Node.
const (
	Absent Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Node is one JSON value of a document. It never changes, and one place always
// has the same *Node, so it can be a map key. A nil *Node is an absent value:
// every method accepts it, so lookups chain.
type Node struct {
	kind     Kind
	place    jsontree.Place
	key      string
	text     string
	parent   *Node
	target   *Node
	children []Node
	index    map[string]*Node // for large objects only
}

// ParseValue reads any JSON value as it is written. No node of it is a reference.
func ParseValue(data []byte) (*Node, error) {
	value, err := jsontree.Parse(data)
	if err != nil {
		return nil, err
	}
	return freeze(openapi.Tree{Root: value}), nil
}

// Kind returns the node's JSON type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// Text returns a string's content, or the literal of a number, boolean or null.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// IsTrue reports whether the node is the literal true.
func (n *Node) IsTrue() bool { return n.Kind() == Bool && n.text == "true" }

// Key returns the node's name in its object, or its index in its array.
func (n *Node) Key() string {
	if n == nil {
		return ""
	}
	return n.key
}

// Len returns the number of an object's members or an array's items.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return len(n.children)
}

// Get returns an object's member, or nil.
func (n *Node) Get(key string) *Node {
	if n.Kind() != Object {
		return nil
	}
	if n.index != nil {
		return n.index[key]
	}
	for i := range n.children {
		if n.children[i].key == key {
			return &n.children[i]
		}
	}
	return nil
}

// Items yields an array's items.
func (n *Node) Items() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for i := 0; n.Kind() == Array && i < len(n.children); i++ {
			if !yield(&n.children[i]) {
				return
			}
		}
	}
}

// Members yields an object's members in the order written.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		for i := 0; n.Kind() == Object && i < len(n.children); i++ {
			if !yield(n.children[i].key, &n.children[i]) {
				return
			}
		}
	}
}

// At returns the node at a JSON Pointer from n, or nil.
func (n *Node) At(pointer string) *Node {
	tokens, ok := jsontree.Tokens(pointer)
	if !ok {
		return nil
	}
	for _, token := range tokens {
		n = n.child(token)
	}
	return n
}

func (n *Node) child(token string) *Node {
	if n.Kind() != Array {
		return n.Get(token)
	}
	if i, ok := jsontree.Index(token, len(n.children)); ok {
		return &n.children[i]
	}
	return nil
}

// Pointer returns the node's JSON Pointer from the top of the document.
func (n *Node) Pointer() string {
	var tokens []string
	for ; n != nil && n.parent != nil; n = n.parent {
		tokens = append(tokens, "/"+jsontree.Escape(n.key))
	}
	slices.Reverse(tokens)
	return strings.Join(tokens, "")
}

// Ref returns what the node's $ref leads to, or nil if it is no reference. A
// "$ref" in an example or a default is no reference.
func (n *Node) Ref() *Node {
	if n == nil {
		return nil
	}
	return n.target
}

// Resolve follows references to their end. It passes over whatever stands
// beside a $ref, which in a schema still applies.
func (n *Node) Resolve() *Node {
	for n.Ref() != nil {
		n = n.target
	}
	return n
}

// MarshalJSON returns the node as compact JSON, members in the order written.
func (n *Node) MarshalJSON() ([]byte, error) {
	if n == nil {
		return []byte("null"), nil
	}
	return n.thaw().Append(nil), nil
}

// Canonical returns the node's RFC 8785 form. References are not followed.
func (n *Node) Canonical() ([]byte, error) {
	compact, err := n.MarshalJSON()
	if err != nil {
		return nil, err
	}
	return jcs.Transform(compact)
}

func (n *Node) thaw() *jsontree.Value {
	v := &jsontree.Value{Kind: jsontree.Kind(n.kind), Text: n.text}
	for item := range n.Items() {
		v.Items = append(v.Items, item.thaw())
	}
	for key, member := range n.Members() {
		v.Members = append(v.Members, jsontree.Member{Key: key, Value: member.thaw()})
	}
	return v
}

// freeze copies a loaded tree into nodes, and points each reference at its node.
func freeze(tree openapi.Tree) *Node {
	ends := make(map[*jsontree.Value]*Node, 2*len(tree.Targets))
	for holder, target := range tree.Targets {
		ends[holder], ends[target] = nil, nil
	}
	root := new(Node)
	root.fill(tree.Root, ends)
	refs := map[*Node]string{}
	for holder, target := range tree.Targets {
		from, to := ends[holder], ends[target]
		if from.Get("$ref").Kind() != String || to == nil {
			continue // it stood beside a 3.0 reference, where nothing counts
		}
		if refs[to] == "" {
			refs[to] = "#" + (&url.URL{Fragment: to.Pointer()}).EscapedFragment()
		}
		from.target, from.Get("$ref").text = to, refs[to]
	}
	return root
}

func (n *Node) fill(v *jsontree.Value, ends map[*jsontree.Value]*Node) {
	n.kind, n.place, n.text = Kind(v.Kind), v.Place, v.Text
	if v.Kind == jsontree.Object || v.Kind == jsontree.Bool {
		if _, wanted := ends[v]; wanted {
			ends[v] = n
		}
	}
	n.children = make([]Node, len(v.Items)+len(v.Members))
	for i, item := range v.Items {
		n.children[i] = Node{parent: n, key: strconv.Itoa(i)}
		n.children[i].fill(item, ends)
	}
	if len(v.Members) > 24 {
		n.index = make(map[string]*Node, len(v.Members))
	}
	for i, m := range v.Members {
		n.children[i] = Node{parent: n, key: m.Key}
		n.children[i].fill(m.Value, ends)
		if n.index != nil {
			n.index[m.Key] = &n.children[i]
		}
	}
}
