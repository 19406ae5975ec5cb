// Package inventory says what an SDK generator needs to know of a document:
// its operations, tagged unions, events, duplicate components and defects.
// docs/inventory.md defines each.
//
// It describes the document alone. What a project has decided about it, such
// as an operation's admission state, is in the project's curation.json.
package inventory

import (
	"fmt"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// An Inventory is everything that this package says of a document.
type Inventory struct {
	// Operations is in the order of the document's own Operations.
	Operations []Operation `json:"operations"`
	Unions     []Union     `json:"unions"`
	Events     []Event     `json:"events"`
	Duplicates []Duplicate `json:"duplicates"`
	Defects    []Defect    `json:"defects"`
	References References  `json:"references"`
}

// Of takes a document's inventory. Its References cost several times as much
// as [Unions], [Duplicates] or [Defects] alone.
func Of(doc *contract.Document) (*Inventory, error) {
	model := api.Of(doc)
	refs, err := references(model)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot index the references: %w", doc.Name(), err)
	}
	inv := &Inventory{
		Operations: []Operation{},
		Unions:     Unions(doc),
		Events:     events(model),
		Duplicates: Duplicates(doc),
		Defects:    Defects(doc),
		References: refs,
	}
	for _, op := range model.Operations() {
		inv.Operations = append(inv.Operations, describe(op))
	}
	return inv, nil
}
