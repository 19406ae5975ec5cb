// Package api is the one model of a document's operations. It answers which
// operation a URL is, which response a status is, which media object a content
// type is, whether an answer is a stream, which variant an event is, and which
// unions are tagged. It knows nothing of servers or of traffic.
package api

import (
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
)

// Model is a document's operations. It is cheap to make, as routes and events
// are worked out on first use, and safe for concurrent use.
type Model struct {
	Document *contract.Document

	operations []*Operation
	byName     map[string]*Operation
	routes     func() []route
}

// Of returns the model of a document.
func Of(doc *contract.Document) *Model {
	m := &Model{Document: doc, operations: OperationsOf(doc.Operations()...), byName: map[string]*Operation{}}
	for _, op := range m.operations {
		m.byName[op.String()] = op
	}
	m.routes = sync.OnceValue(func() []route { return routesOf(m.operations) })
	return m
}

// Operations returns every operation under paths, in the document's order.
func (m *Model) Operations() []*Operation { return m.operations }

// Find returns the operation named "METHOD /path/{template}", or nil. The names
// of path parameters do not matter.
func (m *Model) Find(name string) *Operation {
	if op := m.byName[name]; op != nil {
		return op
	}
	method, path, _ := strings.Cut(name, " ")
	op, _ := m.Document.Find(method, path)
	return m.byName[op.Method+" "+op.Path]
}
