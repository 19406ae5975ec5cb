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

// few returns the first of a list, and a count of the rest.
func few(list []string, most int) []string {
	if len(list) <= most {
		return list
	}
	return append(list[:most:most], fmt.Sprintf("and %d more", len(list)-most))
}

func firstFew(list []string, most int) string {
	shown := min(most, len(list))
	return spaced(strings.Join(list[:shown], ", "), strings.Join(few(list, most)[shown:], ""))
}

// clip shortens foreign text that would crowd out the rest.
func clip(s string, most int) string {
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + " [cut]"
}

// capitalised starts one of our own labels with a capital.
func capitalised(label string) string {
	first := min(1, len(label))
	return strings.ToUpper(label[:first]) + label[first:]
}

// spaced joins the pieces that are not empty.
func spaced(pieces ...string) string {
	return strings.Join(where(pieces, func(s string) bool { return s != "" }), " ")
}
