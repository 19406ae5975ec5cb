package userfile

import (
	"fmt"
	"strings"
)

// DidYouMean returns `; did you mean "x"?` for the known word that word most
// likely stands for, and "" when none is near.
func DidYouMean(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// Nearest returns the known word that word most likely stands for, or "".
func Nearest(word string, known []string) string {
	typed := fold(word)
	best, least := "", min(max(len(typed)/3, 1), 4)+1
	for _, candidate := range known {
		if d := distance(typed, fold(candidate)); d < least {
			best, least = candidate, d
		}
	}
	if best != "" || len(typed) < 3 {
		return best
	}
	// A shortened or lengthened word, such as "sha" for "sha256".
	for _, candidate := range known {
		a, b := string(typed), string(fold(candidate))
		related := len(b) >= 3 && (strings.Contains(a, b) || strings.Contains(b, a))
		if related && (best == "" || len(candidate) < len(best)) {
			best = candidate
		}
	}
	return best
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

func fold(word string) []rune {
	return []rune(separators.Replace(strings.ToLower(word)))
}

// distance counts the insertions, deletions, replacements and swaps of
// neighbours that turn a into b.
func distance(a, b []rune) int {
	before, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		before, previous, row = previous, row, before
		row[0] = i
		for j := 1; j <= len(b); j++ {
			cost := 1
			if a[i-1] == b[j-1] {
				cost = 0
			}
			row[j] = min(previous[j]+1, row[j-1]+1, previous[j-1]+cost)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], before[j-2]+1)
			}
		}
	}
	return row[len(b)]
}
