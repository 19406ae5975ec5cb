package snapshot

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/receipt"
)

// findingf makes a finding about a file, by the name that a user knows it under.
func findingf(rule, file, format string, args ...any) checks.Finding {
	return checks.Finding{Rule: rule, Subject: file, Place: checks.Place{File: file}, Message: fmt.Sprintf(format, args...)}
}

// lineOf returns the first line of a JSON file that has a key or a string, or 0.
func (s *Snapshot) lineOf(name, text string) int {
	before, _, found := bytes.Cut(s.files[name], []byte(strconv.Quote(text)))
	if !found {
		return 0
	}
	return 1 + bytes.Count(before, []byte("\n"))
}

func count(n int, noun string) string {
	switch {
	case n == 1:
		return "1 " + noun
	case noun[len(noun)-1] == 'h':
		return fmt.Sprintf("%d %ses", n, noun)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// A Status says where a snapshot stands.
type Status string

const (
	// Ready is a candidate that passed a whole gate, and has nothing to acknowledge.
	Ready Status = "ready"
	// NotRun is a candidate with nothing to acknowledge and no whole gate. Apply accepts it, and records that.
	NotRun Status = "not-run"
	// Unchanged is a candidate that would change nothing but the chain of receipts.
	Unchanged Status = "unchanged"
	// NeedsAcknowledgement is a candidate that apply accepts with its items acknowledged.
	NeedsAcknowledgement Status = "needs-acknowledgement"
	// Refused is a snapshot that cannot be accepted.
	Refused Status = "refused"
	// Accepted is the snapshot in spec.
	Accepted Status = "accepted"
)

// A Change is what init, prepare or apply did. It has no receipt if nothing
// was produced or accepted.
type Change struct {
	Status    Status `json:"status"`
	Candidate string `json:"candidate,omitempty"`
	*receipt.Receipt
	// Conformance is what apply records, or would.
	Conformance *receipt.Conformance `json:"conformance,omitempty"`
	Refusals    []checks.Finding     `json:"refusals,omitempty"`
	// Acknowledge holds the items that are still to be acknowledged.
	Acknowledge []Item `json:"acknowledge,omitempty"`
	// Unasked holds, after prepare, those that need no acknowledgement.
	Unasked []Unasked `json:"unasked,omitempty"`
	// Pending holds the operations that are new and have no admission state yet.
	Pending []string `json:"pending,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

func refused(refusals []checks.Finding) Change { return Change{Status: Refused, Refusals: refusals} }
