package respell

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

var copyName = regexp.MustCompile(`^(.+?)(?:_\d+|_[0-9a-f]{12})+$`)

// stem returns the name of which a component is a copy, or else its own.
func (d *document) stem(name string) string {
	if match := copyName.FindStringSubmatch(name); match != nil && !d.fixed[d.bodies[name]] {
		return match[1]
	}
	return name
}

// A links value lists the references to components in each component, and in each
// operation under its name.
type links struct {
	inComponent, inOperation map[string][]*jsontree.Value
}

func (d *document) links() links {
	l := links{map[string][]*jsontree.Value{}, map[string][]*jsontree.Value{}}
	openapi.EachSchema(d.root, func(trail []jsontree.Member) {
		switch schema := trail[len(trail)-1].Value; {
		case d.referent(schema) == "":
		case trail[1].Value == d.components:
			l.inComponent[trail[2].Key] = append(l.inComponent[trail[2].Key], schema)
		default:
			owner, _ := ownerOf(trail)
			l.inOperation[owner] = append(l.inOperation[owner], schema)
		}
	})
	return l
}

// shapes returns a function that gives components the same hash if they have one stem,
// and are equal but for their own descriptions and for references to such equals.
func (d *document) shapes() func(name string) string {
	inComponent, known := d.links().inComponent, map[string]string{}
	var shapeOf func(name string) string
	shapeOf = func(name string) string {
		if shape, started := known[name]; started {
			return shape
		}
		// Within a cycle a component stands only for itself.
		known[name] = name
		// The references are swapped for their targets' shapes just while the body is copied.
		refs := inComponent[name]
		swapped := make([]string, len(refs))
		for i, ref := range refs {
			if target := d.referent(ref); target != name {
				swapped[i] = shapeOf(target)
			}
		}
		swap := func() {
			for i, ref := range refs {
				ref.Get("$ref").Text, swapped[i] = swapped[i], ref.Get("$ref").Text
			}
		}
		swap()
		body := d.bodies[name].Clone()
		swap()
		body.Delete("description")
		known[name] = hash(d.stem(name) + " " + spelling(body))
		return known[name]
	}
	return shapeOf
}

func mergeCopies(d *document) {
	shapeOf, first, names := d.shapes(), map[string]string{}, map[string]string{}
	// An original sorts before its copies.
	for _, name := range slices.Sorted(maps.Keys(d.bodies)) {
		if original := first[shapeOf(name)]; original == "" {
			first[shapeOf(name)] = name
		} else {
			names[name] = original
			d.note(d.bodies[name], "%s is equal to %s, and would be a second type for the same values.", name, original)
		}
	}
	d.eachSchema(func(schema *jsontree.Value) {
		name := d.referent(schema)
		said := d.bodies[name].Get("description")
		if names[name] != "" && said != nil && schema.Get("description") == nil && text(said) != text(d.bodies[names[name]].Get("description")) {
			schema.Set("description", said.Clone())
		}
	})
	d.rename(names)
}

// nameCopies names each copy that is left after its one value, or else after its first user.
func nameCopies(d *document) {
	users, shapeOf := d.firstUsers(), d.shapes()
	wanted, rivals := map[string]string{}, map[string]int{}
	for name, body := range d.bodies {
		stem := d.stem(name)
		if stem == name {
			continue
		}
		value := ""
		if values := items(body.Get("enum")); len(values) == 1 {
			value = identifier(naming.Member(values[0].Text))
		}
		wanted[name] = stem + "." + cmp.Or(value, users[name], "Unused")
		rivals[folded(wanted[name])]++
	}
	taken, names := d.takenNames(), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		// Which rival came first is what a counter says, so none gets the plain name.
		if rivals[folded(wanted[name])] > 1 {
			wanted[name] += ".H" + shapeOf(name)[:6]
		}
		names[name] = taken.claim(wanted[name], shapeOf(name))
		d.note(d.bodies[name], "%s is now %s, since the end of its name changes with other schemas.", name, names[name])
	}
	d.rename(names)
}

// firstUsers gives each copy "In" and the first name among the components, or else the
// operations, that reach it through copies alone.
func (d *document) firstUsers() map[string]string {
	l, users := d.links(), map[string]string{}
	var reach func(user string, refs []*jsontree.Value)
	reach = func(user string, refs []*jsontree.Value) {
		for _, ref := range refs {
			if name := d.referent(ref); d.stem(name) != name && users[name] == "" {
				users[name] = "In" + identifier(naming.Type(user))
				reach(user, l.inComponent[name])
			}
		}
	}
	for _, user := range slices.Sorted(maps.Keys(l.inComponent)) {
		if d.stem(user) == user {
			reach(user, l.inComponent[user])
		}
	}
	for _, user := range slices.Sorted(maps.Keys(l.inOperation)) {
		reach(user, l.inOperation[user])
	}
	return users
}
