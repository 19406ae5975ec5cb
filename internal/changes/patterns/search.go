package patterns

import (
	"cmp"
	"encoding/binary"
	"errors"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Query describes a string. Lengths count characters.
type Query struct {
	Match, Avoid []*Pattern
	Except       []string
	Min, Max     int
}

// ErrTooHard means that the search gave up, so there may be such a string.
var ErrTooHard = errors.New("the patterns have too many states to search")

// maxWork bounds the instructions visited in one search, to a fraction of a
// second. The hardest pair in opencode's documents needs under a hundredth.
const maxWork = 2_000_000

// A state stands for all prefixes that the query cannot tell apart.
type state struct {
	parent *state
	last   rune
	length int
	runs   []run
	// prefix is the text so far while it is the start of an excepted string.
	prefix   string
	diverged bool
}

// Find returns a shortest string that fits the query, and a readable one if
// it can. It ends because each pattern has finitely many states.
func (q Query) Find() (text string, found bool, err error) {
	if q.Min > q.Max {
		return "", false, nil
	}
	q.Except = slices.Sorted(slices.Values(q.Except))
	all := slices.Concat(q.Match, q.Avoid)
	letters := alphabet(all, q.Except)
	start := &state{last: edge, runs: make([]run, len(all)), diverged: len(q.Except) == 0}
	seen := map[string]bool{}
	work := 0
	for queue := []*state{start}; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if q.accepts(all, at) {
			return at.text(), true, nil
		}
		if at.length == q.Max {
			continue
		}
		for _, letter := range letters {
			if work += at.cost(); work > maxWork {
				return "", false, ErrTooHard
			}
			next := q.advance(all, at, letter)
			if next == nil {
				continue
			}
			if key := next.key(q.Min); !seen[key] {
				seen[key] = true
				queue = append(queue, next)
			}
		}
	}
	return "", false, nil
}

func (q Query) accepts(all []*Pattern, at *state) bool {
	if _, excepted := slices.BinarySearch(q.Except, at.prefix); at.length < q.Min || excepted && !at.diverged {
		return false
	}
	for i, p := range all {
		if p.step(at.runs[i], at.last, edge).matched != (i < len(q.Match)) {
			return false
		}
	}
	return true
}

// advance returns nil if no string that goes on this way can fit.
func (q Query) advance(all []*Pattern, at *state, letter rune) *state {
	next := &state{parent: at, last: letter, length: at.length + 1, runs: make([]run, len(all)), diverged: true}
	for i, p := range all {
		r := p.step(at.runs[i], at.last, letter)
		if wanted := i < len(q.Match); wanted && p.hopeless(r) || !wanted && r.matched {
			return nil
		}
		next.runs[i] = r
	}
	if !at.diverged {
		prefix := at.prefix + string(letter)
		if i, _ := slices.BinarySearch(q.Except, prefix); i < len(q.Except) && strings.HasPrefix(q.Except[i], prefix) {
			next.prefix, next.diverged = prefix, false
		}
	}
	return next
}

func (s *state) cost() int {
	cost := 1
	for _, r := range s.runs {
		cost += 1 + len(r.waiting)
	}
	return cost
}

// key leaves out any length past the minimum: the search is breadth first, so
// the first state with a key has the most room left under the maximum.
func (s *state) key(minLength int) string {
	key := binary.AppendUvarint([]byte{contextOf(s.last)}, uint64(min(s.length, minLength)))
	for _, r := range s.runs {
		key = r.appendKey(key)
	}
	return string(key) + s.prefix
}

func (s *state) text() string {
	var letters []rune
	for ; s.parent != nil; s = s.parent {
		letters = append(letters, s.last)
	}
	slices.Reverse(letters)
	return string(letters)
}

// contextOf is all that \b, ^ and $ can see of a character.
func contextOf(r rune) byte {
	switch {
	case r == '\n':
		return '\n'
	case syntax.IsWordChar(r):
		return 'a'
	}
	return ' '
}

// alphabet returns one character of each class that the patterns and the
// excepted strings tell apart, the most readable first.
func alphabet(all []*Pattern, except []string) []rune {
	cuts := []rune{0, '\n', '\n' + 1, ' ', '!', '0', '1', ':', 'A', '[', '_', '`', 'a', '{', 0xa1, 0xe000}
	for _, p := range all {
		cuts = p.appendCuts(cuts)
	}
	used := map[rune]bool{}
	for _, text := range except {
		for _, r := range text {
			if !used[r] {
				used[r] = true
				cuts = append(cuts, r, r+1)
			}
		}
	}
	slices.SortFunc(cuts, func(a, b rune) int { return cmp.Or(awkwardness(a)-awkwardness(b), int(a-b)) })
	var letters []rune
	classes := map[string]bool{}
	for _, r := range slices.Compact(cuts) {
		class := []byte{contextOf(r)}
		for _, p := range all {
			class = p.appendTreatment(class, r)
		}
		if used[r] {
			class = utf8.AppendRune(class, r)
		}
		if utf8.ValidRune(r) && !classes[string(class)] {
			classes[string(class)] = true
			letters = append(letters, r)
		}
	}
	return letters
}

func awkwardness(r rune) int {
	switch {
	case 'a' <= r && r <= 'z':
		return 0
	case '1' <= r && r <= '9':
		return 1
	case syntax.IsWordChar(r):
		return 2
	case '!' <= r && r <= '~':
		return 3
	case unicode.IsPrint(r):
		return 4
	}
	return 5
}
