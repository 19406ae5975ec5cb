package tolerance

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Change is what Draft or Prune did to a file.
type Change struct {
	// Drafted are new, and wait for their reasons.
	Drafted []runfile.Tolerance `json:"drafted"`
	// Extended already had a reason for the same mismatch, and now name the run's version too.
	Extended []runfile.Tolerance `json:"extended"`
	// Pruned no longer name the run's version, and are gone if they named no other.
	Pruned []runfile.Tolerance `json:"pruned"`
}

func newChange() Change {
	return Change{[]runfile.Tolerance{}, []runfile.Tolerance{}, []runfile.Tolerance{}}
}

// Draft adds to a file a tolerance for each mismatch that failed a run. It
// passes over cases that were errors, which no tolerance excuses.
func Draft(path string, run *runfile.Run) (Change, error) {
	change, version := newChange(), run.Server.Version
	err := edit(path, func(all []runfile.Tolerance) []runfile.Tolerance {
		for _, c := range run.Cases {
			for _, m := range c.Mismatches {
				if c.Outcome != runfile.Fail || m.Tolerance != nil {
					continue
				}
				same := func(t runfile.Tolerance) bool { return t.Mismatch == m.Message && t.Names(c.ID) }
				if slices.ContainsFunc(all, func(t runfile.Tolerance) bool { return same(t) && slices.Contains(t.Servers, version) }) {
					continue
				}
				if i := slices.IndexFunc(all, same); i >= 0 {
					all[i].Servers = append(slices.Clone(all[i].Servers), version)
					change.Extended = append(change.Extended, all[i])
					continue
				}
				draft := runfile.Tolerance{Case: c.ID, Mismatch: m.Message, Servers: []string{version}}
				all, change.Drafted = append(all, draft), append(change.Drafted, draft)
			}
		}
		return all
	})
	return change, err
}

// Prune takes a run's server version off the tolerances that it found stale.
func Prune(path string, run *runfile.Run) (Change, error) {
	change, version := newChange(), run.Server.Version
	err := edit(path, func(all []runfile.Tolerance) []runfile.Tolerance {
		for _, c := range run.Cases {
			for _, stale := range c.Stale {
				i := find(all, stale.Case, stale.Mismatch, version)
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

// edit changes a file in place, keeping its comments. It accepts drafts, so that
// several runs can be drafted before the reasons are written.
func edit(path string, change func([]runfile.Tolerance) []runfile.Tolerance) error {
	var c content
	file, err := kind.Read(path, &c)
	if errors.Is(err, fs.ErrNotExist) {
		return create(path, change(nil))
	}
	if err != nil {
		return err
	}
	return file.Save(content{append([]runfile.Tolerance{}, change(c.Tolerances)...)})
}

func create(path string, tolerances []runfile.Tolerance) error {
	if len(tolerances) == 0 {
		return nil
	}
	data, err := Marshal(tolerances)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return badinput.Mark(err)
	}
	return userfile.Write(path, data)
}
