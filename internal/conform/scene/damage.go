package scene

import (
	"slices"
	"strings"
	"unicode"
)

// A Damage is a real value, slightly changed. How is the same in every run.
type Damage struct{ How, Value string }

// OtherCase is the How of a value whose letters have changed case.
const OtherCase = "in another case"

// Damaged returns the near misses of an id, a password or a ticket. They keep
// what comes before an underscore, which says what kind of id it is.
func Damaged(value string) []Damage {
	letters := []rune(value)
	start, last := string(letters[:max(len(letters)-1, 0)]), "a"
	if strings.HasSuffix(strings.ToLower(value), last) {
		last = "b"
	}
	prefix := strings.Index(value, "_") + 1
	return slices.DeleteFunc([]Damage{
		{"with another last character", start + last},
		{"cut short", start},
		{"extended", value + "a"},
		{OtherCase, value[:prefix] + FlipCase(value[prefix:])},
	}, func(d Damage) bool { return d.Value == value })
}

// FlipCase changes the case of every letter.
func FlipCase(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsUpper(r) {
			return unicode.ToLower(r)
		}
		return unicode.ToUpper(r)
	}, text)
}
