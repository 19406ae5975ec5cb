package tolerance

import (
	"cmp"
	"slices"
)

// Known is the tolerances built into ocsnap, with what a project that copied
// them earlier needs in order to follow: a newer ocsnap must not turn it red.
type Known struct {
	Tolerances []Tolerance
	History    History
}

// History is how the built-in tolerances have changed since their first edition.
type History struct {
	Retired []Retired `json:"retired"`
	// Editions holds what the second edition added, then the third, and so on.
	Editions [][]Added `json:"editions"`
}

// Retired is a tolerance whose mismatch no case reports any more.
type Retired struct {
	Key
	Why string `json:"why"`
	// Now is the new line, where the case only words the same mismatch differently.
	Now string `json:"now,omitempty"`
}

// Added is a tolerance that a new or corrected check brought.
type Added struct {
	Key
	// Servers is set where the tolerance only gained these versions.
	Servers []string `json:"servers,omitempty"`
}

// Set returns the known tolerances as a new project gets them.
func (k Known) Set() Set {
	return Set{Edition: len(k.History.Editions) + 1, Tolerances: slices.Clone(k.Tolerances)}
}

// Update brings a set up to the known edition. Only later editions supply
// tolerances, so one that the project had and deleted stays away.
func (k Known) Update(s Set) Set {
	known := k.Set()
	updated := Set{Edition: max(s.Edition, known.Edition), Releases: s.Recorded(), Origin: s.Origin}
	for _, t := range s.Tolerances {
		// The list is in order, so a line that was reworded twice is followed to its end.
		for _, retired := range k.History.Retired {
			if retired.Key != t.Key() {
				continue
			}
			updated.Retired, t.Mismatch = append(updated.Retired, retired), retired.Now
			t.Servers = slices.DeleteFunc(slices.Clone(t.Servers), func(version string) bool {
				return retired.Now == "" || has(s.Tolerances, t.Key(), version) || has(updated.Tolerances, t.Key(), version)
			})
		}
		if len(t.Servers) == 0 {
			continue
		}
		if builtin, ok := k.find(t.Key()); ok && s.Edition < known.Edition {
			t.Basis = cmp.Or(t.Basis, builtin.Basis)
		}
		updated.Tolerances = append(updated.Tolerances, t)
	}
	missed := k.History.Editions[min(max(s.Edition-1, 0), len(k.History.Editions)):]
	for _, added := range slices.Concat(missed...) {
		if t, ok := k.find(added.Key); ok {
			if added.Servers != nil {
				t.Servers = added.Servers
			}
			updated.supply(t, known.Recorded())
		}
	}
	return updated
}

func (k Known) find(key Key) (Tolerance, bool) {
	i := slices.IndexFunc(k.Tolerances, func(t Tolerance) bool { return t.Key() == key })
	if i < 0 {
		return Tolerance{}, false
	}
	return k.Tolerances[i], true
}

// supply adds a built-in tolerance for those of the set's releases that take
// after one of its own. It records no further release.
func (s *Set) supply(t Tolerance, knownReleases []string) {
	t.Servers = slices.DeleteFunc(slices.Clone(s.Releases), func(release string) bool {
		return !t.On(nearest(knownReleases, release, runtimeOf(release))) || has(s.Tolerances, t.Key(), release)
	})
	if len(t.Servers) > 0 {
		s.Tolerances, s.Supplied = append(s.Tolerances, t), append(s.Supplied, t)
	}
}
