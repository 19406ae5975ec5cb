package formula

import (
	"math/big"
	"slices"
)

// numbers is what the atoms ask of a number, but for excepted values.
type numbers struct {
	low, high *big.Rat // nil for no bound
	step      *big.Rat // nil for any number
	avoided   []*big.Rat
	excepted  int
}

// number tries multiples of a step within the bounds, nearest to 1 first.
// Without a given step it tries ever finer decimals.
func (c *search) number() result {
	var want numbers
	for _, a := range c.atoms {
		want.add(a)
	}
	if want.low != nil && want.high != nil {
		switch want.low.Cmp(want.high) {
		case 0:
			return c.check(scalar(Number, decimal(want.low)))
		case 1:
			return none
		}
	}
	if want.step != nil {
		return c.multiple(want, want.step)
	}
	step := big.NewRat(1, 1)
	for range 400 {
		for _, finer := range []int64{2, 5} {
			if r := c.multiple(want, step); r.answer == Yes {
				return r
			}
			step = new(big.Rat).Mul(step, big.NewRat(1, finer))
		}
		if c.left < 0 || slices.ContainsFunc(c.atoms, func(a atom) bool { return a.op == opOpaque }) {
			break
		}
	}
	return unknown
}

func (w *numbers) add(a atom) {
	switch {
	case a.op == opLiterals:
		w.excepted += len(a.literals)
	case a.op == opMinimum && a.holds && (w.low == nil || a.number.Cmp(w.low) > 0):
		w.low = a.number
	case a.op == opMinimum && !a.holds && (w.high == nil || a.number.Cmp(w.high) < 0):
		w.high = a.number
	case a.op == opMultipleOf && !a.holds:
		w.avoided = append(w.avoided, a.number)
	case a.op == opMultipleOf && w.step == nil:
		w.step = a.number
	case a.op == opMultipleOf:
		// The least common multiple.
		ratio := new(big.Rat).Quo(w.step, a.number)
		w.step = new(big.Rat).Mul(w.step, new(big.Rat).SetInt(ratio.Denom()))
	}
}

func (c *search) multiple(want numbers, step *big.Rat) result {
	if slices.ContainsFunc(want.avoided, func(avoided *big.Rat) bool { return divides(avoided, step) }) {
		return none
	}
	start := step
	switch {
	case want.low != nil && want.low.Cmp(step) > 0:
		start = roundDown(want.low, step)
	case want.high != nil && want.high.Cmp(step) < 0:
		start = roundDown(want.high, step)
	}
	up, down := start, new(big.Rat).Sub(start, step)
	r := none
	for range 2*want.excepted + 100 {
		pastHigh := want.high != nil && up.Cmp(want.high) > 0
		pastLow := want.low != nil && down.Cmp(want.low) < 0
		if pastHigh && pastLow {
			return r
		}
		for _, candidate := range []*big.Rat{up, down} {
			c.spend(50)
			if r = r.or(c.check(scalar(Number, decimal(candidate)))); r.answer == Yes {
				return r
			}
		}
		up, down = new(big.Rat).Add(up, step), new(big.Rat).Sub(down, step)
	}
	return unknown
}

func roundDown(r, step *big.Rat) *big.Rat {
	ratio := new(big.Rat).Quo(r, step)
	whole := new(big.Int).Div(ratio.Num(), ratio.Denom())
	return ratio.Mul(ratio.SetInt(whole), step)
}
