// Package traffic judges HTTP, SSE and WebSocket traffic against an OpenAPI
// document, whoever sent it.
//
// A Checker starts a Trace for each request. The Trace is given the answer and
// any events or messages, and returns Findings, each naming the side at fault. It
// keeps a Record of the exchange, and books it in the checker's ledger. Client is
// the user of this that sends requests itself. No peer can make either use
// unbounded memory or outlive its context.
package traffic

import (
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Checker judges the traffic of one run. It compiles a schema only when an
// exchange needs it, and is safe for concurrent use.
type Checker struct {
	Model    *api.Model
	Redactor *Redactor
	// Lenders stand in where the model has no schema for a stream's payloads. They are set before any traffic.
	Lenders []Lender

	errors func() []*contract.Node
	ledger
}

// NewChecker starts a run against a document.
func NewChecker(model *api.Model, redactor *Redactor) *Checker {
	c := &Checker{Model: model, Redactor: redactor, errors: sync.OnceValue(func() []*contract.Node { return errorSchemas(model) })}
	c.open(model)
	return c
}
