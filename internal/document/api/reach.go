package api

import (
	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Schemas returns every schema that an operation reaches, inline or through
// references, each once, in the order first met.
func (m *Model) Schemas() []*contract.Node {
	w := walker{seen: map[*contract.Node]bool{}}
	for _, op := range m.operations {
		for _, parameter := range op.Parameters() {
			w.holder(parameter)
		}
		w.holder(op.RequestBody())
		for _, response := range op.Responses() {
			w.holder(response)
		}
	}
	return w.schemas
}

// Components returns those of Schemas that are components, in the document's
// order. A component's Key is its name.
func (m *Model) Components() []*contract.Node {
	reached := map[*contract.Node]bool{}
	for _, schema := range m.Schemas() {
		reached[schema] = true
	}
	var components []*contract.Node
	for _, component := range m.Document.At("/components/schemas").Members() {
		if reached[component] {
			components = append(components, component)
		}
	}
	return components
}

type walker struct {
	seen    map[*contract.Node]bool
	schemas []*contract.Node
}

// holder walks a parameter, a header, a request body or a response.
func (w *walker) holder(n *contract.Node) {
	if n = n.Resolve(); n == nil || w.seen[n] {
		return
	}
	w.seen[n] = true
	w.schema(n.Get("schema"))
	for _, header := range n.Get("headers").Members() {
		w.holder(header)
	}
	for _, media := range n.Get("content").Members() {
		media = media.Resolve()
		w.schema(media.Get("schema"))
		w.schema(media.Get("itemSchema"))
		w.schema(media.At("/x-effect-stream/errorSchema"))
		w.schema(media.At("/x-effect-stream/causeSchema"))
	}
}

func (w *walker) schema(n *contract.Node) {
	if n.Kind() != contract.Object || w.seen[n] {
		return
	}
	w.seen[n] = true
	w.schemas = append(w.schemas, n)
	w.schema(n.Ref())
	for keyword, value := range n.Members() {
		direct, nested := openapi.Subschemas(keyword)
		if direct {
			w.schema(value)
		}
		if !nested {
			continue
		}
		for item := range value.Items() {
			w.schema(item)
		}
		for _, member := range value.Members() {
			w.schema(member)
		}
	}
}
