package changes

import (
	"crypto/sha256"
	"fmt"

	"github.com/ocsnap/ocsnap/contract"
)

// Compare reports what changed from one document to the next. So far it sees
// only operations that are added or removed.
func Compare(old, new *contract.Document) (Report, error) {
	report := Report{Findings: []Finding{}}
	missing := func(from, in *contract.Document, rule string, class Class) {
		for _, op := range from.Operations() {
			if _, ok := in.Find(op.Method, op.Path); ok {
				continue
			}
			place := Place{Pointer: op.Node.Pointer(), Message: rule + ": " + op.Method + " " + op.Path, Operations: []string{op.ID}}
			sum := sha256.Sum256([]byte(place.Pointer))
			report.Findings = append(report.Findings, Finding{
				ID: fmt.Sprintf("%s-%x", rule, sum[:4]), Rule: rule, Wire: class, Source: class, Place: place,
			})
		}
	}
	missing(old, new, "operation-removed", Breaking)
	missing(new, old, "operation-added", Safe)
	return report, nil
}
