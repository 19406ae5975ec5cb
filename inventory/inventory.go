// Package inventory says what an SDK generator needs to know of a document:
// its operations, tagged unions, events, duplicate components and defects.
// docs/inventory.md defines each.
//
// It describes the document alone. What a project has decided about it, such
// as an operation's admission state, is in the project's curation.json.
package inventory

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi/datamodel"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	"github.com/pb33f/libopenapi/index"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/reach"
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

// References names the schema components that need care for how they are
// referred to.
type References struct {
	// Recursive components refer back to themselves.
	Recursive []string `json:"recursive"`
	// Endless ones do so through required properties alone, so that no finite
	// value keeps them.
	Endless []string `json:"endless"`
	// Unused ones are reached by no operation.
	Unused []string `json:"unused"`
}

// Of takes a document's inventory. It builds a full OpenAPI model, which costs
// several times as much as [Unions], [Duplicates] or [Defects] alone.
func Of(doc *contract.Document) (*Inventory, error) {
	model, err := buildModel(doc)
	if err != nil {
		return nil, fmt.Errorf("%s: cannot build the operation model: %w", doc.Name(), err)
	}
	inv := &Inventory{
		Operations: []Operation{},
		Unions:     Unions(doc),
		Events:     events(doc),
		Duplicates: Duplicates(doc),
		Defects:    Defects(doc),
		References: references(doc, model.Index),
	}
	for _, op := range doc.Operations() {
		item := model.Model.Paths.PathItems.GetOrZero(op.Path)
		if item == nil || item.GetOperations().GetOrZero(strings.ToLower(op.Method)) == nil {
			return nil, fmt.Errorf("%s: the operation model lacks %s %s", doc.Name(), op.Method, op.Path)
		}
		inv.Operations = append(inv.Operations, describe(op, item))
	}
	return inv, nil
}

func buildModel(doc *contract.Document) (*libopenapi.DocumentModel[v3.Document], error) {
	data := withoutFalseReferences(doc.Root()).Append(nil)
	// References to files and to the network stay off.
	parsed, err := libopenapi.NewDocumentWithConfiguration(data, &datamodel.DocumentConfiguration{
		Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	model, err := parsed.BuildV3Model()
	if model == nil {
		return nil, err
	}
	// An error that comes with a model is an endless cycle, which references reports.
	return model, nil
}

// withoutFalseReferences drops each "$ref" of an example or a default, which
// libopenapi would try to follow.
func withoutFalseReferences(n *contract.Node) *jsontree.Value {
	v := &jsontree.Value{Kind: jsontree.Kind(n.Kind()), Text: n.Text()}
	for item := range n.Items() {
		v.Items = append(v.Items, withoutFalseReferences(item))
	}
	for key, member := range n.Members() {
		if key != "$ref" || n.Ref() != nil || member.Kind() != contract.String {
			v.Members = append(v.Members, jsontree.Member{Key: key, Value: withoutFalseReferences(member)})
		}
	}
	return v
}

func references(doc *contract.Document, idx *index.SpecIndex) References {
	recursive, endless, used := map[string]bool{}, map[string]bool{}, map[string]bool{}
	resolver := idx.GetResolver()
	for _, cycle := range resolver.GetSafeCircularReferences() {
		markLoop(recursive, cycle)
	}
	for _, cycle := range resolver.GetInfiniteCircularReferences() {
		markLoop(recursive, cycle)
		markLoop(endless, cycle)
	}
	for _, component := range reach.Components(doc) {
		used[component.Key()] = true
	}
	refs := References{Recursive: []string{}, Endless: []string{}, Unused: []string{}}
	for name := range doc.At("/components/schemas").Members() {
		if recursive[name] {
			refs.Recursive = append(refs.Recursive, name)
		}
		if endless[name] {
			refs.Endless = append(refs.Endless, name)
		}
		if !used[name] {
			refs.Unused = append(refs.Unused, name)
		}
	}
	return refs
}

// markLoop marks a journey's loop, and not the way that led to it.
func markLoop(names map[string]bool, cycle *index.CircularReferenceResult) {
	start := slices.IndexFunc(cycle.Journey, func(r *index.Reference) bool { return r.Definition == cycle.LoopPoint.Definition })
	for _, step := range cycle.Journey[max(start, 0):] {
		names[step.Name] = true
	}
}
