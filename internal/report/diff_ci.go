package report

import (
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/changes/ignore"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// This file gives a diff to CI tools.

func staleIgnore(e ignore.Entry) string {
	return e.ID + " is not found any more; remove the entry"
}

// position is where the new document was edited. What is gone is shown in the
// old one if that is a file, and otherwise where it stood.
func (d Diff) position(f changes.Finding) contract.Position {
	switch {
	case f.Edited != "":
		return d.New.Position(f.Edited)
	case d.Old.OnDisk:
		return d.Old.Position(f.OldPointer)
	}
	return d.New.Position(f.OldPointer[:max(strings.LastIndexByte(f.OldPointer, '/'), 0)])
}

func (d Diff) fails(f changes.Finding) bool {
	return len(changes.Report{Findings: []changes.Finding{f}}.Failing(d.FailOn)) > 0
}

func findingText(f changes.Finding) string {
	message := f.Message
	if f.Undecided {
		message = "Undecided: " + message
	}
	if f.AllowedBy != "" {
		message += fmt.Sprintf(". Only the %s document allows %s", f.AllowedBy, f.Witness)
	}
	if f.Serialised != nil {
		message += fmt.Sprintf(", sent as %q", *f.Serialised)
	}
	return message + " (" + f.ID + ")"
}

// problems has one for each finding, with the finding itself as its properties.
func (d Diff) problems() []problem {
	summaries := map[string]string{}
	for _, rule := range changes.Rules() {
		summaries[rule.ID] = rule.Summary
	}
	problems := each(d.Findings, func(f changes.Finding) problem {
		at := d.position(f)
		p := problem{
			rule:  rule{f.Rule, summaries[f.Rule], "Check whether your client relies on what changed. `ocsnap diff --rules` says what each rule can break."},
			Level: levelOf(f).sarif, Message: findingText(f), File: at.File, Line: at.Line, Column: at.Column, Key: f.ID, Change: &f,
		}
		if d.fails(f) {
			p.Level = levelError
		}
		return p
	})
	return append(problems, each(d.Stale, func(e ignore.Entry) problem {
		return problem{
			rule:  rule{"stale-ignore", "Every entry of the ignore file names a finding.", "Remove the entry."},
			Level: levelError, Message: staleIgnore(e), File: e.File, Line: e.Line, Key: e.ID,
		}
	})...)
}

// tests has a case for each finding, which fails if it reaches the level.
func (d Diff) tests() []junitCase {
	test := func(f changes.Finding) junitCase {
		at := d.position(f)
		return junitCase{Name: plain.Line(f.ID + ": " + f.Message), Class: "diff." + levelOf(f).Label, File: at.File, Line: at.Line}
	}
	tests := each(d.Findings, func(f changes.Finding) junitCase {
		c := test(f)
		if d.fails(f) {
			c.Failure = newJUnitMessage(findingText(f), "operations: "+strings.Join(f.Operations, ", "))
		} else {
			c.Output = plain.Text(findingText(f))
		}
		return c
	})
	for _, f := range d.Ignored {
		c := test(f.Finding)
		c.Skipped = newJUnitMessage("ignored: " + f.Reason)
		tests = append(tests, c)
	}
	for _, e := range d.Stale {
		tests = append(tests, junitCase{Name: e.ID, Class: "diff.stale", File: e.File, Line: e.Line, Failure: newJUnitMessage(staleIgnore(e))})
	}
	if len(tests) == 0 {
		return []junitCase{{Name: "no change in meaning", Class: "diff"}} // CI tools fail a report with no case
	}
	return tests
}
