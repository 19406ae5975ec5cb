package inventory

import (
	"log/slog"
	"slices"

	"github.com/pb33f/libopenapi"
	"github.com/pb33f/libopenapi/datamodel"
	"github.com/pb33f/libopenapi/index"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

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

// resolve has libopenapi follow every reference, which finds the cycles.
func resolve(doc *contract.Document) (*index.Resolver, error) {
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
	return model.Index.GetResolver(), nil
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

func references(model *api.Model) (References, error) {
	resolver, err := resolve(model.Document)
	if err != nil {
		return References{}, err
	}
	recursive, endless, used := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, cycle := range resolver.GetSafeCircularReferences() {
		markLoop(recursive, cycle)
	}
	for _, cycle := range resolver.GetInfiniteCircularReferences() {
		markLoop(recursive, cycle)
		markLoop(endless, cycle)
	}
	for _, component := range model.Components() {
		used[component.Key()] = true
	}
	refs := References{Recursive: []string{}, Endless: []string{}, Unused: []string{}}
	for name := range model.Document.At("/components/schemas").Members() {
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
	return refs, nil
}

// markLoop marks a journey's loop, and not the way that led to it.
func markLoop(names map[string]bool, cycle *index.CircularReferenceResult) {
	start := slices.IndexFunc(cycle.Journey, func(r *index.Reference) bool { return r.Definition == cycle.LoopPoint.Definition })
	for _, step := range cycle.Journey[max(start, 0):] {
		names[step.Name] = true
	}
}
