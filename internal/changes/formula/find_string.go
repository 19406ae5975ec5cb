package formula

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/ocsnap/ocsnap/internal/changes/patterns"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// narrow applies an atom that counts to the range of counts still allowed.
func narrow(least, most *int, a atom) {
	if a.holds {
		*least = max(*least, a.n)
	} else {
		*most = min(*most, a.n-1)
	}
}

func (c *search) text() result {
	query := patterns.Query{Max: Unbounded}
	var content []Formula
	isJSON := false
	for _, a := range c.atoms {
		switch {
		case a.op == opLiterals:
			query.Except = append(query.Except, a.literals...)
		case a.op == opMinLength:
			narrow(&query.Min, &query.Max, a)
		case a.op == opPattern && a.pattern == nil:
			// Left to the check of whatever is found.
		case a.op == opPattern && a.holds:
			query.Match = append(query.Match, a.pattern)
		case a.op == opPattern:
			query.Avoid = append(query.Avoid, a.pattern)
		case a.op == opContent && a.holds:
			content, isJSON = append(content, a.operands[0]), true
		case a.op == opContent:
			content = append(content, a.operands[0].Not())
		}
	}
	if isJSON {
		if r := c.encoded(c.All(content...), query.Min); r.answer != Unknown {
			return r
		}
	}
	if query.Min > query.Max {
		return none
	}
	if r := c.filler(query); r.answer == Yes {
		return r
	}
	if query.Min > maxValue {
		query.Min = 0 // the search can still show that no string of any length fits
	}
	c.spend(2000)
	text, ok, err := query.Find()
	switch {
	case err != nil:
		c.spend(fullBudget / 4)
		return unknown
	case !ok:
		return none
	}
	return c.check(jsontree.NewString(text)).or(unknown)
}

// filler tries the obvious string, which reads better than the empty one and
// costs no search.
func (c *search) filler(query patterns.Query) result {
	if query.Min > maxValue {
		v := jsontree.NewString(longText())
		c.lengths[v] = query.Min
		return c.check(v)
	}
	return c.check(jsontree.NewString(strings.Repeat("a", max(query.Min, 1))))
}

// longText stands in for a string that is too long to write out. It fits no
// size that a caller may ask for, and nothing is known of it but its length.
var longText = sync.OnceValue(func() string { return strings.Repeat("a", maxValue+1) })

// lengthOf returns the characters of a string, and whether it is a stand-in.
func (s *Set) lengthOf(v *jsontree.Value) (length int, standIn bool) {
	if len(v.Text) > maxValue && s.lengths[v] > 0 {
		return s.lengths[v], true
	}
	return utf8.RuneCountInString(v.Text), false
}

// encoded looks for a string that is the JSON text of a value of f.
func (c *search) encoded(f Formula, minLength int) result {
	r := c.find(f)
	switch {
	case r.answer != Yes:
		return r
	case !Fits(r.value, maxValue) || minLength > maxValue:
		return unknown
	}
	padded := fmt.Sprintf("%-*s", minLength, r.value.Append(nil))
	return c.check(jsontree.NewString(padded)).or(unknown)
}
