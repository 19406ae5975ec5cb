// Package document holds the cases about the document that a server serves.
package document

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// Cases returns the family document.
func Cases() []runner.Case {
	return []runner.Case{{
		ID:       "document/matches-snapshot",
		Claim:    "The document that the server serves means the same as the snapshot.",
		Runtime:  runner.AnyRuntime,
		ReadOnly: true, OfDocuments: true,
		Run: matchesSnapshot,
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

func matchesSnapshot(t *runner.T) {
	doc := served(t)
	if doc == t.Document() {
		t.Skipf("the run is against the served document itself")
	}
	report, err := changes.Compare(t.Document(), doc)
	t.Must(err)
	for _, finding := range report.Findings {
		if isDrift(finding) {
			t.Errorf("%s at %s: %s", finding.Wire, finding.Pointer, finding.Message)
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

func describesEvents(t *runner.T) {
	for _, op := range api.Of(served(t)).Operations() {
		if op.Transport == api.SSE {
			t.About(op.String()).True(op.Events().Described(), "%s: the payload has no schema", op)
		}
	}
}

func wellFormed(t *runner.T) {
	for _, defect := range defects(served(t)) {
		t.Errorf("%s", defect)
	}
}

// defects lists what makes validators refuse a document, or clients disagree about it.
func defects(doc *contract.Document) []string {
	var found []string
	seen := map[string]bool{}
	unique := func(scope, what string, node *contract.Node) {
		if seen[scope+what] {
			found = append(found, fmt.Sprintf("%s: %s is declared twice", node.Pointer(), what))
		}
		seen[scope+what] = true
	}
	for tag := range doc.At("/tags").Items() {
		unique("", "the tag "+tag.Get("name").Text(), tag)
	}
	var unstyled []string
	for _, op := range doc.Operations() {
		if op.ID != "" {
			unique("", "the operation id "+op.ID, op.Node)
		}
		for item := range op.Node.Get("parameters").Items() {
			p := item.Resolve()
			unique(op.Node.Pointer(), fmt.Sprintf("the %s parameter %s", p.Get("in").Text(), p.Get("name").Text()), item)
			if p.Get("in").Text() == "query" && p.Get("style") == nil && traffic.IsObject(p.Get("schema")) {
				unstyled = append(unstyled, item.Pointer())
			}
		}
	}
	if len(unstyled) > 0 {
		found = append(found, fmt.Sprintf("%s and %d more: an object in the query has no style", unstyled[0], len(unstyled)-1))
	}
	return found
}
