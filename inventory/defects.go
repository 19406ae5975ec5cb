package inventory

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
)

// A Defect is something in a document that a generator must work around.
type Defect struct {
	// Kind is stable; those of a tagged union start with "union-".
	Kind string `json:"kind"`
	// Subject is an operation's id or route, or a union's schema.
	Subject string `json:"subject"`
	Pointer string `json:"pointer"`
	Message string `json:"message"`
}

// Defects returns the defects of a document's operations, in its order, and
// then those of its tagged unions.
func Defects(doc *contract.Document) []Defect {
	defects := []Defect{}
	reporter := func(subject string, node *contract.Node) func(kind, format string, args ...any) {
		return func(kind, format string, args ...any) {
			defects = append(defects, Defect{kind, subject, node.Pointer(), fmt.Sprintf(format, args...)})
		}
	}
	byID, byShape := map[string]string{}, map[string]string{}
	for _, op := range doc.Operations() {
		report := reporter(label(op), op.Node)
		shape := placeholder.ReplaceAllString(route(op), "{}")
		switch {
		case op.ID == "":
			report("missing-operation-id", "it has no operation id")
		case byID[op.ID] != "":
			report("repeated-operation-id", "%s repeats the operation id of %s", route(op), byID[op.ID])
		}
		if byShape[shape] != "" {
			report("repeated-route", "no request can tell %s from %s", route(op), byShape[shape])
		}
		byID[op.ID], byShape[shape] = route(op), route(op)
		checkParameters(op, report)
		checkSuccess(op, report)
	}
	for _, u := range taggedUnions(doc) {
		u.check(doc, reporter(nameOf(doc, u.node), u.node))
	}
	return defects
}

var placeholder = regexp.MustCompile(`\{([^{}]*)\}`)

func checkParameters(op contract.Operation, report func(kind, format string, args ...any)) {
	var declared []string
	counts := map[[2]string]int{}
	for _, p := range op.Parameters() {
		name, in := p.Get("name").Text(), p.Get("in").Text()
		if in == "header" {
			name = strings.ToLower(name)
		}
		if counts[[2]string{in, name}]++; counts[[2]string{in, name}] == 2 {
			report("repeated-parameter", "it repeats the %s parameter %q", in, name)
		}
		if in != "path" {
			continue
		}
		if declared = append(declared, name); !strings.Contains(op.Path, "{"+name+"}") {
			report("unused-path-parameter", "its path has no place for the path parameter %q", name)
		}
	}
	for _, m := range placeholder.FindAllStringSubmatch(op.Path, -1) {
		if !slices.Contains(declared, m[1]) {
			report("undeclared-path-parameter", "no parameter fills %s in its path", m[0])
		}
	}
}

func checkSuccess(op contract.Operation, report func(kind, format string, args ...any)) {
	succeeds := false
	for status := range op.Node.Get("responses").Members() {
		succeeds = succeeds || status == "default" || strings.IndexAny(status, "123") == 0
	}
	if !succeeds {
		report("no-success-response", "it declares no response for success")
	}
	if envelope, key := envelopeOf(op); envelope == SingleKey && !requires(successSchema(op, isJSON), key) {
		report("optional-single-key", "the one key of its envelope, %q, is optional, so no payload is promised", key)
	}
	if TransportOf(op) == SSE && payload(op) == nil {
		report("undescribed-stream", "the payload of its events has no schema")
	}
}
