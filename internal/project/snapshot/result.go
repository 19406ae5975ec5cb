package snapshot

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/receipt"
)

// A Finding is one thing that does not hold.
type Finding struct {
	// Subject is the file, operation or item that the message is about.
	Subject string `json:"subject"`
	Message string `json:"message"`
}

func findingf(subject, format string, args ...any) Finding {
	return Finding{Subject: subject, Message: fmt.Sprintf(format, args...)}
}

// An Outcome is how a stage ended.
type Outcome string

// A stage fails if it has a finding, and is an error if it has none but could
// not finish.
const (
	Pass  Outcome = "pass"
	Fail  Outcome = "fail"
	Error Outcome = "error"
)

// A Stage is the result of one group of checks.
type Stage struct {
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	// Summary says what was checked.
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
	// Warnings do not affect the outcome.
	Warnings []Finding `json:"warnings,omitempty"`
	// Error says why the stage could not finish.
	Error string `json:"error,omitempty"`

	err error
}

// NewStage derives the outcome from the findings and the error.
func NewStage(name, summary string, findings []Finding, err error) Stage {
	stage := Stage{Name: name, Outcome: Pass, Summary: summary, Findings: append([]Finding{}, findings...), err: err}
	if err != nil {
		stage.Outcome, stage.Error, stage.Summary = Error, err.Error(), "could not be checked"
	}
	if len(findings) > 0 {
		stage.Outcome, stage.Summary = Fail, count(len(findings), "finding")
	}
	return stage
}

// A Verdict is the result of several stages.
type Verdict struct {
	// Outcome is Fail if any stage failed, whatever the others could decide.
	Outcome Outcome `json:"outcome"`
	// Snapshot names what was checked, such as "v2.1.2 from npm".
	Snapshot string  `json:"snapshot"`
	Stages   []Stage `json:"stages"`
	// Unchecked lists what the stages leave open, and why.
	Unchecked []Finding `json:"unchecked,omitempty"`
}

// NewVerdict derives the outcome from the stages.
func NewVerdict(snapshot string, stages ...Stage) Verdict {
	verdict := Verdict{Outcome: Pass, Snapshot: snapshot, Stages: stages}
	for _, outcome := range []Outcome{Error, Fail} {
		if slices.ContainsFunc(stages, func(s Stage) bool { return s.Outcome == outcome }) {
			verdict.Outcome = outcome
		}
	}
	return verdict
}

// Err returns what kept stages from finishing.
func (v Verdict) Err() error {
	var errs []error
	for _, stage := range v.Stages {
		errs = append(errs, stage.err)
	}
	return errors.Join(errs...)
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
	// Ready is a candidate that apply accepts as it is.
	Ready Status = "ready"
	// Unchanged is a ready candidate that would change nothing but the chain of receipts.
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
	Refusals []Finding `json:"refusals,omitempty"`
	// Acknowledge holds the items that are still to be acknowledged.
	Acknowledge []Item `json:"acknowledge,omitempty"`
	// Pending holds the operations that are new and have no admission state yet.
	Pending []string `json:"pending,omitempty"`
	Notes   []string `json:"notes,omitempty"`
}

func refused(refusals []Finding) Change { return Change{Status: Refused, Refusals: refusals} }
