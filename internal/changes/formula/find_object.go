package formula

import (
	"maps"
	"slices"
	"strconv"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// An objectPlan is an object in the making.
type objectPlan struct {
	*search
	least, most int
	// named holds what is asked of each name that some atom mentions. Names
	// that none mentions differ only in which rules they fall under.
	named   map[string]Formula
	present []string
	// places has the index in present of each name, or a stale one.
	places map[string]int
	rules  []*node // every member with such a name is a value of a formula
	// unsure is set once it was not known whether a rule covers a name.
	unsure bool
}

func (c *search) object() result {
	p := objectPlan{search: c, most: Unbounded, named: make(map[string]Formula, len(c.atoms)), places: map[string]int{}}
	var demands []*node // some member with such a name is no value of a formula
	for _, a := range c.atoms {
		switch {
		case a.op == opMinProperties:
			narrow(&p.least, &p.most, a)
		case a.op == opRequired && a.holds:
			p.want(a.text, True)
		case a.op == opRequired:
			p.named[a.text] = False
		case a.op == opProperty && a.holds:
			p.limit(a.text, a.operands[0])
		case a.op == opProperty:
			p.want(a.text, a.operands[0].Not())
		case a.op == opMembers && a.holds:
			p.rules = append(p.rules, a.node)
		case a.op == opMembers:
			demands = append(demands, a.node)
		}
	}
	if p.least > p.most {
		return none
	}
	for _, name := range p.present {
		if p.member(name).answer == No {
			c.blame = c.levelsOf(func(a atom) bool { return a.op == opMembers && a.holds || a.op != opMembers && a.text == name })
			return none
		}
	}
	r := p.place(demands)
	if p.unsure {
		return r.doubted()
	}
	return r
}

func (p *objectPlan) limit(name string, f Formula) {
	if before := p.named[name]; before != True {
		f = p.All(before, f)
	}
	p.named[name] = f
}

func (p *objectPlan) want(name string, f Formula) {
	if _, known := p.named[name]; f != True || !known {
		p.limit(name, f)
	}
	if i := p.places[name]; i >= len(p.present) || p.present[i] != name {
		p.places[name], p.present = len(p.present), append(p.present, name)
	}
}

// member looks for a value that the member of that name can have.
func (p *objectPlan) member(name string) result {
	goal := p.named[name]
	for _, rule := range p.rules {
		switch p.holds(rule.operands[0], jsontree.NewString(name)) {
		case Yes:
			goal = p.All(goal, rule.operands[1])
		case Unknown:
			p.unsure = true
		}
	}
	return p.find(goal)
}

// place tries each name for the first demand.
func (p *objectPlan) place(demands []*node) result {
	if len(p.present) > p.most {
		return none
	}
	if len(demands) == 0 {
		return p.finish()
	}
	d := demands[0]
	return p.eachName(d.operands[0], func(name string) result {
		before, had := p.named[name]
		count := len(p.present)
		p.want(name, d.operands[1].Not())
		r := none
		if p.member(name).answer != No {
			r = p.place(demands[1:])
		}
		if p.named[name], p.present = before, p.present[:count]; !had {
			delete(p.named, name)
		}
		return r
	})
}

// eachName tries the values of names that could differ in outcome: one fresh
// name for each combination of rules, and every mentioned one.
func (p *objectPlan) eachName(names Formula, try func(string) result) result {
	mentioned := slices.Sorted(maps.Keys(p.named))
	if !p.spend(20 * (1 + len(mentioned))) {
		return unknown
	}
	r := p.eachFreshName(p.All(p.Kinds(String), names, p.Strings(mentioned...).Not()), p.rules, try)
	for i := 0; i < len(mentioned) && r.answer != Yes; i++ {
		switch p.holds(names, jsontree.NewString(mentioned[i])) {
		case Yes:
			r = r.or(try(mentioned[i]))
		case Unknown:
			r = r.or(try(mentioned[i]).doubted())
		}
	}
	return r
}

func (p *objectPlan) eachFreshName(names Formula, rules []*node, try func(string) result) result {
	name := p.find(names)
	switch {
	case name.answer == No:
		return none
	case len(rules) == 0 && name.answer == Yes && Fits(name.value, maxValue):
		return try(name.value.Text)
	case len(rules) == 0 || !p.spend(20):
		return unknown
	}
	covered := rules[0].operands[0]
	r := p.eachFreshName(p.All(names, covered.Not()), rules[1:], try)
	if r.answer != Yes && rules[0].operands[1] != False {
		r = r.or(p.eachFreshName(p.All(names, covered), rules[1:], try))
	}
	return r
}

// finish adds members until there are enough. No choice of one hinders
// another, so it need not backtrack.
func (p *objectPlan) finish() result {
	if p.least > len(p.present) {
		padded := *p
		padded.named, padded.present = maps.Clone(p.named), slices.Clone(p.present)
		r := padded.pad()
		p.unsure = p.unsure || padded.unsure
		return r
	}
	if !p.spend(len(p.present)) {
		return unknown
	}
	object := &jsontree.Value{Kind: jsontree.Object, Members: make([]jsontree.Member, len(p.present))}
	for i, name := range p.present {
		r := p.member(name)
		if r.answer != Yes {
			return r
		}
		object.Members[i] = jsontree.Member{Key: name, Value: r.value}
	}
	return found(object)
}

func (p *objectPlan) pad() result {
	for searches := 0; len(p.present) < p.least; searches++ {
		if searches > maxBuilt || p.least > maxValue {
			return unknown
		}
		r := p.eachName(p.Strings(p.present...).Not(), func(name string) result {
			r := p.member(name)
			if r.answer == Yes {
				p.want(name, True)
			}
			return r
		})
		if r.answer != Yes {
			return r
		}
		// Names like one that fits mostly fit too, and cost no search.
		for stem := p.present[len(p.present)-1]; len(p.present) < p.least && p.spend(20); {
			name := stem + strconv.Itoa(len(p.present))
			if _, mentioned := p.named[name]; mentioned || p.member(name).answer != Yes {
				break
			}
			p.want(name, True)
		}
	}
	return p.finish()
}
