// Package patterns finds a string that matches some regular expressions and
// not others, or shows that there is none. That decides whether one pattern
// includes another, and gives the string that separates them if not.
package patterns

import (
	"encoding/binary"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
)

// A Pattern is an unanchored regular expression, as in JSON Schema.
type Pattern struct {
	re   *regexp.Regexp
	prog *syntax.Prog
}

// Compile reads an ECMAScript expression. It fails on lookarounds and back
// references.
func Compile(expr string) (*Pattern, error) {
	expr = translate(expr)
	re, err := regexp.Compile(expr)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	prog, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, err
	}
	return &Pattern{re, prog}, nil
}

// Match reports whether the pattern matches anywhere in s.
func (p *Pattern) Match(s string) bool { return p.re.MatchString(s) }

// A run is one pattern part-way through a string: the instructions that wait
// for the next character, or the fact that it has matched for good.
type run struct {
	waiting []uint32
	matched bool
}

// edge stands for the character before the first or after the last.
const edge = -1

// step feeds the pattern the character next, which follows last.
func (p *Pattern) step(from run, last, next rune) run {
	if from.matched {
		return from
	}
	context := syntax.EmptyOpContext(last, next)
	seen := map[uint32]bool{}
	todo := append([]uint32{uint32(p.prog.Start)}, from.waiting...)
	var waiting []uint32
	for len(todo) > 0 {
		pc := todo[len(todo)-1]
		todo = todo[:len(todo)-1]
		if seen[pc] {
			continue
		}
		seen[pc] = true
		switch inst := &p.prog.Inst[pc]; inst.Op {
		case syntax.InstMatch:
			return run{matched: true}
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			todo = append(todo, inst.Out, inst.Arg)
		case syntax.InstCapture, syntax.InstNop:
			todo = append(todo, inst.Out)
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^context == 0 {
				todo = append(todo, inst.Out)
			}
		default:
			if next != edge && inst.MatchRune(next) {
				waiting = append(waiting, inst.Out)
			}
		}
	}
	slices.Sort(waiting)
	return run{waiting: slices.Compact(waiting)}
}

// hopeless reports whether no continuation of a non-empty string can match.
func (p *Pattern) hopeless(r run) bool {
	return !r.matched && len(r.waiting) == 0 && p.prog.StartCond()&syntax.EmptyBeginText != 0
}

func (r run) appendKey(key []byte) []byte {
	if r.matched {
		return append(key, 0)
	}
	key = binary.AppendUvarint(key, uint64(len(r.waiting)+1))
	for _, pc := range r.waiting {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	return key
}

// appendCuts adds each character that the pattern may treat differently from
// the one before it.
func (p *Pattern) appendCuts(cuts []rune) []rune {
	for _, inst := range p.prog.Inst {
		if len(inst.Rune) == 1 {
			first := inst.Rune[0]
			cuts = append(cuts, first, first+1)
			for r := unicode.SimpleFold(first); r != first; r = unicode.SimpleFold(r) {
				cuts = append(cuts, r, r+1)
			}
			continue
		}
		for i := 0; i+1 < len(inst.Rune); i += 2 {
			cuts = append(cuts, inst.Rune[i], inst.Rune[i+1]+1)
		}
	}
	return cuts
}

// appendTreatment adds which of the pattern's instructions take r.
func (p *Pattern) appendTreatment(key []byte, r rune) []byte {
	for pc := range p.prog.Inst {
		if inst := &p.prog.Inst[pc]; len(inst.Rune) > 0 && inst.MatchRune(r) {
			key = binary.AppendUvarint(key, uint64(pc+1))
		}
	}
	return append(key, 0)
}
