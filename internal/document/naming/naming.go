// Package naming is the naming grammar: the names that a generated SDK derives
// from operation ids, parameters, enum values and components.
//
// An operation id is dotted segments. The first is its group. The last is its
// verb if it is one of a closed set, and those between are its subject.
package naming

import (
	"slices"
	"strings"
	"unicode"
)

var verbs = []string{"create", "get", "list", "remove", "rename", "timeout", "update"}

// Rule is the part of the grammar that names an operation.
type Rule string

// The rules.
const (
	ByVerb Rule = "verb" // the id ends in a verb
	ByGet  Rule = "get"  // it does not, but the method is GET
	ByNone Rule = "none" // the operation needs a name row
)

// WellFormed reports whether an id keeps upstream's convention. An id such as
// server.experimental.x has leaked the name of its API group.
func WellFormed(id string) bool {
	segments := strings.Split(id, ".")
	if len(segments) < 2 || slices.ContainsFunc(segments, func(s string) bool { return strings.TrimSpace(s) == "" }) {
		return false
	}
	return len(segments) == 2 || segments[0] != "server"
}

// Group returns an id's first segment.
func Group(id string) string {
	group, _, _ := strings.Cut(id, ".")
	return group
}

// Operation returns the name that the grammar gives, or "". An empty subject
// falls back to the group, unless the operation is on a bound handle.
func Operation(id, method string, bound bool) (string, Rule) {
	segments := strings.Split(id, ".")
	group, subject := segments[0], segments[1:]
	verb, rule := "get", ByGet
	switch last := segments[len(segments)-1]; {
	case len(subject) > 0 && slices.Contains(verbs, last):
		verb, rule, subject = last, ByVerb, subject[:len(subject)-1]
	case method != "GET" || id == "":
		return "", ByNone
	}
	if len(subject) == 0 && !bound {
		subject = []string{group}
	}
	parts := words(strings.Join(subject, "."))
	if verb == "list" && len(parts) > 0 {
		parts[len(parts)-1] = plural(parts[len(parts)-1])
	}
	return capitalize(verb) + strings.Join(parts, ""), rule
}

// Type returns the name of a component's type, or "" if it has no letter or digit.
func Type(component string) string { return pascal(component, "Type") }

// Member returns the name of an enum value's member, or "".
func Member(value string) string {
	if rest, negative := strings.CutPrefix(value, "-"); negative && len(words(rest)) > 0 {
		return "Negative" + strings.Join(words(rest), "")
	}
	return pascal(value, "Value")
}

// Parameter returns a parameter's name in camel case, or "".
func Parameter(wire string) string {
	name := []rune(pascal(wire, "Value"))
	if len(name) > 0 {
		name[0] = unicode.ToLower(name[0])
	}
	return string(name)
}

// IsIdentifier reports whether name is letters, digits and underscores, and
// starts with no digit.
func IsIdentifier(name string) bool {
	for i, r := range name {
		if !unicode.IsLetter(r) && r != '_' && (i == 0 || !unicode.IsDigit(r)) {
			return false
		}
	}
	return name != ""
}

func pascal(s, beforeDigit string) string {
	name := strings.Join(words(s), "")
	if name != "" && !IsIdentifier(name) {
		return beforeDigit + name
	}
	return name
}

// words splits at punctuation and at changes of case, and capitalizes each
// word: sessionID gives Session and Id.
func words(s string) []string {
	var found []string
	for _, field := range strings.FieldsFunc(s, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		runes, start := []rune(field), 0
		for i := 1; i <= len(runes); i++ {
			if i == len(runes) || startsWord(runes, i) {
				found = append(found, capitalize(string(runes[start:i])))
				start = i
			}
		}
	}
	return found
}

func startsWord(runes []rune, i int) bool {
	if !unicode.IsUpper(runes[i]) {
		return false
	}
	return !unicode.IsUpper(runes[i-1]) || (i+1 < len(runes) && unicode.IsLower(runes[i+1]))
}

func capitalize(word string) string {
	runes := []rune(strings.ToLower(word))
	runes[0] = unicode.ToUpper(runes[0])
	return string(runes)
}

var irregular = map[string]string{"Pty": "Ptys", "Inbox": "Inbox", "Saved": "Saved"}

func plural(word string) string {
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(word, s) })
	}
	switch {
	case irregular[word] != "":
		return irregular[word]
	case endsIn("ss", "us", "x", "z", "ch", "sh"):
		return word + "es"
	case endsIn("s"): // plural already, as in artifacts.list
		return word
	case endsIn("y") && !endsIn("ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(word, "y") + "ies"
	}
	return word + "s"
}
