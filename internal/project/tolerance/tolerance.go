// Package tolerance reads and writes tolerances.json, a project's known behaviour.
//
// A tolerance is a recorded exception: it excuses one exact mismatch of a case
// on stated server versions, and gives the reason. A draft is a tolerance whose
// reason is still blank; no run accepts a file that holds one.
package tolerance

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/caseid"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var kind = userfile.Kind{Name: "tolerances", Version: 1}

// Tolerance is a recorded exception: one exact mismatch on stated server versions.
type Tolerance struct {
	Case     string   `json:"case"` // a case id, or a pattern for a family of derived cases
	Mismatch string   `json:"mismatch"`
	Servers  []string `json:"servers"`
	Reason   string   `json:"reason"`           // what really happens
	Basis    string   `json:"basis,omitempty"`  // what promises otherwise
	Advice   string   `json:"advice,omitempty"` // what a client should do
	// Prominent puts the mismatch first in reports.
	Prominent bool `json:"prominent,omitempty"`
}

// Names reports whether a tolerance is for a case. Unlike a pattern that selects,
// a plain id does not reach the cases below it.
func (t Tolerance) Names(id string) bool {
	return t.Case == id || strings.Contains(t.Case, "*") && caseid.Matches(t.Case, id)
}

// On reports whether a tolerance names a server version.
func (t Tolerance) On(version string) bool { return slices.Contains(t.Servers, version) }

// Key tells tolerances apart, but for their versions.
type Key struct {
	Case     string `json:"case"`
	Mismatch string `json:"mismatch"`
}

// Key returns what the tolerance excuses.
func (t Tolerance) Key() Key { return Key{t.Case, t.Mismatch} }

// Set is the content of a file. The zero Set excuses nothing.
type Set struct {
	// Edition is the last edition of the built-in tolerances that the file has
	// taken in; see Known. Zero is the first.
	Edition int `json:"edition,omitempty"`
	// Releases keeps a version recorded when no tolerance names it.
	Releases   []string    `json:"releases,omitempty"`
	Tolerances []Tolerance `json:"tolerances"`

	// Retired and Supplied are what Known.Update took out of Tolerances and put in.
	Retired  []Retired   `json:"-"`
	Supplied []Tolerance `json:"-"`
	// Origin is where the set was written down.
	Origin Origin `json:"-"`
}

// An Origin is the file that a set was read from, if any.
type Origin struct {
	// Name is set for a file other than the project's.
	Name       string
	file       *userfile.File
	tolerances []Tolerance
}

// Line returns the line of a tolerance, or 0 if the file lacks it.
func (o Origin) Line(t Tolerance) int {
	i := slices.IndexFunc(o.tolerances, func(other Tolerance) bool { return other.Key() == t.Key() && slices.ContainsFunc(t.Servers, other.On) })
	if i < 0 {
		return 0
	}
	return o.file.Line(fmt.Sprintf("/tolerances/%d/mismatch", i))
}

// Recorded returns the server versions whose behaviour the set records, oldest first.
func (s Set) Recorded() []string {
	versions := slices.Clone(s.Releases)
	for _, t := range s.Tolerances {
		versions = append(versions, t.Servers...)
	}
	slices.Sort(versions)
	versions = slices.Compact(versions)
	slices.SortStableFunc(versions, upstream.CompareVersions)
	return versions
}

// Read reads a file of tolerances. Its errors are bad input.
func Read(path string) (Set, error) {
	var s Set
	file, err := kind.Read(path, &s)
	if err != nil {
		return Set{}, err
	}
	s.Origin = Origin{file: file, tolerances: slices.Clone(s.Tolerances)}
	return s, s.check(file)
}

// Parse is Read for bytes at hand.
func Parse(name string, data []byte) (Set, error) {
	var s Set
	file, err := kind.Parse(name, data, &s)
	if err != nil {
		return Set{}, err
	}
	s.Origin = Origin{file: file, tolerances: slices.Clone(s.Tolerances)}
	return s, s.check(file)
}

// Marshal returns a new file.
func Marshal(s Set) ([]byte, error) { return kind.Marshal(s.written()) }

// written lists every release, so that one stays recorded when its last tolerance is deleted.
func (s Set) written() Set {
	return Set{Edition: s.Edition, Releases: s.Recorded(), Tolerances: listed(s.Tolerances)}
}

// check finds what the schema cannot: a tolerance that repeats another.
func (s Set) check(file *userfile.File) error {
	type place struct {
		Key
		version string
	}
	seen := map[place]int{}
	for i, t := range s.Tolerances {
		for _, version := range t.Servers {
			if first, ok := seen[place{t.Key(), version}]; ok && first < i {
				return file.Errorf(fmt.Sprintf("/tolerances/%d/case", i), "repeats the tolerance at line %d for %s; remove one",
					file.Line(fmt.Sprintf("/tolerances/%d", first)), version)
			}
			seen[place{t.Key(), version}] = i
		}
	}
	return nil
}

func has(tolerances []Tolerance, key Key, version string) bool {
	return slices.ContainsFunc(tolerances, func(t Tolerance) bool { return t.Key() == key && t.On(version) })
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
