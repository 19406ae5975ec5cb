package tolerance

import "slices"

// Refresh is how one server compared with its baseline.
type Refresh struct {
	Version string
	Runtime string // "1.x" or "2.x"
	// Carried holds the baseline's tolerances that were needed, each with its
	// mismatch as this server worded it.
	Carried []Tolerance
	// Fixed holds those whose mismatch is gone.
	Fixed []Tolerance
	// New holds the mismatches without a tolerance. Their Servers are not read.
	New []Tolerance
}

// Change is what an edit did to a set.
type Change struct {
	// Carried are the baseline's, and now name the server's version too.
	Carried []Tolerance `json:"carried"`
	// Drafted are new.
	Drafted []Tolerance `json:"drafted"`
	// Extended already had a reason for the same mismatch, and now name the version too.
	Extended []Tolerance `json:"extended"`
	// Pruned no longer name the version, and are gone if they named no other.
	Pruned []Tolerance `json:"pruned"`
	// Withheld were not drafted, since their lines lack values and so would match nothing.
	Withheld []Tolerance `json:"withheld,omitempty"`
	// Retired and Supplied are what Known.Update took out and put in.
	Retired  []Retired   `json:"retired"`
	Supplied []Tolerance `json:"supplied"`
}

// After returns the change together with the update that came before it. None of its lists is nil.
func (c Change) After(updated Set) Change {
	return Change{
		Withheld: c.Withheld,
		Carried:  listed(c.Carried), Drafted: listed(c.Drafted), Extended: listed(c.Extended), Pruned: listed(c.Pruned),
		Retired: listed(updated.Retired), Supplied: listed(updated.Supplied),
	}
}

func listed[V any](list []V) []V { return append([]V{}, list...) }

// Accept returns a file of tolerances, changed to record a server; see Set.Record.
// Its comments stay, and it is brought up to the known edition. Nil data is a
// new file. Each new difference needs a reason, unless the file has one for it.
func Accept(name string, data []byte, known Known, r Refresh) ([]byte, error) {
	data, err := Rewrite(name, data, func(stored Set) Set {
		s := known.Update(stored)
		s.Record(r)
		return s
	})
	if err != nil {
		return nil, err
	}
	if _, err := Parse(name, data); err != nil {
		return nil, err
	}
	return data, nil
}

// Record makes a server's version a recorded one. It gets every tolerance of
// its baseline that is not fixed, those of cases that did not run included, and
// the new ones. Other versions keep what they have.
func (s *Set) Record(r Refresh) (change Change) {
	if b := s.Baseline(r.Version, r.Runtime); b.Carried() {
		change.Carried = s.carry(b, r)
	}
	s.Releases = append(s.Recorded(), r.Version)
	change.Pruned = s.Prune(r.Version, r.Fixed)
	// The run may have had its tolerances from another file.
	for _, t := range r.Carried {
		if !has(s.Tolerances, t.Key(), r.Version) {
			change.Carried = append(change.Carried, s.add(t, r.Version))
		}
	}
	for _, t := range r.New {
		same := func(old Tolerance) bool { return old.Mismatch == t.Mismatch && old.Names(t.Case) }
		switch i := slices.IndexFunc(s.Tolerances, same); {
		case slices.ContainsFunc(s.Tolerances, func(old Tolerance) bool { return same(old) && old.On(r.Version) }):
		case i >= 0 && blank(t.Reason):
			change.Extended = append(change.Extended, s.extend(i, r.Version))
		default:
			change.Drafted = append(change.Drafted, s.add(t, r.Version))
		}
	}
	return change
}

func (s *Set) carry(b Baseline, r Refresh) (carried []Tolerance) {
	for i, t := range s.Tolerances {
		switch line := b.reworded(t.Mismatch); {
		case !t.On(b.Release) || among(r.Fixed, t):
		case line == t.Mismatch || among(r.Carried, t):
			carried = append(carried, s.extend(i, r.Version))
		default:
			t.Mismatch = line
			carried = append(carried, s.add(t, r.Version))
		}
	}
	return carried
}

func (s *Set) extend(i int, version string) Tolerance {
	s.Tolerances[i].Servers = append(slices.Clone(s.Tolerances[i].Servers), version)
	return s.Tolerances[i]
}

func (s *Set) add(t Tolerance, version string) Tolerance {
	t.Servers = []string{version}
	s.Tolerances = append(s.Tolerances, t)
	return t
}

// Prune takes a version off some tolerances, and removes those left with none.
// The version stays recorded.
func (s *Set) Prune(version string, gone []Tolerance) (pruned []Tolerance) {
	s.Releases = s.Recorded()
	var kept []Tolerance
	for _, t := range s.Tolerances {
		if t.On(version) && among(gone, t) {
			pruned = append(pruned, t)
			t.Servers = slices.DeleteFunc(slices.Clone(t.Servers), func(v string) bool { return v == version })
		}
		if len(t.Servers) > 0 {
			kept = append(kept, t)
		}
	}
	s.Tolerances = kept
	return pruned
}

func among(list []Tolerance, t Tolerance) bool {
	return slices.ContainsFunc(list, func(other Tolerance) bool { return other.Key() == t.Key() })
}
