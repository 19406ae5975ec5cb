package changes

import (
	"slices"

	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/changes/schema"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// compareLiterals compares the listed values of one kind, however they were
// spread over enums and consts.
func (p *schemaPair) compareLiterals(kind formula.Kinds, listed, open two[[]*schema.Branch]) {
	values := each(listed, func(branches []*schema.Branch) []*jsontree.Value { return p.literalsOf(kind, branches) })
	extra := two[[]*jsontree.Value]{without(values[was], values[now]), without(values[now], values[was])}
	var at nodes
	for _, s := range sides {
		if len(listed[s]) == 1 {
			at[s] = listed[s][0].Head.Node
		}
	}
	for _, s := range sides {
		if len(extra[s]) == 0 {
			continue
		}
		diff := difference{change: change{at: at, site: at[now]}, goals: goal(s, p.set.Values(extra[s]...))}
		names := spellValues(extra[s])
		if s == now {
			diff.rule, diff.detail = enumValueAdded, plural(len(names), "value")+" "+list(names)+" added"
			diff.additive, diff.edited = len(values[was]) > 0, itemOf(at[now].Get("enum"), extra[now][0].Text)
			if len(extra[was]) == 1 && len(extra[now]) == 1 && kind == formula.String {
				diff.hint = "probably renamed from " + spellValues(extra[was])[0]
			}
		} else {
			diff.rule, diff.detail = enumValueRemoved, plural(len(names), "value")+" "+list(names)+" removed"
			diff.loses = kind != formula.Bool
		}
		// An enum that gave way to an open schema is reported as that.
		if s == was && len(open[was]) >= len(open[now]) && p.flat[was].Exact {
			p.add(diff)
		} else {
			p.addIfReal(diff)
		}
	}
}

func (p *schemaPair) literalsOf(kind formula.Kinds, branches []*schema.Branch) []*jsontree.Value {
	var values []*jsontree.Value
	for _, b := range branches {
		candidates := booleans
		if kind != formula.Bool {
			candidates = b.Literals()
		}
		for _, v := range candidates {
			if formula.KindOf(v) == kind && (kind != formula.Bool || p.set.Holds(b.Formula, v) != formula.No) {
				values = append(values, v)
			}
		}
	}
	return values
}

// without returns the distinct scalars of one list that another lacks.
func without(values, others []*jsontree.Value) []*jsontree.Value {
	seen := make(map[string]bool, len(others))
	for _, v := range others {
		seen[formula.Literal(v)] = true
	}
	var rest []*jsontree.Value
	for _, v := range values {
		if text := formula.Literal(v); !seen[text] {
			seen[text] = true
			rest = append(rest, v)
		}
	}
	return rest
}

func spellValues(values []*jsontree.Value) []string {
	spelled := make([]string, len(values))
	for i, v := range values {
		spelled[i] = string(v.Append(nil))
	}
	slices.Sort(spelled)
	return spelled
}

var booleans = []*jsontree.Value{{Kind: jsontree.Bool, Text: "true"}, {Kind: jsontree.Bool, Text: "false"}}
