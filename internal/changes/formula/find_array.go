package formula

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// maxBuilt bounds the items or members that a search makes up.
const maxBuilt = 1100

// An arrayPlan is an array in the making.
type arrayPlan struct {
	*search
	least, most int
	rules       []*node // every item in a range is a value of a formula
	// tail is the index from which all positions are alike.
	tail           int
	unique, repeat bool
	// scarce holds the atoms that allow fewer than n items of a formula.
	scarce []*node
	wanted map[int]Formula
}

// An itemDemand asks for an item in a range that is a value of a formula.
type itemDemand struct {
	from, to int
	value    Formula
	// later asks for a position after that of the demand before.
	later bool
}

func (c *search) array() result {
	p := arrayPlan{search: c, most: Unbounded, wanted: map[int]Formula{}}
	var demands []itemDemand
	for _, a := range c.atoms {
		if a.op == opAtLeast && a.holds && a.n > maxBuilt {
			return unknown
		}
		demands = append(demands, p.add(a)...)
	}
	if p.least > p.most || slices.ContainsFunc(c.atoms, c.overdrawn) {
		return none
	}
	return p.place(demands, -1)
}

// overdrawn reports whether another atom asks for more values than this allows.
func (c *search) overdrawn(limit atom) bool {
	return limit.op == opAtLeast && !limit.holds && slices.ContainsFunc(c.atoms, func(a atom) bool {
		return a.op == opAtLeast && a.holds && a.n >= limit.n && c.find(c.All(a.operands[0], limit.operands[0].Not())).answer == No
	})
}

func (p *arrayPlan) add(a atom) (demands []itemDemand) {
	switch {
	case a.op == opMinItems:
		narrow(&p.least, &p.most, a)
	case a.op == opUnique:
		p.unique, p.repeat = a.holds, !a.holds
	case a.op == opEvery:
		p.tail = max(p.tail, a.n)
		if a.m != Unbounded {
			p.tail = max(p.tail, a.m)
		}
		if !a.holds {
			return []itemDemand{{from: a.n, to: a.m, value: a.operands[0].Not()}}
		}
		p.rules = append(p.rules, a.node)
	case a.op == opAtLeast && a.holds:
		for i := range a.n {
			demands = append(demands, itemDemand{to: Unbounded, value: a.operands[0], later: i > 0})
		}
	case a.op == opAtLeast && a.n == 1:
		p.rules = append(p.rules, &node{m: Unbounded, operands: []Formula{a.operands[0].Not()}})
	case a.op == opAtLeast:
		p.scarce = append(p.scarce, a.node)
	}
	return demands
}

func (p *arrayPlan) slot(i int) Formula {
	if !p.spend(len(p.rules)) {
		return True // the search gives up, whatever it finds here
	}
	all := []Formula{p.wanted[i]}
	for _, rule := range p.rules {
		if rule.n <= i && i < rule.m {
			all = append(all, rule.operands[0])
		}
	}
	return p.All(all...)
}

// used returns the length that the demands placed so far need.
func (p *arrayPlan) used() int {
	length := 0
	for i := range p.wanted {
		length = max(length, i+1)
	}
	return length
}

// place tries each position for the first demand. One unused position in the
// tail is as good as any other.
func (p *arrayPlan) place(demands []itemDemand, previous int) result {
	if len(demands) == 0 {
		return p.finish()
	}
	d := demands[0]
	if d.later {
		d.from = previous + 1
	}
	r := none
	end := min(d.to, p.most, max(p.tail, p.used())+1)
	for i := d.from; i < end && r.answer != Yes && p.spend(20); i++ {
		before, had := p.wanted[i]
		p.wanted[i] = p.All(before, d.value)
		if p.find(p.slot(i)).answer != No {
			r = r.or(p.place(demands[1:], i))
		}
		if p.wanted[i] = before; !had {
			delete(p.wanted, i)
		}
	}
	return p.unlessSpent(r)
}

func (p *arrayPlan) finish() result {
	length := max(p.least, p.used())
	if !p.repeat {
		return p.fill(length, 0, 0)
	}
	r := none
	end := min(p.most, max(p.tail, p.used())+2)
	for j := 1; j < end; j++ {
		for i := 0; i < j && r.answer != Yes && p.spend(20); i++ {
			r = r.or(p.fill(max(length, j+1), i, j))
		}
	}
	return p.unlessSpent(r)
}

// fill makes the items, of which those at two positions are equal.
func (p *arrayPlan) fill(length, first, second int) result {
	slots := make([]Formula, min(length, maxBuilt))
	for i := range slots {
		slots[i] = p.slot(i)
	}
	if second >= len(slots) && first != second {
		return unknown
	}
	if first != second {
		slots[first] = p.All(slots[first], slots[second])
		slots[second] = slots[first]
	}
	array := &jsontree.Value{Kind: jsontree.Array}
	// Past the positions that differ, the last item serves for all the rest.
	repeatable := !p.unique && len(p.scarce) == 0 && max(p.tail, p.used(), second+1) < maxBuilt && length <= maxValue
	sure := length <= maxBuilt || repeatable && p.spend(length)
	if len(p.scarce) > 0 {
		rations := rationing{arrayPlan: p, slots: slices.Clone(slots), narrowed: slots, used: make([]int, len(p.scarce)), answers: map[string]Answer{}}
		if a := rations.from(0); a != Yes {
			return result{answer: a}
		}
	}
	for _, slot := range slots {
		r := p.find(slot)
		if r.answer == No {
			return none
		}
		sure = sure && r.answer == Yes
		array.Items = append(array.Items, r.value)
	}
	if sure && length > len(slots) {
		array.Items = append(array.Items, slices.Repeat(array.Items[len(slots)-1:], length-len(slots))...)
	}
	switch {
	case !sure, p.left < 0:
		return unknown
	case p.unique:
		if r := p.separate(array.Items, slots); r.answer != Yes && len(p.scarce) > 0 {
			return unknown // other rations might do
		} else if r.answer != Yes {
			return r
		}
	case len(p.scarce) == 0:
		return found(array)
	}
	return p.check(array).or(unknown)
}

// separate replaces repeated items. It is greedy, so its failure proves
// something only if all positions are alike.
func (p *arrayPlan) separate(items []*jsontree.Value, slots []Formula) result {
	for i := 1; i < len(items); i++ {
		if !Fits(items[i-1], maxValue) || !p.spend(20*i) {
			return unknown
		}
		r := p.find(p.All(slots[i], p.Values(items[:i]...).Not()))
		switch {
		case r.answer == No && len(slices.Compact(slices.Clone(slots))) > 1:
			return unknown
		case r.answer != Yes:
			return r
		}
		items[i] = r.value
	}
	return result{answer: Yes}
}
