package curation

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/inventory"
)

// The checks that a project can turn on.
const (
	CheckTarget     = "target"
	CheckIdentities = "identities"
	CheckNames      = "names"
	CheckDuplicates = "duplicates"
	CheckUnions     = "unions"
	CheckDefects    = "defects"
)

// Checks lists them.
var Checks = []string{CheckTarget, CheckIdentities, CheckNames, CheckDuplicates, CheckUnions, CheckDefects}

// The checks that are always on.
const (
	checkRows = "rows"
	checkPins = "pins"
)

// A Finding is one way in which the file and the document do not fit.
type Finding struct {
	// Check is one of Checks, or "rows" or "pins".
	Check   string `json:"check"`
	Subject string `json:"subject"`
	// Message names the subject, and says what to do next.
	Message string `json:"message"`
	// Line is that of the row in curation.json, or 0 for a missing row.
	Line int `json:"line,omitempty"`
	// Problem and Advice are the two parts of Message.
	Problem string `json:"-"`
	Advice  string `json:"-"`
}

// An examination holds a file against one document. What costs time is worked
// out only if a row or a check asks for it.
type examination struct {
	*File
	doc        *contract.Document
	ops        operations
	duplicates func() []inventory.Duplicate
	defects    func() []inventory.Defect
}

func (f *File) examine(doc *contract.Document) *examination {
	return &examination{
		File: f, doc: doc, ops: operationsOf(doc),
		duplicates: sync.OnceValue(func() []inventory.Duplicate { return inventory.Duplicates(doc) }),
		defects:    sync.OnceValue(func() []inventory.Defect { return inventory.Defects(doc) }),
	}
}

// CheckRows returns the stale rows, the names that rows made collide, and the
// findings of the checks that are on. It leaves pins to CheckPins.
func (f *File) CheckRows(doc *contract.Document) []Finding {
	return f.examine(doc).findings(f.Checks)
}

func (e *examination) findings(checks []string) []Finding {
	findings := []Finding{}
	for _, row := range e.staleRows(false) {
		finding := findingf(checkRows, row.subject, "remove the row, or run `ocsnap inventory prune`", "%s", row.Message)
		finding.Line = row.line
		findings = append(findings, finding)
	}
	findings = append(findings, e.collisions(true)...)
	for _, check := range Checks {
		if slices.Contains(checks, check) {
			findings = append(findings, e.missingRows(check)...)
		}
	}
	return findings
}

// missingRows returns the findings of one of Checks.
func (e *examination) missingRows(check string) []Finding {
	switch check {
	case CheckTarget:
		return e.checkTarget()
	case CheckIdentities:
		return e.checkIdentities()
	case CheckNames:
		return append(e.unnamed(), e.collisions(false)...)
	case CheckDuplicates:
		return e.checkDuplicates()
	}
	return e.checkDefects(check)
}

func findingf(check, subject, advice, format string, args ...any) Finding {
	problem := fmt.Sprintf(format, args...)
	return Finding{Check: check, Subject: subject, Message: problem + "; " + advice, Problem: problem, Advice: advice}
}

func (e *examination) checkTarget() []Finding {
	var findings []Finding
	for _, key := range e.target(e.ops) {
		switch state, _ := e.state(key); {
		case state == Pending && e.ops[key].WebSocket:
			findings = append(findings, findingf(CheckTarget, key, "`ocsnap inventory own` or `decline` it", "%s is pending", key))
		case state == Pending:
			findings = append(findings, findingf(CheckTarget, key, "`ocsnap inventory select` or `decline` it", "%s is pending", key))
		case state == Declined && slices.Contains(e.TargetSurface, key):
			findings = append(findings, findingf(CheckTarget, key, "change one of the two", "%s is declined, but targetSurface names it", key))
		}
	}
	return findings
}

func (e *examination) checkIdentities() []Finding {
	var findings []Finding
	for _, key := range e.ops.keys() {
		if !naming.WellFormed(e.identity(key)) {
			findings = append(findings, findingf(CheckIdentities, key, "give it one with `ocsnap inventory identity`", "%s has a malformed id", key))
		}
	}
	return findings
}

func (e *examination) checkDuplicates() []Finding {
	var findings []Finding
	for _, d := range e.duplicates() {
		if _, named := find(e.SchemaNames, d.Name); !named && !d.Folds {
			findings = append(findings, findingf(CheckDuplicates, d.Name, "name it with `ocsnap inventory name-schema`",
				"%s does not fold into %s: they differ at %s", d.Name, d.Base, d.Differences[0].Pointer))
		}
	}
	return findings
}

func (e *examination) checkDefects(check string) []Finding {
	var findings []Finding
	for _, d := range e.defects() {
		_, excused := find(e.KnownDefects, DefectRow{Subject: d.Subject, Kind: d.Kind}.key())
		if !excused && strings.HasPrefix(d.Kind, "union-") == (check == CheckUnions) {
			findings = append(findings, findingf(check, d.Subject, "record it with `ocsnap inventory excuse`", "%s: %s (%s)", d.Subject, d.Message, d.Kind))
		}
	}
	return findings
}
