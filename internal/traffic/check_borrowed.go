package traffic

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A Lender is the event schemas of one release. Package borrow has them.
type Lender struct {
	Release string
	Model   *api.Model
}

func (l Lender) events(op *api.Operation) *api.Events {
	if own := l.Model.Find(op.String()); own != nil {
		return own.Events()
	}
	return &api.Events{}
}

// EventTypes returns what is known of a stream's events: what the document says, or else the newest lender.
func (c *Checker) EventTypes(op *api.Operation) *api.Events {
	if op.Events().Described() || len(c.Lenders) == 0 {
		return op.Events()
	}
	return c.Lenders[len(c.Lenders)-1].events(op)
}

// checkBorrowed holds an event to the newest lender that has its type, and returns its release.
// A release between two has some of the changes from one to the other, so a place in the
// event is at fault only if it breaks both.
func (c *Checker) checkBorrowed(op *api.Operation, at Finding, e *Event) (release string, found []Finding) {
	for _, l := range slices.Backward(c.Lenders) {
		variant := l.events(op).Variant("", e.Type)
		if !variant.Declared {
			continue
		}
		broken := checkValue(l.Model.Document, at, variant.Schema, e.Raw)
		if release == "" {
			release, found = l.Release, broken
		}
		found = slices.DeleteFunc(slices.Clone(found), func(f Finding) bool {
			return !slices.ContainsFunc(broken, func(other Finding) bool { return other.Pointer == f.Pointer })
		})
		if len(found) == 0 {
			break
		}
	}
	return release, found
}
