// Package draft brings a file of tolerances into line with a saved run.
package draft

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// Change is what Add or Prune did to a file.
type Change struct {
	// Drafted are new, and wait for their reasons.
	Drafted []tolerance.Tolerance `json:"drafted"`
	// Extended already had a reason for the same mismatch, and now name the run's version too.
	Extended []tolerance.Tolerance `json:"extended"`
	// Pruned no longer name the run's version, and are gone if they named no other.
	Pruned []tolerance.Tolerance `json:"pruned"`
}

// An Editor stores a file's tolerances as change returns them.
type Editor func(change func([]tolerance.Tolerance) []tolerance.Tolerance) error

func newChange() Change {
	return Change{[]tolerance.Tolerance{}, []tolerance.Tolerance{}, []tolerance.Tolerance{}}
}

// Add adds to a file a tolerance for each mismatch that failed a run. It
// passes over cases that were errors, which no tolerance excuses.
func Add(edit Editor, run *runfile.Run) (Change, error) {
	change, version := newChange(), run.Server.Version
	err := edit(func(all []tolerance.Tolerance) []tolerance.Tolerance {
		for _, c := range run.Cases {
			for _, m := range c.Mismatches {
				if c.Outcome != runfile.Fail || m.Tolerance != nil {
					continue
				}
				same := func(t tolerance.Tolerance) bool { return t.Mismatch == m.Message && t.Names(c.ID) }
				if slices.ContainsFunc(all, func(t tolerance.Tolerance) bool { return same(t) && slices.Contains(t.Servers, version) }) {
					continue
				}
				if i := slices.IndexFunc(all, same); i >= 0 {
					all[i].Servers = append(slices.Clone(all[i].Servers), version)
					change.Extended = append(change.Extended, all[i])
					continue
				}
				draft := tolerance.Tolerance{Case: c.ID, Mismatch: m.Message, Servers: []string{version}}
				all, change.Drafted = append(all, draft), append(change.Drafted, draft)
			}
		}
		return all
	})
	return change, err
}

// Prune takes a run's server version off the tolerances that it found stale.
func Prune(edit Editor, run *runfile.Run) (Change, error) {
	change, version := newChange(), run.Server.Version
	err := edit(func(all []tolerance.Tolerance) []tolerance.Tolerance {
		for _, c := range run.Cases {
			for _, stale := range c.Stale {
				i := tolerance.Find(all, stale.Case, stale.Mismatch, version)
				if i < 0 {
					continue
				}
				change.Pruned = append(change.Pruned, all[i])
				all[i].Servers = slices.DeleteFunc(slices.Clone(all[i].Servers), func(v string) bool { return v == version })
				if len(all[i].Servers) == 0 {
					all = slices.Delete(all, i, i+1)
				}
			}
		}
		return all
	})
	return change, err
}
