package curation

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// State is an operation's admission state.
type State string

// The states. An operation without a row is pending.
const (
	Selected       State = "selected"
	Pending        State = "pending"
	TransportOwned State = "transport-owned"
	Declined       State = "declined"
)

// AllStates lists the states in the order that reports use.
var AllStates = []State{Selected, Pending, TransportOwned, Declined}

// operations holds a document's operations by the keys that rows use.
type operations map[string]contract.Operation

func operationsOf(doc *contract.Document) operations {
	uses := map[string]int{}
	for _, op := range doc.Operations() {
		uses[op.ID]++
	}
	ops := operations{}
	for _, op := range doc.Operations() {
		if op.ID != "" && uses[op.ID] == 1 {
			ops[op.ID] = op
		} else {
			ops[op.Method+" "+op.Path] = op
		}
	}
	return ops
}

func (ops operations) keys() []string { return slices.Sorted(maps.Keys(ops)) }

func (ops operations) has(key string) bool {
	_, ok := ops[key]
	return ok
}

// Pattern compiles a pattern in which * stands for any text.
func Pattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(pattern, "?")), `\*`, ".*") + "$")
}

// matching returns the sorted keys of the operations whose key or route fits a pattern.
func (ops operations) matching(pattern string) []string {
	re := Pattern(pattern)
	return slices.DeleteFunc(ops.keys(), func(key string) bool {
		byRoute := strings.Contains(pattern, " ") && re.MatchString(ops[key].Method+" "+ops[key].Path)
		return !byRoute && !re.MatchString(key)
	})
}

// expand returns what the patterns match. Each must match something.
func (ops operations) expand(patterns []string) ([]string, error) {
	var keys []string
	for _, pattern := range patterns {
		matched := ops.matching(pattern)
		if len(matched) == 0 {
			return nil, badinput.Errorf("the document has no operation %q%s", pattern, userfile.DidYouMean(pattern, ops.keys()))
		}
		keys = append(keys, matched...)
	}
	slices.Sort(keys)
	return slices.Compact(keys), nil
}

// one returns the key of the one operation that name stands for.
func (ops operations) one(name string) (string, error) {
	keys, err := ops.expand([]string{name})
	if err != nil {
		return "", err
	}
	if len(keys) > 1 {
		return "", badinput.Errorf("%q matches %d operations; name one", name, len(keys))
	}
	return keys[0], nil
}

// state returns an operation's state, and the reason for it.
func (f *File) state(key string) (State, string) {
	if row, ok := find(f.TransportOwned, key); ok {
		return TransportOwned, row.Reason
	}
	if row, ok := find(f.Declined, key); ok {
		return Declined, row.Reason
	}
	if slices.Contains(f.Selected, key) {
		return Selected, ""
	}
	return Pending, ""
}

// DeclinedRoutes returns "METHOD /path" of each declined operation of a document.
func (f *File) DeclinedRoutes(doc *contract.Document) (routes []string) {
	ops := operationsOf(doc)
	for _, key := range f.States(doc)[Declined] {
		routes = append(routes, ops[key].Method+" "+ops[key].Path)
	}
	return routes
}

// States returns a document's operations by state, sorted.
func (f *File) States(doc *contract.Document) map[State][]string {
	states := map[State][]string{}
	for _, key := range operationsOf(doc).keys() {
		state, _ := f.state(key)
		states[state] = append(states[state], key)
	}
	return states
}

// target returns the target surface, sorted.
func (f *File) target(ops operations) []string {
	if len(f.TargetSurface) == 0 {
		return ops.keys()
	}
	var keys []string
	for _, pattern := range f.TargetSurface {
		keys = append(keys, ops.matching(pattern)...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

type keyed interface{ key() string }

func find[R keyed](rows []R, key string) (R, bool) {
	for _, row := range rows {
		if row.key() == key {
			return row, true
		}
	}
	var none R
	return none, false
}

// put replaces the row with the same key, or appends.
func put[R keyed](rows *[]R, row R) {
	for i := range *rows {
		if (*rows)[i].key() == row.key() {
			(*rows)[i] = row
			return
		}
	}
	*rows = append(*rows, row)
}

func drop[R keyed](rows *[]R, key string) {
	*rows = slices.DeleteFunc(*rows, func(row R) bool { return row.key() == key })
}
