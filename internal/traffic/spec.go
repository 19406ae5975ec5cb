package traffic

import (
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Spec checks exchanges against the model of a document. It compiles a schema
// only when an exchange needs it.
type Spec struct {
	*api.Model
	errors func() []*contract.Node
}

// NewSpec returns the checker of a document.
func NewSpec(doc *contract.Document) *Spec {
	model := api.Of(doc)
	return &Spec{model, sync.OnceValue(func() []*contract.Node { return errorSchemas(model) })}
}
