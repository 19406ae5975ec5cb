package overlay

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// A Step is changes that have one reason. Steps are made in order.
type Step struct {
	Description string
	Changes     []Change
}

// New returns the Overlay that makes the steps.
func New(title, version string, steps []Step) *jsontree.Value {
	actions := &jsontree.Value{Kind: jsontree.Array}
	for _, step := range steps {
		actions.Items = append(actions.Items, step.actions()...)
	}
	return jsontree.NewObject().
		With("overlay", jsontree.NewString("1.0.0")).
		With("info", jsontree.NewObject().With("title", jsontree.NewString(title)).With("version", jsontree.NewString(version))).
		With("actions", actions)
}

// actions returns the removals, and then as few updates as will do: one for all
// that names alone lead to, and one for each item of an array.
func (s Step) actions() (actions []*jsontree.Value) {
	add := func(target path, verb string, value *jsontree.Value) {
		actions = append(actions, jsontree.NewObject().
			With("target", jsontree.NewString(target.String())).With("description", jsontree.NewString(s.Description)).With(verb, value))
	}
	var items []string
	within := map[string][]Change{}
	for _, c := range s.Changes {
		if c.New == nil {
			add(c.path, "remove", jsontree.NewTrue())
			continue
		}
		item := c.path.lastItem().String()
		if within[item] == nil {
			items = append(items, item)
		}
		within[item] = append(within[item], c)
	}
	for _, item := range items {
		target := holderOf(within[item])
		add(target, "update", update(within[item], len(target)))
	}
	return actions
}

// lastItem cuts a path after its last index, or to nothing.
func (p path) lastItem() path {
	for len(p) > 0 && !p[len(p)-1].item {
		p = p[:len(p)-1]
	}
	return p
}

// holderOf returns the innermost object that holds all the changes.
func holderOf(changes []Change) path {
	holder := changes[0].path
	for _, c := range changes {
		holder = holder[:min(len(holder), len(c.path)-1)]
		for !slices.Equal(holder, c.path[:len(holder)]) {
			holder = holder[:len(holder)-1]
		}
	}
	return holder
}

// update nests the changes as they lie below the first tokens of their paths.
func update(changes []Change, depth int) *jsontree.Value {
	root := jsontree.NewObject()
	for _, c := range changes {
		at, last := root, len(c.path)-1
		for _, t := range c.path[depth:last] {
			at = at.Object(t.name)
		}
		at.Set(c.path[last].name, c.New)
	}
	return root
}

var plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// String spells the path as a JSONPath query of RFC 9535.
func (p path) String() string {
	var b strings.Builder
	b.WriteString("$")
	for _, t := range p {
		switch {
		case t.item:
			b.WriteString("[" + t.name + "]")
		case plainName.MatchString(t.name):
			b.WriteString("." + t.name)
		default:
			b.WriteString("['" + escaped(t.name) + "']")
		}
	}
	return b.String()
}

func escaped(name string) string {
	var b strings.Builder
	for _, r := range name {
		switch {
		case r == '\'' || r == '\\':
			b.WriteString(`\` + string(r))
		case r < ' ':
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}
