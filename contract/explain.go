package contract

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A fault is a Violation with what it takes to weigh it against another's.
type fault struct {
	Violation
	depth int
	// For type, enum and const: what was found, and what would have done.
	got  string
	want []string
	// tag is set when one literal, or a tag's prefix, was asked for.
	tag bool
}

// faults flattens the library's tree. base leads to the string whose content
// err is about, if it is about one.
func faults(err *jsonschema.ValidationError, base []string) []fault {
	at := slices.Concat(base, err.InstanceLocation)
	switch k := err.ErrorKind.(type) {
	case *kind.ContentSchema:
		base = at
	case *kind.AnyOf:
		return nearestBranch(err.Causes, base, at)
	case *kind.OneOf:
		if len(k.Subschemas) == 0 {
			return nearestBranch(err.Causes, base, at)
		}
		return leaves(k, at)
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
	default:
		return leaves(k, at)
	}
	var all []fault
	for _, cause := range err.Causes {
		all = append(all, faults(cause, base)...)
	}
	return all
}

// nearestBranch returns the faults of the union branch that the value was
// meant for: one of its JSON type whose tags it has.
func nearestBranch(branches []*jsonschema.ValidationError, base, at []string) []fault {
	var wrongType []fault
	var fitting, wrongTag [][]fault
	misses := map[string]int{} // by the pointer of a tag
	for _, branch := range branches {
		found := faults(branch, base)
		if i := slices.IndexFunc(found, func(f fault) bool { return f.depth == len(at) && f.want != nil }); i >= 0 {
			wrongType = append(wrongType, found[i])
			continue
		}
		tagged := false
		for _, f := range found {
			if f.tag && f.depth == len(at)+1 {
				misses[f.Pointer]++
				tagged = true
			}
		}
		if tagged {
			wrongTag = append(wrongTag, found)
		} else {
			fitting = append(fitting, found)
		}
	}
	switch {
	case fitting != nil:
		return slices.MinFunc(fitting, func(a, b []fault) int { return cmp.Compare(len(a), len(b)) })
	case wrongTag != nil:
		return byMainTag(wrongTag, misses)
	default:
		return []fault{merge(wrongType)}
	}
}

// byMainTag settles a union in which every branch misses some literal. The tag
// that most of them miss is the discriminator, so a branch that has it right
// is the one meant.
func byMainTag(branches [][]fault, misses map[string]int) []fault {
	main := slices.MaxFunc(slices.Sorted(maps.Keys(misses)), func(a, b string) int { return cmp.Compare(misses[a], misses[b]) })
	var alternatives []fault
	for _, found := range branches {
		i := slices.IndexFunc(found, func(f fault) bool { return f.tag && f.Pointer == main })
		if i < 0 {
			return found
		}
		alternatives = append(alternatives, found[i])
	}
	return []fault{merge(alternatives)}
}

// merge joins faults at one place into one that lists every alternative.
func merge(alternatives []fault) fault {
	merged := alternatives[0]
	merged.want = nil
	for _, f := range alternatives {
		if f.Keyword != "type" {
			merged.Keyword, merged.got = f.Keyword, f.got
		}
		for _, want := range f.want {
			if !slices.Contains(merged.want, want) {
				merged.want = append(merged.want, want)
			}
		}
	}
	merged.Message = gotWant(merged.got, merged.want)
	return merged
}

func gotWant(got string, want []string) string {
	const shown = 6
	if len(want) > shown {
		want = append(slices.Clone(want[:shown-1]), fmt.Sprintf("one of %d more", len(want)-shown+1))
	}
	return fmt.Sprintf("got %s, want %s", got, strings.Join(want, " or "))
}

var english = message.NewPrinter(language.English)

func leaves(k jsonschema.ErrorKind, at []string) []fault {
	f := fault{depth: len(at)}
	for _, token := range at {
		f.Pointer += "/" + jsontree.Escape(token)
	}
	if path := k.KeywordPath(); len(path) > 0 {
		f.Keyword = path[0]
	}
	switch k := k.(type) {
	case *kind.Required:
		return f.forMembers(k.Missing, "is required but missing")
	case *kind.AdditionalProperties:
		return f.forMembers(k.Properties, "is not a property that the schema allows")
	case *kind.Type:
		f.got, f.want = k.Got, k.Want
	case *kind.Const:
		f.got, f.want, f.tag = literal(k.Got), []string{literal(k.Want)}, true
	case *kind.Enum:
		f.got, f.tag = literal(k.Got), len(k.Want) == 1
		for _, want := range k.Want {
			f.want = append(f.want, literal(want))
		}
	case *kind.Pattern:
		f.got, f.want = literal(k.Got), []string{"a match of " + k.Want}
		f.tag = len(at) > 0 && slices.Contains(tagNames, at[len(at)-1])
	case *kind.Minimum:
		f.Message = outOfBounds(k.Got, "at least", k.Want)
	case *kind.Maximum:
		f.Message = outOfBounds(k.Got, "at most", k.Want)
	case *kind.ExclusiveMinimum:
		f.Message = outOfBounds(k.Got, "more than", k.Want)
	case *kind.ExclusiveMaximum:
		f.Message = outOfBounds(k.Got, "less than", k.Want)
	case *kind.Not:
		f.Keyword, f.Message = "not", "is a value that the schema rules out"
	case *kind.FalseSchema:
		f.Keyword, f.Message = "false", "no value is allowed here"
	default:
		f.Message = k.LocalizedString(english)
	}
	if f.want != nil {
		f.Message = gotWant(f.got, f.want)
	}
	return []fault{f}
}

func (f fault) forMembers(names []string, message string) []fault {
	all := make([]fault, len(names))
	for i, name := range names {
		all[i] = fault{Violation: Violation{f.Pointer + "/" + jsontree.Escape(name), f.Keyword, message}, depth: f.depth + 1}
	}
	return all
}

// outOfBounds prints numbers in full: the library rounds them, and then shows
// 2^53+1 and its bound as the same number.
func outOfBounds(got *big.Rat, relation string, bound *big.Rat) string {
	decimal := func(r *big.Rat) string {
		digits, _ := r.FloatPrec()
		return shorten(r.FloatString(digits))
	}
	return fmt.Sprintf("got %s, want %s %s", decimal(got), relation, decimal(bound))
}

func literal(value any) string {
	if s, ok := value.(string); ok {
		return shorten(string(jsontree.AppendString(nil, s)))
	}
	written, _ := json.Marshal(value) // it came from JSON
	return shorten(string(written))
}

func shorten(s string) string {
	const most = 80
	if len(s) <= most {
		return s
	}
	return strings.ToValidUTF8(s[:most], "") + "..."
}
