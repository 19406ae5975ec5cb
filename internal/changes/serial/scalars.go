package serial

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// Scalars are the kinds that are sent as their bare text.
const Scalars = formula.String | formula.Number | formula.Bool

// Accepted returns scalars whose text is that of a scalar of own. It looks for
// those that matter against other, among them the values that either lists.
// It may leave some out, and never adds one.
func Accepted(set *formula.Set, own, other formula.Formula, listed []*jsontree.Value) formula.Formula {
	includes := func(f formula.Formula) bool { return set.Empty(f, own.Not()) }
	if includes(set.Kinds(formula.String)) {
		return set.Kinds(Scalars)
	}
	var values []*jsontree.Value
	for _, v := range append(listed, jsontree.NewString("true"), jsontree.NewString("false")) {
		if twin := respelled(v); twin != nil && max(set.Holds(own, v), set.Holds(own, twin)) == formula.Yes {
			values = append(values, v, twin)
		}
	}
	accepted := []formula.Formula{own, set.Values(values...)}
	has := func(f formula.Formula, kind formula.Kinds) bool { return set.Possible(f)&kind != 0 }
	if has(own, formula.Number) && has(other, formula.String) {
		for _, c := range classes(set, set.Bounds(own), 0) {
			if includes(c.numbers) {
				accepted = append(accepted, c.texts)
			}
		}
	}
	if has(own, formula.String) && has(other, formula.Number) {
		for _, c := range classes(set, set.Bounds(other), maxDigits) {
			// One text is far cheaper to try than all.
			if set.Holds(own, jsontree.NewString(c.sample)) == formula.Yes &&
				!set.Empty(c.numbers, other, set.Any(accepted[1:]...).Not()) && includes(c.texts) {
				accepted = append(accepted, c.numbers)
			}
		}
	}
	return set.Any(accepted...)
}

// respelled returns the other scalar that has the same text, or nil.
func respelled(v *jsontree.Value) *jsontree.Value {
	switch v.Kind {
	case jsontree.Bool, jsontree.Number:
		return jsontree.NewString(v.Text)
	case jsontree.String:
		twin, err := jsontree.Parse([]byte(v.Text))
		if err == nil && twin.Text == v.Text && (twin.Kind == jsontree.Bool || twin.Kind == jsontree.Number) {
			return twin
		}
	}
	return nil
}

// A class is some numbers, and their texts.
type class struct {
	numbers, texts formula.Formula
	sample         string
}

// The integers are divided at no more bounds than this, of no more digits.
const (
	maxBounds = 8
	maxDigits = 20
)

// classes returns all numbers, and the integers divided at some bounds and,
// since a string may be bounded by its length, at the first powers of ten.
func classes(set *formula.Set, bounds []*big.Rat, powers int) []class {
	numbers, texts := set.Kinds(formula.Number), set.Kinds(formula.String)
	integers := set.All(numbers, set.MultipleOf("1"))
	all := []class{
		{numbers, set.All(texts, set.Pattern(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`)), "-0.5e1"},
		{numbers, set.All(texts, set.Pattern(`^-?(0|[1-9]\d*)(\.\d+)?$`)), "-0.5"},
		{set.All(numbers, set.Minimum("0", false)), set.All(texts, set.Pattern(`^(0|[1-9]\d*)(\.\d+)?$`)), "0.5"},
		{set.All(integers, set.Minimum("0", false)), set.All(texts, set.Pattern(`^(0|[1-9]\d*)$`)), "0"},
		{set.All(integers, set.Maximum("0", true)), set.All(texts, set.Pattern(`^-[1-9]\d*$`)), "-1"},
	}
	one := big.NewInt(1)
	cuts := []*big.Int{new(big.Int), one}
	for _, bound := range bounds[:min(len(bounds), maxBounds)] {
		if whole := new(big.Int).Quo(bound.Num(), bound.Denom()); len(whole.Abs(whole).String()) <= maxDigits {
			cuts = append(cuts, whole, new(big.Int).Add(whole, one))
		}
	}
	for i := range int64(powers) {
		cuts = append(cuts, new(big.Int).Exp(big.NewInt(10), big.NewInt(i+1), nil))
	}
	slices.SortFunc(cuts, (*big.Int).Cmp)
	cuts = slices.CompactFunc(cuts, func(a, b *big.Int) bool { return a.Cmp(b) == 0 })
	for _, sign := range []string{"", "-"} {
		beyond := class{numbers: formula.False, texts: formula.False}
		for _, cut := range slices.Backward(cuts[len(sign):]) { // there is no -0
			from := class{set.Minimum(cut.String(), false), set.Pattern("^" + sign + atLeast(cut.String()) + "$"), sign + cut.String()}
			if sign != "" {
				from.numbers = set.Maximum(sign+cut.String(), false)
			}
			all = append(all, class{set.All(integers, from.numbers, beyond.numbers.Not()), set.All(texts, from.texts, beyond.texts.Not()), from.sample})
			beyond = from
		}
	}
	return all
}

// atLeast returns a pattern for the natural numbers from one upwards.
func atLeast(digits string) string {
	ways := []string{digits, fmt.Sprintf(`[1-9]\d{%d,}`, len(digits))}
	for i, digit := range digits {
		if digit < '9' {
			ways = append(ways, fmt.Sprintf(`%s[%c-9]\d{%d}`, digits[:i], digit+1, len(digits)-i-1))
		}
	}
	return "(" + strings.Join(ways, "|") + ")"
}
