package respell

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/naming"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

// A tagger proves branches disjoint: objects that must have different strings in one
// property share no value.
type tagger struct {
	*document
	taken namespace
	known map[*jsontree.Value]map[string][]string
	// written holds the unions that this rule has made.
	written map[*jsontree.Value]bool
	// hoisted holds the new components that are yet to be walked.
	hoisted []jsontree.Member
}

func discriminateUnions(d *document) {
	t := &tagger{document: d, taken: d.takenNames(), known: map[*jsontree.Value]map[string][]string{}, written: map[*jsontree.Value]bool{}}
	for root := d.root; ; {
		openapi.EachSchema(root, func(trail []jsontree.Member) {
			// No generator reads the schemas of a stream's failures.
			unread := slices.ContainsFunc(trail, func(m jsontree.Member) bool { return m.Key == "x-effect-stream" })
			if schema := trail[len(trail)-1].Value; t.branches(schema) != nil && !t.written[schema] && !unread {
				t.discriminate(schema, nameOf(trail))
			}
		})
		if t.hoisted == nil {
			return
		}
		d.add(t.hoisted)
		root, t.hoisted = object(member("components", object(member("schemas", object(t.hoisted...))))), nil
	}
}

// branches returns those of a schema that is only an anyOf, or was one.
func (t *tagger) branches(schema *jsontree.Value) []*jsontree.Value {
	switch {
	case t.written[schema]:
		return schema.Get("oneOf").Items
	case t.fixed[schema]:
		return nil
	case hasOnly(schema, "anyOf"), hasOnly(schema, "type", "anyOf") && t.isObject(schema):
		return items(schema.Get("anyOf"))
	}
	return nil
}

func (*tagger) isObject(schema *jsontree.Value) bool {
	return text(schema.Get("type")) == "object" && schema.Get("nullable") == nil
}

// tags returns, by property, the strings of which every value of a schema has one.
func (t *tagger) tags(schema *jsontree.Value) map[string][]string {
	schema = t.resolve(schema)
	if tags, started := t.known[schema]; started {
		return tags
	}
	t.known[schema] = nil
	tags := map[string][]string{}
	if branches := t.branches(schema); branches != nil {
		for property := range t.tags(branches[0]) {
			if slices.ContainsFunc(branches, func(b *jsontree.Value) bool { return t.tags(b)[property] == nil }) {
				continue
			}
			for _, branch := range branches {
				tags[property] = append(tags[property], t.tags(branch)[property]...)
			}
			tags[property] = slices.Compact(slices.Sorted(slices.Values(tags[property])))
		}
	} else if t.isObject(schema) {
		required := map[string]bool{}
		for _, name := range items(schema.Get("required")) {
			required[name.Text] = true
		}
		for _, property := range members(schema.Get("properties")) {
			for _, v := range literals(t.resolve(property.Value)) {
				if required[property.Key] {
					tags[property.Key] = append(tags[property.Key], v.Text)
				}
			}
		}
	}
	t.known[schema] = tags
	return tags
}

// divide returns the branches whose tags in a property are theirs alone, and the others.
func (t *tagger) divide(branches []*jsontree.Value, property string) (tagged, others []*jsontree.Value) {
	holders := map[string]int{}
	for _, branch := range branches {
		for _, tag := range t.tags(branch)[property] {
			holders[tag]++
		}
	}
	for _, branch := range branches {
		tags := t.tags(branch)[property]
		if tags != nil && !slices.ContainsFunc(tags, func(tag string) bool { return holders[tag] > 1 }) {
			tagged = append(tagged, branch)
		} else {
			others = append(others, branch)
		}
	}
	return tagged, others
}

// bestProperty returns the property that tells the most branches apart, and among equals the first by name.
func (t *tagger) bestProperty(branches []*jsontree.Value) (best string) {
	holders := map[string][]*jsontree.Value{}
	for _, branch := range branches {
		for property := range t.tags(branch) {
			holders[property] = append(holders[property], branch)
		}
	}
	most := 0
	for _, property := range slices.Sorted(maps.Keys(holders)) {
		if tagged, _ := t.divide(holders[property], property); len(tagged) > most {
			best, most = property, len(tagged)
		}
	}
	return best
}

// discriminate makes a oneOf of a union's tagged branches. If it has others, which a
// discriminator would shut out, the oneOf becomes one branch beside them.
func (t *tagger) discriminate(union *jsontree.Value, name string) {
	property := t.bestProperty(t.branches(union))
	tagged, others := t.divide(t.branches(union), property)
	if len(tagged) < 2 {
		return
	}
	oneOf, mapping := t.variants(tagged, property, name), object()
	for _, variant := range oneOf {
		for _, tag := range t.tags(variant)[property] {
			mapping.Members = append(mapping.Members, member(tag, variant.Get("$ref").Clone()))
		}
	}
	if others == nil {
		union.Delete("anyOf")
		t.note(union, "Each of its %d branches has its own %q, so it is a oneOf with that discriminator.", len(tagged), property)
	} else {
		inner := object()
		t.places[inner] = t.places[union]
		ref := t.hoist(inner, name+".Tagged", property)
		union.Get("anyOf").Items = append([]*jsontree.Value{ref}, others...)
		t.note(union, "%d of its branches each have their own %q, so they are %s, a oneOf with that discriminator.", len(tagged), property, t.referent(ref))
		union = inner
	}
	t.written[union] = true
	union.Set("oneOf", array(oneOf))
	union.Set("discriminator", object(member("propertyName", jsontree.NewString(property)), member("mapping", mapping)))
}

// variants returns references to the branches, since a mapping can name only components.
func (t *tagger) variants(branches []*jsontree.Value, property, name string) (refs []*jsontree.Value) {
	for _, branch := range branches {
		schema := t.resolve(branch)
		if inner := t.branches(schema); inner != nil {
			if _, others := t.divide(inner, property); others == nil {
				// Its branches must be components before two unions can list them.
				if schema != branch && !t.written[schema] {
					t.discriminate(schema, t.referent(branch))
				}
				refs = append(refs, array(t.variants(t.branches(schema), property, name)).Clone().Items...)
				continue
			}
			if schema.Get("type") == nil {
				schema.Members = slices.Insert(schema.Members, 0, member("type", jsontree.NewString("object")))
				t.note(schema, "All its branches are objects, and ogen maps a tag only to what says so itself.")
			}
		}
		if schema == branch {
			tag := slices.Min(t.tags(branch)[property])
			ref := t.hoist(branch, name+"."+cmp.Or(identifier(naming.Type(tag)), "Variant"), tag)
			t.note(branch, "This branch is now the component %s, which a discriminator can name.", t.referent(ref))
			branch = ref
		}
		refs = append(refs, branch)
	}
	return refs
}

func (t *tagger) hoist(schema *jsontree.Value, name, purpose string) (ref *jsontree.Value) {
	name = t.taken.claim(name, purpose)
	t.hoisted, t.bodies[name] = append(t.hoisted, member(name, schema)), schema
	return reference(name)
}
