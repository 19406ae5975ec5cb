package respell

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
)

const refPrefix = "#/components/schemas/"

// survey fills in what the rules look up. It returns the place of a schema that
// keeps references from being followed, if there is one.
func (d *document) survey() (obstacle string) {
	d.components, d.bodies = cmp.Or(d.root.At("/components/schemas"), object()), map[string]*jsontree.Value{}
	for _, m := range d.components.Members {
		d.bodies[m.Key], d.places[m.Value] = m.Value, refPrefix[1:]+jsontree.Escape(m.Key)
	}
	openapi.EachSchema(d.root, func(trail []jsontree.Member) {
		schema := trail[len(trail)-1].Value
		d.places[schema] = pointerOf(trail)
		ref := text(schema.Get("$ref"))
		named := cmp.Or(schema.Get("$id"), schema.Get("$anchor"), schema.Get("$dynamicAnchor"), schema.Get("$dynamicRef"))
		if named != nil || ref != "" && !strings.HasPrefix(ref, "#/") {
			obstacle = cmp.Or(obstacle, d.places[schema])
		} else if ref != "" && d.referent(schema) == "" {
			d.fixPath(ref)
		}
		d.fixVariants(schema)
	})
	return obstacle
}

// fixPath keeps every step of a reference that is not simply a component's name.
func (d *document) fixPath(ref string) {
	pointer, _ := url.PathUnescape(strings.TrimPrefix(ref, "#"))
	tokens, _ := jsontree.Tokens(pointer)
	at := d.root
	for _, token := range tokens {
		if at == d.components {
			at = d.bodies[token]
		} else {
			at = at.Child(token)
		}
		d.fixed[at] = true
	}
}

// fixVariants keeps the names that a discriminator may read as tags.
func (d *document) fixVariants(schema *jsontree.Value) {
	for _, parent := range items(schema.Get("allOf")) {
		if d.referent(parent) != "" {
			d.fixed[schema] = true
		}
	}
	discriminator := schema.Get("discriminator")
	if discriminator == nil {
		return
	}
	d.fixed[schema] = true
	for _, branch := range slices.Concat(items(schema.Get("anyOf")), items(schema.Get("oneOf"))) {
		d.fixed[d.bodies[d.referent(branch)]] = true
	}
	discriminator.Walk(func(v *jsontree.Value) { d.fixed[d.bodies[strings.TrimPrefix(v.Text, refPrefix)]] = true })
}

// referent returns the name of the component that a schema refers to, or "".
func (d *document) referent(schema *jsontree.Value) string {
	if name, ok := strings.CutPrefix(text(schema.Get("$ref")), refPrefix); ok && d.bodies[name] != nil {
		return name
	}
	return ""
}

// resolve follows references that have nothing beside them.
func (d *document) resolve(schema *jsontree.Value) *jsontree.Value {
	for hops := len(d.bodies); hops > 0 && hasOnly(schema, "$ref") && d.referent(schema) != ""; hops-- {
		schema = d.bodies[d.referent(schema)]
	}
	return schema
}

func reference(name string) *jsontree.Value {
	return object(member("$ref", jsontree.NewString(refPrefix+name)))
}

// rename gives components other names. One whose new name is in use goes.
func (d *document) rename(names map[string]string) {
	d.eachSchema(func(schema *jsontree.Value) {
		if name := names[d.referent(schema)]; name != "" {
			schema.Get("$ref").Text = refPrefix + name
		}
	})
	all := d.components.Members
	d.components.Members = nil
	for _, m := range all {
		if name := names[m.Key]; name != "" {
			delete(d.bodies, m.Key)
			if d.bodies[name] != nil {
				continue
			}
			m.Key, d.bodies[name] = name, m.Value
		}
		d.components.Members = append(d.components.Members, m)
	}
}

// add lists new components in the document.
func (d *document) add(components []jsontree.Member) {
	if d.root.At("/components/schemas") == nil {
		d.root.Set("components", cmp.Or(d.root.Get("components"), object()))
		d.root.Get("components").Set("schemas", d.components)
	}
	d.components.Members = append(d.components.Members, components...)
}
