package runner

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic/borrow"
)

// borrowSchemas has the checker hold events to those of other releases, if the document has none for a stream.
func (r *run) borrowSchemas() (err error) {
	undescribed := func(op *api.Operation) bool { return op.Transport == api.SSE && !op.Events().Described() }
	if slices.ContainsFunc(r.spec.Operations(), undescribed) {
		r.checker.Lenders, err = borrow.For(r.version)
	}
	if err != nil || r.options.Correct == nil {
		return err
	}
	for i, l := range r.checker.Lenders {
		doc, err := r.options.Correct(l.Model.Document, r.version)
		if err != nil {
			return err
		}
		r.checker.Lenders[i].Model = api.Of(doc)
	}
	return nil
}

func (r *run) borrowedFrom() (releases []string) {
	for _, l := range r.checker.Lenders {
		releases = append(releases, l.Release)
	}
	return releases
}
