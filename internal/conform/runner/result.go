package runner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

func (r *run) result(started time.Time, attempts []*attempt) *runfile.Run {
	o := r.options
	slices.Sort(r.refused)
	if r.withholds() {
		r.redactor.Vocabulary = r.vocabulary()
	}
	result := &runfile.Run{
		Format: runfile.Format, FormatVersion: runfile.FormatVersion,
		Started: started.UTC().Truncate(time.Second), Seconds: seconds(time.Since(started)),
		Server:   runfile.Server{Version: r.version, Runtime: r.runtime.String(), URL: r.redactor.Text(o.URL), CPUSeconds: seconds(r.cpu)},
		Document: r.document, Seal: cmp.Or(string(r.sealKind), "none"), Refused: slices.Compact(r.refused),
		Selection:  runfile.Selection{Run: o.Run, Skip: o.Skip, Slow: o.Slow, ReadOnly: r.readOnly(), Seed: o.Seed},
		Aborted:    r.redactor.Log(r.aborted),
		LeftBehind: r.leftBehind, Scope: r.scope,
		Operations: r.checker.Operations(), Events: r.checker.Events(),
	}
	result.Server.ShortDocument, result.BorrowedFrom = r.shortDocument, r.borrowedFrom()
	if frames := r.judgeFrames(result.Events); frames != nil {
		attempts = append(attempts, frames)
	}
	result.Cases = r.judge(attempts)
	result.Inputs = r.inputRows(attempts, result.Cases)
	r.noteCoverage(result.Operations, attempts, result.Cases)
	r.noteBaseline(result)
	slices.SortFunc(result.Cases, func(a, b runfile.Case) int { return cmp.Compare(a.ID, b.ID) })
	for i, op := range result.Operations {
		if !op.Succeeded {
			result.Operations[i].Why = r.whyNoSuccess(op, result.Cases)
		}
	}
	if r.withholds() {
		r.withholdValues(result, r.redactor.Vocabulary)
	}
	r.addReproductions(result, attempts)
	result.Summary = result.Count()
	return result
}

// judge turns attempts into outcomes.
func (r *run) judge(attempts []*attempt) []runfile.Case {
	cases := make([]runfile.Case, len(attempts))
	for i, a := range attempts {
		a.mu.Lock() // an abandoned case may still be running
		defer a.mu.Unlock()
		cases[i] = runfile.Case{ID: a.c.ID, Claim: a.c.Claim, Advice: a.c.Advice, Seconds: seconds(a.elapsed), Operations: slices.Sorted(slices.Values(a.operations))}
		for _, m := range a.mismatches {
			if !r.setAside(a, m) {
				cases[i].Mismatches = append(cases[i].Mismatches, r.saved(a.c.ID, m))
			}
		}
	}
	orphans := r.markStale(attempts, cases)
	for i, a := range attempts {
		c := &cases[i]
		c.Outcome, c.Reason = outcome(a, c)
		c.Reason = r.redactor.Text(c.Reason)
		if c.Outcome == runfile.Fail || c.Outcome == runfile.Error || r.options.Transcripts {
			c.Transcript = a.transcript()
		}
	}
	if len(orphans) > 0 {
		cases = append(cases, runfile.Case{ID: orphansCase, Claim: "Every tolerance names a case.", Outcome: runfile.Fail, Stale: orphans})
	}
	return cases
}

func outcome(a *attempt, c *runfile.Case) (runfile.Outcome, string) {
	switch {
	case a.errored != "":
		return runfile.Error, a.errored
	case len(c.Stale) > 0 || slices.ContainsFunc(c.Mismatches, func(m runfile.Mismatch) bool { return m.Tolerance == nil }):
		return runfile.Fail, ""
	case a.skipped != "":
		return runfile.Skipped, a.skipped
	case len(c.Mismatches) > 0:
		return runfile.Tolerated, ""
	}
	return runfile.Pass, ""
}

func (a *attempt) transcript() []runfile.Step {
	var steps []runfile.Step
	if a.dropped > 0 {
		steps = append(steps, runfile.Step{Note: fmt.Sprintf("%d earlier steps are left out", a.dropped)})
	}
	for _, s := range a.steps {
		steps = append(steps, runfile.Step{Note: a.run.redactor.Text(s.note), Exchange: s.record.Exchange(a.run.redactor)})
	}
	return steps
}

// whyNoSuccess explains an operation that did not succeed by the case, other
// than a derived one, that called it or would have.
func (r *run) whyNoSuccess(op recorded.Operation, cases []runfile.Case) string {
	name := op.Method + " " + op.Path
	if lacks := r.lacks(name); lacks != "" {
		return lacks
	}
	if !r.inScope(name) {
		return "the project declines it"
	}
	for _, c := range cases {
		i := slices.IndexFunc(r.selected, func(s Case) bool { return s.ID == c.ID })
		if i < 0 || r.selected[i].Subject != "" || r.selected[i].Runtime != AnyRuntime && r.selected[i].Runtime != r.runtime {
			continue
		}
		needs := slices.ContainsFunc(r.selected[i].Needs, func(need string) bool { return r.spec.Find(need) == r.spec.Find(name) })
		if needs || slices.Contains(c.Operations, name) {
			return fmt.Sprintf("%s (%s): %s", c.ID, c.Outcome, strings.TrimSpace(cmp.Or(c.Reason, c.Claim)))
		}
	}
	return "no selected case makes it succeed"
}

func seconds(d time.Duration) float64 { return d.Round(time.Millisecond).Seconds() }
