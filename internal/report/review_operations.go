package report

import (
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/receipt"
)

// An operationDelta is what a refresh does to the operations. Every report of
// a receipt counts from it, so that they agree.
type operationDelta struct {
	added, removed, changed []string
	renamed                 []receipt.Rename
}

// deltaOf takes the renames out of a receipt's lists. An id that a rename gave
// up, and that is still there, names a new operation; and likewise the reverse.
func deltaOf(r *receipt.Receipt) operationDelta {
	olds, news := each(r.RenamedOperations, func(r receipt.Rename) string { return r.Old }), each(r.RenamedOperations, func(r receipt.Rename) string { return r.New })
	except := func(ids, those []string) []string {
		return where(ids, func(id string) bool { return !slices.Contains(those, id) })
	}
	return operationDelta{
		added:   except(slices.Concat(r.AddedOperations, except(olds, r.RemovedOperations)), news),
		removed: except(slices.Concat(r.RemovedOperations, except(news, r.AddedOperations)), olds),
		changed: except(r.ChangedOperations, slices.Concat(olds, news)),
		renamed: r.RenamedOperations,
	}
}

func (d operationDelta) String() string {
	s := fmt.Sprintf("%d added, %d removed, %d changed", len(d.added), len(d.removed), len(d.changed))
	if len(d.renamed) > 0 {
		s += fmt.Sprintf(", %d renamed", len(d.renamed))
	}
	return s
}

func operationSection(r gate.Review) parts {
	d := deltaOf(r.Receipt)
	var list items
	add := func(s state, title string, ids []string) {
		if len(ids) > 0 {
			list = append(list, item{state: s, Title: counted(len(ids), "operation") + title, Body: parts{facts{names("ids", ids...)}}})
		}
	}
	add(state{"removed", "fail"}, "", d.removed)
	if len(d.renamed) > 0 {
		reused := where(d.renamed, func(r receipt.Rename) bool { return slices.Contains(d.added, r.Old) })
		list = append(list, item{state: state{"renamed", "tolerated"}, Title: counted(len(d.renamed), "operation") + " with a new id on the same route", Body: parts{
			parts(each(reused, func(r receipt.Rename) part {
				return prose{fmt.Sprintf("Beware: %s now names another operation. The one that it named is %s.", r.Old, r.New), "tolerated"}
			})),
			items(each(d.renamed, func(r receipt.Rename) item { return item{Subject: r.Old + " → " + r.New} })),
		}})
	}
	add(state{"added", "pass"}, "", d.added)
	add(state{"pending", "neutral"}, " that will need an admission state", r.Curation.Pending)
	tally := d.String() + "."
	if len(d.renamed) > 0 {
		tally += fmt.Sprintf(" By id alone, as the receipt also lists them, %d are new and %d gone.", len(r.Receipt.AddedOperations), len(r.Receipt.RemovedOperations))
	}
	return reviewed("Operations", "Operations", "", list, sayf("%s", tally))
}
