package export

import (
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/overlay"
)

func (e *Export) respell(_ *jsontree.Value, selected []*api.Operation) {
	if selected != nil {
		before := e.root.Clone()
		keepReached(e.root)
		e.add(Edit{Kind: Selection, Rule: "reach", Reason: "No selected operation leads to these."}, overlay.Between(before, e.root))
	}
}
