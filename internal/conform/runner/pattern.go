package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Select returns the cases that match a run pattern, or all if there is none,
// less those that match a skip pattern. A pattern that matches no case is bad input.
func Select(cases []Case, run, skip []string) ([]Case, error) {
	for _, pattern := range slices.Concat(run, skip) {
		if !slices.ContainsFunc(cases, func(c Case) bool { return caseid.Matches(pattern, c.ID) }) {
			return nil, badinput.Errorf("pattern %q matches no case%s\nRun 'ocsnap conform --list' to see them.", pattern, suggest(pattern, cases))
		}
	}
	matchesAny := func(patterns []string, id string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool { return caseid.Matches(pattern, id) })
	}
	selected := slices.DeleteFunc(slices.Clone(cases), func(c Case) bool {
		return len(run) > 0 && !matchesAny(run, c.ID) || matchesAny(skip, c.ID)
	})
	if len(selected) == 0 {
		return nil, badinput.Errorf("the patterns leave no case to run")
	}
	return selected, nil
}

func suggest(pattern string, cases []Case) string {
	var known []string
	for _, c := range cases {
		family, _, _ := strings.Cut(c.ID, "/")
		known = append(known, c.ID, family)
	}
	slices.Sort(known)
	return userfile.DidYouMean(strings.TrimRight(pattern, "/*"), slices.Compact(known))
}

// checkCases refuses cases that could not be told apart or run.
func checkCases(cases []Case) error {
	ids := map[string]bool{}
	profiles := map[string]*Profile{}
	for _, c := range cases {
		switch {
		case c.ID == "" || strings.ContainsAny(c.ID, "*, \t\n") || slices.Contains(strings.Split(c.ID, "/"), ""):
			return fmt.Errorf("case id %q is not a slash path", c.ID)
		case ids[c.ID]:
			return fmt.Errorf("two cases have the id %s", c.ID)
		case c.Run == nil || c.Claim == "":
			return fmt.Errorf("case %s needs both a Claim and a Run", c.ID)
		}
		ids[c.ID] = true
		if c.Profile == nil || c.Server != SharedServer {
			continue
		}
		if other := profiles[c.Profile.Name]; c.Profile.Name == "" || other != nil && !other.equal(c.Profile) {
			return fmt.Errorf("case %s shares a server, so its profile needs a name of its own, not %q", c.ID, c.Profile.Name)
		}
		profiles[c.Profile.Name] = c.Profile
	}
	return nil
}
