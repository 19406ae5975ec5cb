package gate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// A history has a word for each release from 1.0.0 on, and in it a letter for
// each case: "." passes, "a" and "b" fail with that mismatch, "c" with both,
// "s" is skipped and "e" errs. The release "x" does not start, and "-" is not published.
type history string

func (h history) bisect(ctx context.Context) (Bisection, error) {
	words := map[string]string{}
	var published []string
	for i, word := range strings.Fields(string(h)) {
		version := fmt.Sprint("1.0.", i)
		if words[version] = word; word != "-" {
			published = append(published, version)
		}
	}
	return bisect(ctx, published, "1.0.0", fmt.Sprint("1.0.", len(words)-1), func(version string) (*runfile.Run, error) {
		if words[version] == "x" {
			return nil, errors.New("it did not start")
		}
		run := &runfile.Run{Selection: runfile.Selection{Run: []string{"case"}}}
		for i, letter := range words[version] {
			run.Cases = append(run.Cases, map[rune]runfile.Case{
				'.': {Outcome: runfile.Pass},
				's': {Outcome: runfile.Skipped, Reason: "no such route"},
				'e': {Outcome: runfile.Error, Reason: "no model"},
				'a': {Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{Message: "a"}}},
				'b': {Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{Message: "b"}}},
				'c': {Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{Message: "a"}, {Message: "b"}}},
			}[letter])
			run.Cases[i].ID = fmt.Sprint("case/", i)
		}
		unasked := runfile.Case{ID: "stream/frames", Outcome: runfile.Fail, Mismatches: []runfile.Mismatch{{Message: version}}}
		run.Cases = append(run.Cases, unasked)
		return run, nil
	})
}

func TestBisectFindsEveryPlaceInFewTries(t *testing.T) {
	const releases = 34
	for first := 1; first < releases; first++ {
		got, err := history(strings.Repeat(". ", first) + strings.Repeat("a ", releases-first)).bisect(t.Context())
		if err != nil || got.Before != fmt.Sprint("1.0.", first-1) || got.After != fmt.Sprint("1.0.", first) || len(got.Tried) > 2+6 {
			t.Errorf("broken from 1.0.%d: %+v, %v", first, got, err)
		}
	}
}

func TestBisect(t *testing.T) {
	for h, want := range map[history]string{
		"a a . .":           "1.0.1 1.0.2 [] [{case/0 fail pass [] [a]}]",
		"a b b .":           "1.0.2 1.0.3 [] [{case/0 fail pass [] [b]}]", // failing in another way is still failing
		"a a a c c":         "1.0.2 1.0.3 [] [{case/0 fail fail [b] []}]", // a known difference hides no new one
		". . x s e a a":     "1.0.1 1.0.5 [1.0.2 1.0.3 1.0.4] [{case/0 pass fail [a] []}]",
		". x x . a a":       "1.0.3 1.0.4 [] [{case/0 pass fail [a] []}]",
		"- x s . a e x":     "1.0.3 1.0.4 [] [{case/0 pass fail [a] []}]",
		"x . a x":           "1.0.1 1.0.2 [] [{case/0 pass fail [a] []}]",
		".a .. s. a. aa":    "1.0.1 1.0.3 [1.0.2] [{case/0 pass fail [a] []}]",
		".. .. .a .a aa aa": "1.0.1 1.0.2 [] [{case/1 pass fail [a] []}]", // the first of two changes
		". a .":             "  [] [{case/0 pass pass [] []}]",
		"a . a":             "  [] [{case/0 fail fail [] []}]",
	} {
		b, err := h.bisect(t.Context())
		if got := fmt.Sprintf("%s %s %v %v", b.Before, b.After, b.Between, b.Cases); err != nil || got != want {
			t.Errorf("%s: got %s, %v; want %s", h, got, err, want)
		}
	}
}

func TestBisectSaysWhatItStepsOver(t *testing.T) {
	var said strings.Builder
	got, err := history("- . x s e a").bisect(progress.To(t.Context(), &said))
	for _, want := range []Unjudged{
		{"1.0.0", "no such release has a server for this machine"}, {"1.0.2", "it did not start"},
		{"1.0.3", "case/0 is skipped: no such route"}, {"1.0.4", "case/0 could not be set up: no model"},
	} {
		if err != nil || !slices.Contains(got.SteppedOver, want) || !strings.Contains(said.String(), "stepping over "+want.String()) {
			t.Errorf("%s is not in %v (%v), or in:\n%s", want, got.SteppedOver, err, &said)
		}
	}
}

func TestBisectWithNothingToCompare(t *testing.T) {
	for h, c := range map[history]struct {
		says string
		bad  bool
	}{
		"s . a s": {"case/0 is skipped", true},
		"- . -":   {"fewer than two releases", true},
		"x . e":   {"could be judged", false},
		".s s.":   {"on both 1.0.0 and 1.0.1", false},
	} {
		if _, err := h.bisect(t.Context()); err == nil || !strings.Contains(err.Error(), c.says) || badinput.Is(err) != c.bad {
			t.Errorf("%s: %v", h, err)
		}
	}
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := history(". a").bisect(stopped); !errors.Is(err, context.Canceled) {
		t.Errorf("when interrupted: %v", err)
	}
}

func TestTheEndsOfABisection(t *testing.T) {
	if older, newer, err := ends("v1.15.13", "1.15.3"); older != "1.15.3" || newer != "1.15.13" || err != nil {
		t.Errorf("got %s, %s, %v", older, newer, err)
	}
	for _, to := range []string{"2.1.2", "1.15", "./opencode"} {
		if _, _, err := ends("1.15.0", to); !badinput.Is(err) {
			t.Errorf("%s: %v", to, err)
		}
	}
}
