package report

import (
	"fmt"
	"strings"
)

// counted returns "1 case" or "2 cases".
func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// firstFew joins up to most items, each through spell, and counts the rest.
func firstFew(items []string, most int, spell func(string) string) string {
	var shown []string
	for _, item := range items[:min(most, len(items))] {
		shown = append(shown, spell(item))
	}
	if rest := len(items) - len(shown); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), rest)
	}
	return strings.Join(shown, ", ")
}
