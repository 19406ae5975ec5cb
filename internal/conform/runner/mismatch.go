package runner

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

const (
	// maxMismatches bounds those of one case. The most seen on a real server is 22.
	maxMismatches = 1000
	// maxCitations is how many mismatches repeat one exchange. The transcript has it too.
	maxCitations = 10
)

// The rules that only a case can find broken, since only it knows what to expect.
const (
	ruleClaim  traffic.Rule = "claim"
	ruleStatus traffic.Rule = "status"
	ruleAbsent traffic.Rule = "absent"
)

type mismatch struct {
	message, detail string
	record          *traffic.Record
	// It was found at that time, after so many steps of the journal.
	at    time.Time
	steps int

	rule          traffic.Rule // ruleClaim if empty
	operation     string       // at fault, where that is known
	in            traffic.Part
	name, pointer string
	ends          bool // the case went no further
	inCleanup     bool
}

// An origin is the exchange that some mismatches are about.
type origin struct {
	operation string // "" outside the document
	prefix    string // names the request in a message
	record    *traffic.Record
}

func originAt(operation string, record *traffic.Record) origin {
	return origin{operation, operation + ": ", record}
}

func (o origin) mismatch(rule traffic.Rule, in traffic.Part, message, detail string) mismatch {
	return mismatch{message: o.prefix + message, detail: detail, record: o.record, rule: rule, operation: o.operation, in: in}
}

func (o origin) finding(f traffic.Finding) mismatch {
	m := o.mismatch(f.Rule, f.In, f.Message(), "")
	m.name, m.pointer = f.Name, f.Pointer
	return m
}

// About returns the same case, with its checks charged to an operation: the one
// at fault if they fail, whichever request showed it.
func (t *T) About(operation string) *T {
	view := *t
	view.about = t.run.canonical(operation)
	return &view
}

// canonical spells an operation's parameters as the document does.
func (r *run) canonical(operation string) string {
	if op := r.spec.Find(operation); op != nil {
		return op.String()
	}
	return operation
}

// mismatch records a mismatch, once. One that leaves something unchecked never
// lets the case pass: if it is tolerated, the case is an error.
func (t *T) mismatch(m mismatch) (key string) {
	key = t.key(m.message)
	if m.detail == "" && key != m.message {
		m.detail = plain.Clip(m.message, maxDetail)
	}
	m.message, m.name, m.pointer = key, t.key(m.name), t.key(m.pointer)
	if m, added := t.add(m); added && m.rule == traffic.RuleUnchecked {
		t.derailed("no tolerance excuses what was not checked: " + m.message)
	}
	return key
}

func (t *T) add(m mismatch) (_ mismatch, added bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.mismatches) >= maxMismatches && !t.hit(m.message) {
		m = mismatch{message: fmt.Sprintf("more than %d mismatches, and the rest are unchecked", maxMismatches), rule: traffic.RuleUnchecked}
	}
	if i := slices.IndexFunc(t.mismatches, func(old mismatch) bool { return old.message == m.message }); i >= 0 {
		t.mismatches[i].ends = t.mismatches[i].ends || m.ends
		return m, false
	}
	if m.rule == "" {
		m.rule, m.operation = ruleClaim, cmp.Or(t.about, m.operation, t.cited, t.run.canonical(t.c.Subject))
	}
	m.record, m.inCleanup = cmp.Or(m.record, t.last), t.finished
	m.at, m.steps = time.Now(), len(t.journal.steps)
	citations := 0
	for _, old := range t.mismatches {
		if old.record == m.record {
			citations++
		}
	}
	if citations >= maxCitations {
		m.record = nil
	}
	t.mismatches = append(t.mismatches, m)
	return m, true
}

// stop ends the case at a mismatch. It records the others that the same answer has.
func (t *T) stop(m mismatch, others ...mismatch) {
	t.mu.Lock()
	settingUp := t.settingUp > 0
	t.mu.Unlock()
	if settingUp {
		t.giveUp("set-up: " + withDetail(m.message, m.detail))
	}
	m.ends = true
	key := t.mismatch(m)
	for _, other := range others {
		t.mismatch(other)
	}
	t.mu.Lock()
	t.cutShort = cmp.Or(t.cutShort, key)
	t.mu.Unlock()
	runtime.Goexit()
}

// saved returns a mismatch of a case as a run holds it.
func (r *run) saved(caseID string, m mismatch) runfile.Mismatch {
	saved := runfile.Mismatch{
		Message: m.message, Detail: r.redactor.Text(m.detail),
		Rule: m.rule, Operation: m.operation, In: m.in, Name: r.redactor.Text(m.name), Pointer: r.redactor.Text(m.pointer), Ends: m.ends,
		Exchange: m.record.Exchange(r.redactor), Tolerance: r.toleranceFor(caseID, m.message),
	}
	if op := r.spec.Find(cmp.Or(m.operation, cmp.Or(saved.Exchange, new(recorded.Exchange)).Operation)); op != nil {
		saved.Line = r.spec.Document.Position(op.Node.Pointer()).Line
	}
	return saved
}
