// Package tolerance reads and writes tolerances.json.
//
// A tolerance is a recorded exception: it excuses one exact mismatch of a case
// on stated server versions, and gives the reason. A draft is a tolerance whose
// reason is still blank; no run accepts a file that holds one.
package tolerance

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/internal/project/caseid"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Tolerance is a recorded exception: one exact mismatch on stated server versions.
type Tolerance struct {
	Case     string   `json:"case"` // a case id, or a pattern for a family of derived cases
	Mismatch string   `json:"mismatch"`
	Servers  []string `json:"servers"`
	Reason   string   `json:"reason"`           // what really happens
	Advice   string   `json:"advice,omitempty"` // what a client should do
	// Prominent puts the mismatch first in reports.
	Prominent bool `json:"prominent,omitempty"`
}

// Names reports whether a tolerance is for a case. Unlike a pattern that selects,
// a plain id does not reach the cases below it.
func (t Tolerance) Names(id string) bool {
	return t.Case == id || strings.Contains(t.Case, "*") && caseid.Matches(t.Case, id)
}

var kind = userfile.Kind{Name: "tolerances", Version: 1}

type content struct {
	Tolerances []Tolerance `json:"tolerances" userfile:"required"`
}

// Read reads a file of tolerances. Its errors are bad input.
func Read(path string) ([]Tolerance, error) {
	var c content
	file, err := kind.Read(path, &c)
	if err != nil {
		return nil, err
	}
	return c.Tolerances, check(file, c.Tolerances)
}

// Parse is Read for bytes at hand.
func Parse(name string, data []byte) ([]Tolerance, error) {
	var c content
	file, err := kind.Parse(name, data, &c)
	if err != nil {
		return nil, err
	}
	return c.Tolerances, check(file, c.Tolerances)
}

// Marshal returns a new file.
func Marshal(tolerances []Tolerance) ([]byte, error) {
	return kind.Marshal(content{append([]Tolerance{}, tolerances...)})
}

func check(file *userfile.File, tolerances []Tolerance) error {
	for i, t := range tolerances {
		refuse := func(field, format string, args ...any) error {
			return file.Errorf(fmt.Sprintf("/tolerances/%d/%s", i, field), format, args...)
		}
		family, _, _ := strings.Cut(t.Case, "*")
		switch {
		case blank(t.Case):
			return refuse("case", "a tolerance needs the id of its case")
		case family != t.Case && (!strings.HasPrefix(family, "derived/") || strings.Count(family, "/") < 2):
			return refuse("case", "%q is too wide: name one case, or one kind of derived case as in derived/no-credential/**", t.Case)
		case blank(t.Mismatch):
			return refuse("mismatch", "the tolerance for %s needs the exact line that conform prints", t.Case)
		case len(t.Servers) == 0:
			return refuse("servers", "the tolerance for %s needs the server versions that it is for", t.Case)
		case blank(t.Reason):
			return refuse("reason", "the tolerance for %s has no reason; say what the server really does, or remove it", t.Case)
		}
		for _, version := range t.Servers {
			if exact, _, _ := strings.Cut(version, "+"); semver.Canonical("v"+exact) != "v"+exact {
				return refuse("servers", "%q is not an exact version such as 2.1.2", version)
			}
			if first := Find(tolerances, t.Case, t.Mismatch, version); first < i {
				return refuse("case", "repeats the tolerance at line %d for %s; remove one", file.Line(fmt.Sprintf("/tolerances/%d", first)), version)
			}
		}
	}
	return nil
}

// Find returns the index of the tolerance with this very case and mismatch on a version, or -1.
func Find(tolerances []Tolerance, caseID, mismatch, version string) int {
	return slices.IndexFunc(tolerances, func(t Tolerance) bool {
		return t.Case == caseID && t.Mismatch == mismatch && slices.Contains(t.Servers, version)
	})
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
