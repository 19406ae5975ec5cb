package formula

import (
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes/patterns"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// Kinds is a set of JSON types. An integer is a number that is a multiple of 1.
type Kinds uint8

// The kinds, in the order that Find tries them.
const (
	Number Kinds = 1 << iota
	String
	Bool
	Object
	Array
	Null
	AnyKind = Null<<1 - 1
)

// Unbounded stands for no upper limit on a count.
const Unbounded = math.MaxInt32

// Each yields the kinds one by one.
func (k Kinds) Each(yield func(Kinds) bool) {
	for one := Number; one <= Null; one <<= 1 {
		if k&one != 0 && !yield(one) {
			return
		}
	}
}

// KindOf returns the kind of a value.
func KindOf(v *jsontree.Value) Kinds {
	return [...]Kinds{
		jsontree.Null: Null, jsontree.Bool: Bool, jsontree.Number: Number,
		jsontree.String: String, jsontree.Array: Array, jsontree.Object: Object,
	}[v.Kind]
}

// Kinds returns the formula of the values of those kinds.
func (s *Set) Kinds(kinds Kinds) Formula {
	switch kinds {
	case AnyKind:
		return True
	case 0:
		return False
	}
	return s.intern(node{op: opKinds, kinds: kinds})
}

// Strings returns the formula of exactly those strings.
func (s *Set) Strings(texts ...string) Formula {
	if len(texts) == 0 {
		return False
	}
	return s.All(s.Kinds(String), s.literals(String, slices.Clone(texts)))
}

func (s *Set) literals(kind Kinds, texts []string) Formula {
	slices.Sort(texts)
	return s.intern(node{op: opLiterals, kinds: kind, literals: slices.Compact(texts)})
}

// Values returns the formula of exactly those values.
func (s *Set) Values(values ...*jsontree.Value) Formula {
	var kinds Kinds
	var texts [Null + 1][]string
	var composites []Formula
	for _, v := range values {
		if kind := KindOf(v); kind&(Array|Object) == 0 {
			kinds |= kind
			texts[kind] = append(texts[kind], Literal(v))
		} else {
			composites = append(composites, s.composite(v))
		}
	}
	scalars := []Formula{s.Kinds(kinds)}
	for kind := range (kinds &^ Null).Each {
		scalars = append(scalars, s.literals(kind, texts[kind]))
	}
	return s.Any(append(composites, s.All(scalars...))...)
}

func (s *Set) composite(v *jsontree.Value) Formula {
	if v.Kind == jsontree.Array {
		parts := []Formula{s.Kinds(Array), s.MinItems(len(v.Items)), s.MaxItems(len(v.Items))}
		for i, item := range v.Items {
			parts = append(parts, s.Every(i, i+1, s.Values(item)))
		}
		return s.All(parts...)
	}
	parts := []Formula{s.Kinds(Object), s.MaxProperties(len(v.Members))}
	for _, m := range v.Members {
		parts = append(parts, s.Required(m.Key), s.Property(m.Key, s.Values(m.Value)))
	}
	return s.All(parts...)
}

// Literal returns a scalar's text, spelled alike for equal numbers.
func Literal(v *jsontree.Value) string {
	if v.Kind == jsontree.Number && (strings.ContainsAny(v.Text, ".eE") || v.Text == "-0") {
		return decimal(rational(v.Text))
	}
	return v.Text
}

// Minimum bounds numbers from below. Its argument is a JSON number.
func (s *Set) Minimum(number string, exclusive bool) Formula {
	return s.bound(number, exclusive, false)
}

// Maximum bounds numbers from above. Its argument is a JSON number.
func (s *Set) Maximum(number string, exclusive bool) Formula {
	return s.bound(number, !exclusive, true)
}

func (s *Set) bound(number string, exclusive, flipped bool) Formula {
	r := rational(number)
	n := node{op: opMinimum, kinds: Number, flipped: flipped, text: r.RatString(), number: r}
	if exclusive {
		n.n = 1
	}
	return s.intern(n)
}

// MultipleOf takes a positive JSON number.
func (s *Set) MultipleOf(number string) Formula {
	r := rational(number)
	return s.intern(node{op: opMultipleOf, kinds: Number, text: r.RatString(), number: r})
}

// MinLength bounds the characters of a string.
func (s *Set) MinLength(n int) Formula { return s.atLeast(opMinLength, String, n) }

// MaxLength bounds the characters of a string.
func (s *Set) MaxLength(n int) Formula { return s.atMost(opMinLength, String, n) }

// MinItems bounds the items of an array.
func (s *Set) MinItems(n int) Formula { return s.atLeast(opMinItems, Array, n) }

// MaxItems bounds the items of an array.
func (s *Set) MaxItems(n int) Formula { return s.atMost(opMinItems, Array, n) }

// MinProperties bounds the members of an object.
func (s *Set) MinProperties(n int) Formula { return s.atLeast(opMinProperties, Object, n) }

// MaxProperties bounds the members of an object.
func (s *Set) MaxProperties(n int) Formula { return s.atMost(opMinProperties, Object, n) }

func (s *Set) atLeast(op op, kind Kinds, n int) Formula {
	if n == 0 {
		return True
	}
	return s.intern(node{op: op, kinds: kind, n: n})
}

func (s *Set) atMost(op op, kind Kinds, n int) Formula {
	if n >= Unbounded {
		return True
	}
	return s.intern(node{op: op, kinds: kind, n: n + 1, flipped: true})
}

// Pattern holds for the strings that match a regular expression. If no finite
// automaton reads the expression, strings can be tested but not searched for.
func (s *Set) Pattern(expr string) Formula {
	if ahead, rest, negative, ok := patterns.SplitLookahead(expr); ok {
		first := s.Pattern(ahead)
		if negative {
			first = s.Any(s.Kinds(String).Not(), first.Not())
		}
		return s.All(first, s.Pattern(rest))
	}
	f := s.intern(node{op: opPattern, kinds: String, text: expr})
	n := s.node(f)
	if n.match != nil {
		return f
	}
	if automaton, err := patterns.Compile(expr); err == nil {
		n.pattern, n.match = automaton, automaton.Match
	} else if backtracking, err := openapi.CompilePattern(expr); err == nil {
		n.match = backtracking.MatchString
	} else {
		return s.Opaque(String, "pattern "+expr)
	}
	return f
}

// Content holds for the strings that are the JSON text of a value of f.
func (s *Set) Content(f Formula) Formula {
	return s.intern(node{op: opContent, kinds: String, operands: []Formula{f}})
}

// Every holds for an array whose items from one index up to another, as far
// as it has them, are values of f.
func (s *Set) Every(from, to int, f Formula) Formula {
	if f == True {
		return True
	}
	return s.intern(node{op: opEvery, kinds: Array, n: from, m: to, operands: []Formula{f}})
}

// Contains holds for an array in which the number of values of f is in a range.
func (s *Set) Contains(f Formula, least, most int) Formula {
	lower, upper := True, True
	if least > 0 {
		lower = s.intern(node{op: opAtLeast, kinds: Array, n: least, operands: []Formula{f}})
	}
	if most < Unbounded {
		upper = s.intern(node{op: opAtLeast, kinds: Array, n: most + 1, flipped: true, operands: []Formula{f}})
	}
	return s.All(lower, upper)
}

// Unique holds for an array without two equal items.
func (s *Set) Unique() Formula { return s.intern(node{op: opUnique, kinds: Array}) }

// Required holds for an object that has the member.
func (s *Set) Required(name string) Formula {
	return s.intern(node{op: opRequired, kinds: Object, text: name})
}

// Property holds for an object whose member, if it has it, is a value of f.
func (s *Set) Property(name string, f Formula) Formula {
	return s.intern(node{op: opProperty, kinds: Object, text: name, operands: []Formula{f}})
}

// Members holds for an object in which each member whose name is a value of
// names is a value of f.
func (s *Set) Members(names, f Formula) Formula {
	if f == True || names == False {
		return True
	}
	return s.intern(node{op: opMembers, kinds: Object, operands: []Formula{names, f}})
}

// rational reads a JSON number, whose size the parser has bounded.
func rational(number string) *big.Rat {
	r, _ := new(big.Rat).SetString(number)
	return r
}

// decimal spells a number that has a finite decimal form.
func decimal(r *big.Rat) string {
	digits, _ := r.FloatPrec()
	return r.FloatString(digits)
}
