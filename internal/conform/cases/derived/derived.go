// Package derived makes cases from the document itself, so that an operation is
// covered on the day it ships.
//
// A kind is one question that can be put to many operations; a case's id is
// derived/<kind>/<operation id>. A generated value is drawn from a schema by the
// run's seed. A fixed value is the same in every run and names nothing. Only
// operations known to be inert get generated values (see hazard.go). Some kinds
// are put to things that exist (see thing.go).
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
	{"location", "%s answers for the Location that it is asked about.", namesItsLocation, twoLocations},
	{"malformed-id", "%s answers 400 to an id that breaks its pattern.", hasPatternedID, malformedID},
	{"malformed-location", "%s answers 400 to a location that is no object.", hasLocationObject, malformedLocation},
	{"json-not-html", "%s answers JSON, even to a client that prefers HTML.", readsJSON, jsonNotHTML},
}

// kindsWithThings are put to things that exist. They also need to know an operation's places.
func kindsWithThings(places []place) []kind {
	takesRealID := func(op *api.Operation) bool { return len(damageable(op, places)) > 0 }
	return []kind{
		{"unauthorized", "%s refuses a valid request with anything but the exact credential, and changes nothing.", always, unauthorized},
		{"damaged-id", "%s takes a slightly damaged id for one that names nothing.", takesRealID, damagedID},
		{"damaged-cursor", "%s answers 400 to a slightly damaged cursor.", pages, damagedCursor},
	}
}

// Cases returns the family derived for a document.
func Cases(spec *api.Model, seed uint64) []runner.Case {
	var cases []runner.Case
	taken := map[string]bool{}
	for _, op := range spec.Operations() {
		name := segment(op, taken)
		things := thingsFor(spec, op)
		places := placesOf(op, things)
		for _, k := range kinds {
			if k.applies(op) {
				cases = append(cases, k.caseOf(op, name, seed, nil))
			}
		}
		for _, k := range kindsWithThings(places) {
			if !k.applies(op) {
				continue
			}
			c := k.caseOf(op, name, seed, places)
			if len(places) > 0 {
				stage(&c, op, things)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func (k kind) caseOf(op *api.Operation, name string, seed uint64, places []place) runner.Case {
	id := "derived/" + k.name + "/" + name
	return runner.Case{
		ID: id, Claim: fmt.Sprintf(k.claim, op), Runtime: runner.AnyRuntime,
		ReadOnly: op.Method == "GET", Subject: op.String(),
		Run: func(t *runner.T) {
			if k.name != "route-served" && !t.Has(op.String()) {
				t.Skipf("opencode %s has no %s; derived/route-served says so", t.Version(), op)
			}
			p := newProbe(t, op, seed, id)
			p.places = places
			k.check(p)
		},
	}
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
