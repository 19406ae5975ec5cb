// Package api is the one model of a document's operations. It answers which
// operation a URL is, which response a status is, which media object a content
// type is, whether an answer is a stream, which variant an event is, and which
// unions are tagged. It knows nothing of servers or of traffic.
package api

import (
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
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
// of path parameters do not matter, nor whether a wildcard is a * or a parameter.
func (m *Model) Find(name string) *Operation {
	if op := m.byName[name]; op != nil {
		return op
	}
	method, path, _ := strings.Cut(name, " ")
	if op, found := m.Document.Find(method, path); found {
		return m.byName[op.Method+" "+op.Path]
	}
	shape := openapi.Shape(path)
	if head, wild := strings.CutSuffix(shape, Tail); wild {
		op, _ := m.Document.Find(method, head+"{}")
		if named := m.byName[op.Method+" "+op.Path]; named != nil && named.template() != named.Path {
			return named
		}
	} else if head, named := strings.CutSuffix(shape, "{}"); named {
		op, _ := m.Document.Find(method, head+Tail)
		return m.byName[op.Method+" "+op.Path]
	}
	return nil
}
