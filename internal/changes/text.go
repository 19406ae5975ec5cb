package changes

import (
	"github.com/ocsnap/ocsnap/internal/changes/formula"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// asText returns what a side accepts in a parameter or a header, where only
// bytes are sent: there 1 is also "1", and a lone value is also a list of one.
func (p *schemaPair) asText(s side) formula.Formula {
	set, allowed := p.set, p.allows[s]
	accepted := []formula.Formula{allowed}
	includes := func(f formula.Formula) bool { return set.Empty(f, allowed.Not()) }
	number, text := set.Kinds(formula.Number), set.Kinds(formula.String)
	for _, same := range [][2]formula.Formula{
		{set.All(number, set.MultipleOf("1"), set.Minimum("0", false)), set.All(text, set.Pattern(`^(0|[1-9]\d*)$`))},
		{set.All(number, set.MultipleOf("1")), set.All(text, set.Pattern(`^-?(0|[1-9]\d*)$`))},
		{number, set.All(text, set.Pattern(`^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$`))},
	} {
		if includes(same[0]) || includes(same[1]) {
			accepted = append(accepted, same[0], same[1])
		}
	}
	values := append(p.reader.Literals(p.schemas[s.other()]), booleans...)
	for _, v := range values {
		if twin := respelled(v); twin != nil && set.Holds(allowed, twin) == formula.Yes {
			accepted = append(accepted, set.Values(v))
		}
	}
	for _, b := range p.flat[s].List {
		if b.Kinds()&formula.Array != 0 && p.flat[s].Exact {
			item := set.All(b.Item(0).Formula, set.Kinds(formula.String|formula.Number|formula.Bool))
			lone := set.All(set.Kinds(formula.Array), set.MinItems(1), set.MaxItems(1), set.Every(0, 1, item))
			if includes(lone) {
				accepted = append(accepted, item)
			}
		}
	}
	return set.Any(accepted...)
}

var booleans = []*jsontree.Value{{Kind: jsontree.Bool, Text: "true"}, {Kind: jsontree.Bool, Text: "false"}}

// respelled returns the other value that is sent as the same bytes, or nil.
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
