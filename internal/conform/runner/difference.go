package runner

import (
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// RuleRelied is broken by a document that lacks, or does not allow, what a user's
// case relies on. No server has a part in that.
const RuleRelied traffic.Rule = "relied-on"

// RuleStatus is broken by another status than a case wants.
const RuleStatus = ruleStatus

// A Difference is a mismatch whose place the case knows.
type Difference struct {
	// Message is the key, and Detail is for what may vary between runs.
	Message, Detail string
	// Rule is that of a claim if empty.
	Rule          traffic.Rule
	In            traffic.Part
	Name, Pointer string
	// Ends ends the case.
	Ends bool
}

// Differs records a mismatch.
func (t *T) Differs(d Difference) {
	m := mismatch{message: d.Message, detail: plain.Clip(d.Detail, maxDetail), rule: d.Rule, operation: t.about, in: d.In, name: d.Name, pointer: d.Pointer}
	if d.Ends {
		t.stop(m)
	}
	t.mismatch(m)
}

// LiveOperation names the operation behind Events.
func (t *T) LiveOperation() string { return t.run.liveOperation() }
