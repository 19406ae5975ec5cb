package inventory

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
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
	model := api.Of(doc)
	for _, op := range model.Operations() {
		report := reporter(op.Name(), op.Node)
		shape := op.Shape()
		switch {
		case op.ID == "":
			report("missing-operation-id", "it has no operation id")
		case byID[op.ID] != "":
			report("repeated-operation-id", "%s repeats the operation id of %s", op, byID[op.ID])
		}
		if byShape[shape] != "" {
			report("repeated-route", "no request can tell %s from %s", op, byShape[shape])
		}
		byID[op.ID], byShape[shape] = op.String(), op.String()
		checkParameters(op, report)
		checkSuccess(op, report)
	}
	for _, u := range model.Unions() {
		checkUnion(doc, u, reporter(nameOf(doc, u.Schema), u.Schema))
	}
	return defects
}

func checkParameters(op *api.Operation, report func(kind, format string, args ...any)) {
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
	for _, slot := range op.Slots() {
		if slot != api.Tail && !slices.Contains(declared, slot) {
			report("undeclared-path-parameter", "no parameter fills {%s} in its path", slot)
		}
	}
}

func checkSuccess(op *api.Operation, report func(kind, format string, args ...any)) {
	succeeds := false
	for status := range op.Responses() {
		succeeds = succeeds || status == "default" || strings.IndexAny(status, "123") == 0
	}
	if !succeeds {
		report("no-success-response", "it declares no response for success")
	}
	if envelope, key := envelopeOf(op); envelope == SingleKey && !api.Requires(op.Success(api.IsJSON).Get("schema"), key) {
		report("optional-single-key", "the one key of its envelope, %q, is optional, so no payload is promised", key)
	}
	if op.Transport == api.SSE && !op.Events().Described() {
		report("undescribed-stream", "the payload of its events has no schema")
	}
}
