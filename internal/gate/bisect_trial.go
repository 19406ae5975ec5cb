package gate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
)

// A trial is what the cases did on one release.
type trial struct {
	version string
	// cases holds the mismatches of each that passed or failed.
	cases map[string][]string
	// why says what kept each of the others from it.
	why map[string]error
}

// trialOf fails if no case passed or failed, with bad input if all were skipped.
// It leaves out the cases that a run adds unasked, such as that of the stream's frames.
func trialOf(version string, run *runfile.Run) (*trial, error) {
	t := &trial{version: version, cases: map[string][]string{}, why: map[string]error{}}
	var skipped, broken error
	for _, c := range run.Cases {
		if !slices.ContainsFunc(run.Selection.Run, func(pattern string) bool { return caseid.Matches(pattern, c.ID) }) {
			continue
		}
		switch c.Outcome {
		case runfile.Skipped:
			t.why[c.ID] = badinput.Errorf("%s is skipped: %s", c.ID, c.Reason)
			skipped = cmp.Or(skipped, t.why[c.ID])
		case runfile.Error:
			t.why[c.ID] = fmt.Errorf("%s could not be set up: %s", c.ID, c.Reason)
			broken = cmp.Or(broken, t.why[c.ID])
		default:
			t.cases[c.ID] = nil
			for _, mismatch := range c.Mismatches {
				t.cases[c.ID] = append(t.cases[c.ID], mismatch.Message)
			}
		}
	}
	if len(t.cases) == 0 {
		return nil, cmp.Or(broken, skipped, errors.New("no case ran"))
	}
	return t, nil
}

// shifts compares the cases that both trials judged.
func shifts(before, after *trial) []Shift {
	outcome := map[bool]runfile.Outcome{true: runfile.Pass, false: runfile.Fail}
	only := func(these, others []string) []string {
		return slices.DeleteFunc(slices.Clone(these), func(m string) bool { return slices.Contains(others, m) })
	}
	all := []Shift{}
	for _, id := range slices.Sorted(maps.Keys(before.cases)) {
		if is, judged := after.cases[id]; judged {
			was := before.cases[id]
			all = append(all, Shift{ID: id, Before: outcome[len(was) == 0], After: outcome[len(is) == 0], New: only(is, was), Fixed: only(was, is)})
		}
	}
	return all
}

// A trait is that a case has one mismatch, or with none named, any.
type trait struct{ id, mismatch string }

// traitsOf returns what tells two releases apart: the outcomes that differ, or
// if none does, the mismatches. A case with a known difference fails on both
// sides of a new one.
func traitsOf(cases []Shift) []trait {
	var outcomes, mismatches []trait
	for _, c := range cases {
		if c.Before != c.After {
			outcomes = append(outcomes, trait{id: c.ID})
		}
		for _, mismatch := range slices.Concat(c.New, c.Fixed) {
			mismatches = append(mismatches, trait{c.ID, mismatch})
		}
	}
	if len(outcomes) > 0 {
		return outcomes
	}
	return mismatches
}

func (t *trial) has(x trait) bool {
	return len(t.cases[x.id]) > 0 && (x.mismatch == "" || slices.Contains(t.cases[x.id], x.mismatch))
}

// differs reports whether any trait is not as in another trial, which judged
// them all. An error says why that cannot be told.
func (t *trial) differs(other *trial, traits []trait) (_ bool, err error) {
	for _, x := range traits {
		if _, judged := t.cases[x.id]; !judged {
			err = cmp.Or(err, t.why[x.id], fmt.Errorf("its document gives no case %s", x.id))
		} else if t.has(x) != other.has(x) {
			return true, nil
		}
	}
	return false, err
}
