// Package checks holds what verify and gate found: findings, grouped in stages,
// under one verdict. A saved run stores them as they are.
package checks

import (
	"errors"
	"fmt"
	"slices"
)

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

	Err error `json:"-"` // behind Error; a saved stage lacks it
}

// NewStage derives the outcome from the findings and the error.
func NewStage(name, summary string, findings []Finding, err error) Stage {
	stage := Stage{Name: name, Outcome: Pass, Summary: summary, Findings: append([]Finding{}, findings...), Err: err}
	if err != nil {
		stage.Outcome, stage.Error, stage.Summary = Error, err.Error(), "could not be checked"
	}
	if len(findings) > 0 {
		stage.Outcome, stage.Summary = Fail, "1 finding"
	}
	if len(findings) > 1 {
		stage.Summary = fmt.Sprintf("%d findings", len(findings))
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
		errs = append(errs, stage.Err)
	}
	return errors.Join(errs...)
}
