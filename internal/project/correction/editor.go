package correction

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/overlay"
)

// An editor hands out the parts of a document that an edit is about to change,
// and keeps a copy of each, so that an edit costs what it touches.
type editor struct {
	root  *jsontree.Value
	model *api.Model
	// places has the pointer of each operation that root has, as it is now.
	places map[*api.Operation]string

	operations []operationCopy
	held       map[*api.Operation]bool
	// members has the copies of the root's members, and names those that may be new.
	members *jsontree.Value
	names   []string
}

type operationCopy struct {
	op  *api.Operation
	was *jsontree.Value
}

func newEditor(root *jsontree.Value, model *api.Model) *editor {
	e := &editor{root: root, model: model, places: map[*api.Operation]string{}, held: map[*api.Operation]bool{}, members: jsontree.NewObject()}
	for _, op := range model.Operations() {
		if pointer := op.Node.Pointer(); root.At(pointer) != nil {
			e.places[op] = pointer
		}
	}
	return e
}

func (e *editor) present(operations []*api.Operation) []*api.Operation {
	return slices.DeleteFunc(slices.Clone(operations), func(op *api.Operation) bool {
		return !e.root.At(e.places[op]).Is(jsontree.Object) || e.places[op] == ""
	})
}

// operation returns an operation that is present, for editing.
func (e *editor) operation(op *api.Operation) *jsontree.Value {
	node := e.root.At(e.places[op])
	if !e.held[op] {
		e.held[op], e.operations = true, append(e.operations, operationCopy{op, node.Clone()})
	}
	return node
}

// member returns a member of the root, or nil, for editing.
func (e *editor) member(name string) *jsontree.Value {
	value := e.root.Get(name)
	if slices.Contains(e.names, name) {
		return value
	}
	if e.names = append(e.names, name); value == nil {
		return nil
	}
	e.members.Set(name, value.Clone())
	// An operation within it may have changed already.
	for _, c := range e.operations {
		if was := e.members.At(e.places[c.op]); was != nil && strings.HasPrefix(e.places[c.op], "/"+jsontree.Escape(name)+"/") {
			*was = *c.was.Clone()
		}
	}
	return value
}

// commit returns what has changed since the last one, and in which operations.
func (e *editor) commit() (changes []overlay.Change, operations []*api.Operation) {
	now := jsontree.NewObject()
	for _, name := range e.names {
		if value := e.root.Get(name); value != nil {
			now.Set(name, value)
		}
	}
	changes = overlay.Between(e.members, now)
	for _, c := range e.operations {
		under, _ := jsontree.Tokens(e.places[c.op])
		own := overlay.Between(c.was, e.root.At(e.places[c.op]), under...)
		if own != nil {
			operations = append(operations, c.op)
		}
		if !slices.Contains(e.names, under[0]) {
			changes = append(changes, own...)
		}
	}
	e.operations, e.members, e.names = nil, jsontree.NewObject(), nil
	clear(e.held)
	return changes, operations
}

// target returns what a reference within the document leads to, or else the value itself.
func (e *editor) target(v *jsontree.Value) *jsontree.Value {
	if ref := v.Get("$ref"); ref.Is(jsontree.String) {
		if to := e.root.At(strings.TrimPrefix(ref.Text, "#")); to != nil {
			return to
		}
	}
	return v
}

// own puts a copy of its target in the place of a reference, so that an edit of it reaches no other operation.
func (e *editor) own(v *jsontree.Value) *jsontree.Value {
	if to := e.target(v); to != v {
		*v = *to.Clone()
	}
	return v
}

// setParameter gives an operation a parameter, or replaces members of the one with that name and place.
func (e *editor) setParameter(operation, given *jsontree.Value) {
	if !operation.Get("parameters").Is(jsontree.Array) {
		operation.Set("parameters", &jsontree.Value{Kind: jsontree.Array})
	}
	list := operation.Get("parameters")
	i := slices.IndexFunc(list.Items, func(p *jsontree.Value) bool {
		p = e.target(p)
		name, in := textOf(p.Get("name")), textOf(p.Get("in"))
		return in == textOf(given.Get("in")) && (name == textOf(given.Get("name")) || in == "header" && strings.EqualFold(name, textOf(given.Get("name"))))
	})
	if i < 0 {
		i, list.Items = len(list.Items), append(list.Items, jsontree.NewObject())
	}
	parameter := e.own(list.Items[i])
	for _, m := range given.Members {
		if m.Value.Is(jsontree.Null) {
			parameter.Delete(m.Key)
		} else {
			parameter.Set(m.Key, m.Value.Clone())
		}
	}
}

// advise adds a paragraph to the descriptions of operations or, for none, to that of the document.
func (e *editor) advise(operations []*api.Operation, paragraph string) {
	if operations == nil {
		e.member("info")
		describe(e.root.Object("info"), paragraph)
	}
	for _, op := range e.present(operations) {
		describe(e.operation(op), paragraph)
	}
}

// longestDescription bounds what advice adds, since each edit of a description keeps a copy of it.
const longestDescription = 32 << 10

// describe adds a paragraph to an object's description, unless it is there.
func describe(object *jsontree.Value, paragraph string) {
	text := textOf(object.Get("description"))
	if len(text) > longestDescription {
		paragraph = "More is known than fits here; `ocsnap tolerances` lists it."
	}
	if !strings.Contains(text, paragraph) {
		object.Set("description", jsontree.NewString(strings.TrimPrefix(text+"\n\n"+paragraph, "\n\n")))
	}
}

func textOf(v *jsontree.Value) string {
	if !v.Is(jsontree.String) {
		return ""
	}
	return v.Text
}

func itemsOf(v *jsontree.Value) []*jsontree.Value {
	if v == nil {
		return nil
	}
	return v.Items
}

func membersOf(v *jsontree.Value) []jsontree.Member {
	if v == nil {
		return nil
	}
	return v.Members
}
