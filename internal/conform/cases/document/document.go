// Package document holds the cases about the document that a server serves.
package document

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/export"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// A Corrector gives a document the corrections that an export for that version has.
type Corrector func(served *contract.Document, version string) (*contract.Document, error)

// Cases returns the family document.
func Cases(correct Corrector) []runner.Case {
	return []runner.Case{{
		ID:       "document/matches-snapshot",
		Claim:    "The document that the server serves means the same as the snapshot.",
		Runtime:  runner.AnyRuntime,
		ReadOnly: true, OfDocuments: true,
		Run: func(t *runner.T) { matchesSnapshot(t, correct) },
	}, {
		ID:       "document/describes-events",
		Claim:    "The served document has a schema for the payload of each event stream.",
		Runtime:  runner.AnyRuntime,
		ReadOnly: true, OfDocuments: true,
		Run: describesEvents,
	}, {
		ID:       "document/well-formed",
		Claim:    "The served document names no tag, operation or parameter twice, and says how each parameter is written.",
		Runtime:  runner.AnyRuntime,
		ReadOnly: true, OfDocuments: true,
		Run: wellFormed,
	}}
}

func served(t *runner.T) *contract.Document {
	doc, err := t.Served()
	if err != nil {
		t.Fatalf("the server serves no usable document: %v", err)
	}
	return doc
}

func matchesSnapshot(t *runner.T, correct Corrector) {
	doc := served(t)
	if doc == t.Document() {
		t.Skipf("the run is against the served document itself")
	}
	exported := export.Is(t.Document())
	if exported {
		var err error
		doc, err = correct(doc, t.Version())
		t.Must(err)
	}
	report, err := changes.Compare(t.Document(), doc)
	t.Must(err)
	routes := map[string]string{}
	for _, op := range slices.Concat(api.Of(doc).Operations(), t.Spec().Operations()) {
		routes[op.ID] = op.String()
	}
	for _, finding := range report.Findings {
		if isDrift(finding) && (!exported || isDriftFromExport(finding, doc)) {
			var reached []string
			for _, name := range slices.Concat(finding.Operations, finding.AlsoIn) {
				reached = append(reached, cmp.Or(routes[name], name))
			}
			t.Reaching(reached).Errorf("%s at %s: %s", finding.Wire, finding.Pointer, finding.Message)
		}
	}
}

// isDrift leaves out what the recipe itself does to a document. Its steps name
// and fold components differently, and a Restore patch brings back the payload
// schemas, whose absence describesEvents reports.
func isDrift(finding changes.Finding) bool {
	onlyNames := finding.Wire == changes.Safe && strings.HasPrefix(finding.Rule, "component-")
	return !onlyNames && finding.Rule != "payload-undescribed"
}

// isDriftFromExport also leaves out respellings, which are safe on the wire, and
// the empty schema that is left of a served stream without payloads.
func isDriftFromExport(finding changes.Finding, served *contract.Document) bool {
	noPayload := strings.HasSuffix(finding.Pointer, "/text~1event-stream/schema") && served.At(finding.Pointer).Len() == 0
	return !noPayload && (finding.Wire != changes.Safe || finding.Rule == "operation-added")
}

func describesEvents(t *runner.T) {
	for _, op := range api.Of(served(t)).Operations() {
		if op.Transport == api.SSE {
			t.About(op.String()).True(op.Events().Described(), "%s: the payload has no schema", op)
		}
	}
}

// wellFormed finds what makes validators refuse a document, or clients disagree about it.
func wellFormed(t *runner.T) {
	doc := served(t)
	seen := map[string]bool{}
	unique := func(t *runner.T, scope, what string, node *contract.Node) {
		t.True(!seen[scope+what], "%s: %s is declared twice", node.Pointer(), what)
		seen[scope+what] = true
	}
	for tag := range doc.At("/tags").Items() {
		unique(t, "", "the tag "+tag.Get("name").Text(), tag)
	}
	var unstyled, reached []string
	for _, op := range api.Of(doc).Operations() {
		if op.ID != "" {
			unique(t, "", "the operation id "+op.ID, op.Node)
		}
		for item := range op.Node.Get("parameters").Items() {
			p := item.Resolve()
			unique(t.About(op.String()), op.Node.Pointer(), fmt.Sprintf("the %s parameter %s", p.Get("in").Text(), p.Get("name").Text()), item)
			if p.Get("in").Text() == "query" && p.Get("style") == nil && traffic.IsObject(p.Get("schema")) {
				unstyled, reached = append(unstyled, item.Pointer()), append(reached, op.String())
			}
		}
	}
	if len(unstyled) > 0 {
		t.Reaching(reached).Errorf("%s and %d more: an object in the query has no style", unstyled[0], len(unstyled)-1)
	}
}
