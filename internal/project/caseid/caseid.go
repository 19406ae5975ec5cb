// Package caseid is the language of patterns over the ids of conformance cases.
package caseid

import (
	"path"
	"strings"
)

// Matches reports whether a pattern selects a case id. A pattern is a slash path
// in which * stands for any text within a segment, and ** for any number of
// segments. It also selects everything below what it matches.
func Matches(pattern, id string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	// Most ids can be turned down by the text before the first wildcard.
	start, _, _ := strings.Cut(pattern, "*")
	return strings.HasPrefix(id, strings.TrimSuffix(start, "/")) && matchSegments(strings.Split(pattern, "/"), strings.Split(id, "/"))
}

// Only * is special.
var literal = strings.NewReplacer(`\`, `\\`, `[`, `\[`, `?`, `\?`)

func matchSegments(pattern, id []string) bool {
	switch {
	case len(pattern) == 0:
		return true
	case pattern[0] == "**":
		for len(pattern) > 0 && pattern[0] == "**" {
			pattern = pattern[1:]
		}
		for skip := range len(id) + 1 {
			if matchSegments(pattern, id[skip:]) {
				return true
			}
		}
		return false
	case len(id) == 0:
		return false
	}
	ok, _ := path.Match(literal.Replace(pattern[0]), id[0])
	return ok && matchSegments(pattern[1:], id[1:])
}
