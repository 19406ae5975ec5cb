package correction

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Evidence names a tolerance, by its case and perhaps its line, or a case that holds.
type Evidence struct {
	Tolerance string   `json:"tolerance,omitempty"`
	Mismatch  string   `json:"mismatch,omitempty"`
	Case      string   `json:"case,omitempty"`
	Servers   []string `json:"servers,omitempty"`
}

func (e Evidence) String() string {
	switch {
	case e.Case != "":
		return "case " + e.Case
	case e.Mismatch != "":
		return fmt.Sprintf("tolerance of %s: %s", e.Tolerance, e.Mismatch)
	}
	return "tolerance of " + e.Tolerance
}

// Cites reports whether the evidence names a tolerance.
func (e Evidence) Cites(t tolerance.Tolerance) bool {
	return e.Tolerance == t.Case && (e.Mismatch == "" || e.Mismatch == t.Mismatch)
}

func citing(t tolerance.Tolerance) Evidence { return Evidence{Tolerance: t.Case, Mismatch: t.Mismatch} }

// Behaviour is what is known of one server.
type Behaviour struct {
	Version string
	// Known is what a run would judge it against, and Builtin the same among ocsnap's own tolerances.
	Known, Builtin tolerance.Baseline
	// Cases holds the routes of the operations that each case concerns, by its id.
	Cases map[string][]string
	// Gated is set for the server that the project's gate runs its cases against.
	Gated bool
}

// support is how far a correction's evidence holds.
type support struct {
	held       []Evidence
	tolerances []tolerance.Tolerance
	// lapses says of each other piece why it does not.
	lapses []string
}

func (b Behaviour) support(c Correction) (s support) {
	for _, e := range c.Evidence {
		if e.Case != "" {
			if lapse := b.caseLapse(c, e); lapse != "" {
				s.lapses = append(s.lapses, lapse)
			} else {
				s.held = append(s.held, Evidence{Case: e.Case})
			}
			continue
		}
		before := len(s.held)
		for _, t := range b.Known.Tolerances {
			if e.Cites(t) {
				s.held, s.tolerances = append(s.held, citing(t)), append(s.tolerances, t)
			}
		}
		if len(s.held) == before {
			s.lapses = append(s.lapses, fmt.Sprintf("opencode %s has no %s", b.Version, e))
		}
	}
	return s
}

// caseLapse says why a case is no evidence for this server, or returns "".
func (b Behaviour) caseLapse(c Correction, e Evidence) string {
	if _, exists := b.Cases[e.Case]; !exists {
		if !c.own() {
			return "there is no " + e.String()
		}
		return "there is no " + e.String() + userfile.DidYouMean(e.Case, slices.Sorted(maps.Keys(b.Cases)))
	}
	// What ocsnap saw is carried to the releases between, as its tolerances are.
	carried := !c.own() && slices.Contains(e.Servers, b.Builtin.Release)
	switch {
	case e.Servers == nil && !b.Gated:
		return fmt.Sprintf("%s is run on the project's server, not on %s", e, b.Version)
	case e.Servers != nil && !carried && !slices.Contains(e.Servers, b.Version):
		return fmt.Sprintf("%s was seen on %s, not on %s", e, strings.Join(e.Servers, " and "), b.Version)
	}
	for _, t := range b.Known.Tolerances {
		if t.Names(e.Case) && b.Builtin.For(e.Case, t.Mismatch) == nil {
			return fmt.Sprintf("%s does not hold on %s: %s", e, b.Version, t.Mismatch)
		}
	}
	return ""
}
