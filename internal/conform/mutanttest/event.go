package mutanttest

import (
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// eventSchemas returns the schema of each type of event, on whichever stream it is declared.
func eventSchemas(spec *api.Model) map[string]*contract.Node {
	schemas := map[string]*contract.Node{}
	for _, op := range spec.Operations() {
		for _, variant := range op.Events().Variants {
			if schemas[variant.Name] == nil {
				schemas[variant.Name] = variant.Schema.Resolve()
			}
		}
	}
	return schemas
}

// eventMutants returns as idle those that would empty an event which has no data to begin with.
func eventMutants(spec *api.Model) (all, idle []Mutant) {
	s, schemas := shaper{spec.Document}, eventSchemas(spec)
	for _, name := range slices.Sorted(maps.Keys(schemas)) {
		all = append(all,
			on("drop", name, event, name, func(message) []message { return nil }),
			on("repeat", name, event, name, func(m message) []message { return []message{m, m} }))
		data := schemas[name].At("/properties/data")
		empty := on("empty", name, event, name, func(m message) []message {
			return []message{withBody(m, func(v *jsontree.Value) {
				switch {
				case data == nil:
					*v = *s.blank(schemas[name], v)
				case s.canBlank(data):
					v.Set("data", s.blank(data, v.Get("data")))
				default:
					v.Set("data", jsontree.NewObject())
				}
			})}
		})
		if data != nil && holdsNothing(data) {
			idle = append(idle, empty)
		} else {
			all = append(all, empty)
		}
	}
	return all, idle
}

// holdsNothing knows how the document writes a struct without fields: as anything but null.
func holdsNothing(schema *contract.Node) bool {
	return schema.Len() == 1 && schema.At("/not/type").Text() == "null"
}
