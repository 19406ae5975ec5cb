package formula

import "fmt"

// A rationing shares out among an array's positions the few items that
// maxContains, or a negated minContains, allows.
type rationing struct {
	*arrayPlan
	slots, narrowed []Formula
	// used counts, for each scarce atom, the positions that may have its value.
	used    []int
	answers map[string]Answer
}

// from narrows the slots from an index on, so that any values of them keep the limits.
func (r *rationing) from(i int) Answer {
	if i == len(r.slots) {
		return Yes
	}
	key := fmt.Sprint(i, r.used)
	a, known := r.answers[key]
	if !known {
		a = r.choose(i, 0, r.slots[i])
		r.answers[key] = a
	}
	return a
}

// choose has a position either avoid the next scarce formula, or use one of it up.
func (r *rationing) choose(i, next int, slot Formula) Answer {
	if !r.spend(50) {
		return Unknown
	}
	a := r.find(slot).answer
	switch {
	case a == No:
		return No
	case next == len(r.scarce):
		if a = min(a, r.from(i+1)); a == Yes {
			r.narrowed[i] = slot
		}
		return a
	}
	limit := r.scarce[next]
	if a = r.choose(i, next+1, r.All(slot, limit.operands[0].Not())); a != Yes && r.used[next]+1 < limit.n {
		r.used[next]++
		a = max(a, r.choose(i, next+1, slot))
		r.used[next]--
	}
	return a
}
