package serial

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

func TestStyles(t *testing.T) {
	for style, want := range map[Style][3]string{
		{"simple", false}:         {"a%20b", "1,2", "x,1,y,2"},
		{"simple", true}:          {"a%20b", "1,2", "x=1,y=2"},
		{"label", false}:          {".a%20b", ".1,2", ".x,1,y,2"},
		{"label", true}:           {".a%20b", ".1.2", ".x=1.y=2"},
		{"matrix", false}:         {";p=a%20b", ";p=1,2", ";p=x,1,y,2"},
		{"matrix", true}:          {";p=a%20b", ";p=1;p=2", ";x=1;y=2"},
		{"form", false}:           {"p=a%20b", "p=1,2", "p=x,1,y,2"},
		{"form", true}:            {"p=a%20b", "p=1&p=2", "x=1&y=2"},
		{"spaceDelimited", false}: {"p=a%20b", "p=1%202", "p=x%201%20y%202"},
		{"deepObject", true}:      {"p=a%20b", "p=1&p=2", "p%5Bx%5D=1&p%5By%5D=2"},
		{"cookie", true}:          {"p=a b", "p=1; p=2", "x=1; y=2"},
	} {
		for i, text := range []string{`"a b"`, `[1,2]`, `{"x":1,"y":2}`} {
			v, _ := jsontree.Parse([]byte(text))
			if got := (Way{Layout: Styled, Name: "p", Style: style, Raw: style.Name == "cookie"}).Write(v); got != want[i] {
				t.Errorf("%s writes %s as %s, want %s", style, text, got, want[i])
			}
		}
	}
}

func TestAtLeast(t *testing.T) {
	for _, least := range []int{0, 1, 9, 10, 99, 190, 909} {
		pattern := regexp.MustCompile("^" + atLeast(strconv.Itoa(least)) + "$")
		for n := range 1200 {
			if pattern.MatchString(strconv.Itoa(n)) != (n >= least) {
				t.Fatalf("%s is wrong about %d", pattern, n)
			}
		}
	}
}
