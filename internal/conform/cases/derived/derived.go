// Package derived makes cases from the document itself, so that an operation is
// covered on the day it ships.
//
// A kind is one question that can be put to many operations; a case's id is
// derived/<kind>/<operation id>. A generated value is drawn from a schema by the
// run's seed. A fixed value is the same in every run and names nothing. Only
// operations known to be inert get generated values (see hazard.go).
package derived

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

type kind struct {
	name    string
	claim   string // of the operation, which is its %s
	applies func(*api.Operation) bool
	check   func(*probe)
}

var kinds = []kind{
	{"no-credential", "%s refuses a request without a credential.", always, noCredential},
	{"wrong-credential", "%s refuses a wrong password.", always, wrongCredential},
	{"route-served", "The server has the route %s.", always, routeServed},
	{"malformed-body", "%s answers 400 to a body that is not JSON.", hasJSONBody, malformedBody},
	{"missing-field", "%s answers 400 when something required is missing.", hasRequired, missingField},
	{"wrong-type", "%s answers 400 to a value of the wrong type.", hasTypedInput, wrongType},
	{"unknown-id", "%s answers as it declares for an id that names nothing.", takesUnknownID, unknownID},
	{"unknown-location", "%s answers as it declares for a folder that does not exist.", takesLocation, unknownLocation},
	{"json-not-html", "%s answers JSON, even to a client that prefers HTML.", readsJSON, jsonNotHTML},
}

// Cases returns the family derived for a document.
func Cases(spec *api.Model, seed uint64) []runner.Case {
	var cases []runner.Case
	taken := map[string]bool{}
	for _, op := range spec.Operations() {
		name := segment(op, taken)
		for _, k := range kinds {
			if !k.applies(op) {
				continue
			}
			id := "derived/" + k.name + "/" + name
			cases = append(cases, runner.Case{
				ID: id, Claim: fmt.Sprintf(k.claim, op), Runtime: runner.AnyRuntime,
				ReadOnly: op.Method == "GET", Subject: op.String(),
				Run: func(t *runner.T) {
					if k.name != "route-served" && !t.Has(op.String()) {
						t.Skipf("opencode %s has no %s; derived/route-served says so", t.Version(), op)
					}
					k.check(newProbe(t, op, seed, id))
				},
			})
		}
	}
	return cases
}

var notInSegment = regexp.MustCompile(`[^\w.-]+`)

// segment names an operation in a case id, by its route if its id is missing or taken.
func segment(op *api.Operation, taken map[string]bool) string {
	clean := func(s string) string { return strings.Trim(notInSegment.ReplaceAllString(s, "-"), "-") }
	name := clean(op.ID)
	if name == "" || taken[name] {
		name = clean(op.String())
	}
	for base, n := name, 2; taken[name]; n++ {
		name = fmt.Sprintf("%s-%d", base, n)
	}
	taken[name] = true
	return name
}

func always(*api.Operation) bool { return true }
