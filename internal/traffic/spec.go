package traffic

import (
	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// Spec checks exchanges against the model of a document. It compiles a schema
// only when an exchange needs it.
type Spec struct{ *api.Model }

// NewSpec returns the checker of a document.
func NewSpec(doc *contract.Document) *Spec { return &Spec{api.Of(doc)} }
