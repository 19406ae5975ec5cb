package mutanttest

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

// idDepth is deeper than any id of the document.
const idDepth = 7

// madeID matches the ids that the server or the model makes. Their prefix is their kind.
var madeID = regexp.MustCompile(`^([a-z]+(?:_persistent)?)_(?:[0-9A-Za-z]{16,}|\d+_\d+)$`)

// An idFinder knows where the document has ids without a prefix, such as those of projects and agents.
type idFinder map[string]string // from a source and a place to the name of an id's schema

func newIDFinder(spec *api.Model) idFinder {
	f := idFinder{}
	note := func(source string, schema *contract.Node) {
		places(schema, "", idDepth, func(place string, schema *contract.Node) {
			for _, one := range append(api.Branches(schema), schema) {
				if ref := one.Ref(); strings.HasSuffix(ref.Key(), "ID") && ref.Resolve().Get("pattern") == nil {
					f[source+" "+place] = ref.Key()
				}
			}
		})
	}
	for _, op := range spec.Operations() {
		note(op.String(), op.Success(api.IsJSON).Get("schema"))
	}
	for name, schema := range eventSchemas(spec) {
		note(name, schema)
	}
	return f
}

// each visits the ids in a message's JSON. What all events share is one target, and
// so is a place in one kind of error, since one piece of the server writes it.
func (f idFinder) each(m message, root *jsontree.Value, visit func(target, kind string, id *jsontree.Value)) {
	var walk func(v *jsontree.Value, place string)
	walk = func(v *jsontree.Value, place string) {
		for _, item := range v.Items {
			walk(item, place+anyItem)
		}
		for _, member := range v.Members {
			walk(member.Value, place+"/"+jsontree.Escape(member.Key))
		}
		if !v.Is(jsontree.String) {
			return
		}
		kind, source := f[m.Source+" "+place], m.Source
		if made := madeID.FindStringSubmatch(v.Text); made != nil {
			kind = made[1]
		}
		switch tag := root.Get("_tag"); {
		case m.Side == event && root.Get("data") != nil && !strings.HasPrefix(place, "/data/") && !strings.HasPrefix(place, "/metadata/"):
			source = "every event"
		case m.failed() && tag != nil:
			source = tag.Text
		case m.failed():
			source += " " + strconv.Itoa(m.Status)
		}
		if kind != "" {
			visit(source+" "+place, kind, v)
		}
	}
	if m.Side != request {
		walk(root, "")
	}
}

// swapMutants put another id in one place where the recording has an id.
func swapMutants(spec *api.Model, r *Recording) (all []Mutant) {
	f, kinds := newIDFinder(spec), map[string]string{}
	for _, c := range r.Cases {
		c.targets, c.ids = map[string]bool{}, map[string][]string{}
		for _, m := range c.Messages {
			if root, err := jsontree.Parse([]byte(m.Body)); err == nil {
				f.each(m, root, func(target, kind string, id *jsontree.Value) {
					kinds[target], c.targets[target] = max(kinds[target], kind), true
					// What a read lists may be the work of other cases.
					borrowed := madeID.MatchString(id.Text) && strings.HasPrefix(m.Source, "GET ")
					if m.Side == answer && !m.failed() && !borrowed && !slices.Contains(c.ids[kind], id.Text) {
						c.ids[kind] = append(c.ids[kind], id.Text)
					}
				})
			}
		}
	}
	for _, target := range slices.Sorted(maps.Keys(kinds)) {
		all = append(all, Mutant{Kind: "swap", Target: target, weight: 1, idKind: kinds[target], start: func() edit { return f.swapper(target) }})
	}
	return all
}

// swapper takes the other id of the kind that this server named last, which is the likeliest to be related.
func (f idFinder) swapper(target string) edit {
	latest := map[string][2]string{}
	return func(m message) []message {
		return []message{withBody(m, func(root *jsontree.Value) {
			f.each(m, root, func(at, kind string, id *jsontree.Value) {
				real, other := id.Text, latest[kind][0]
				if other == real {
					other = latest[kind][1]
				}
				if !m.failed() { // an error names what is not there
					latest[kind] = [2]string{real, other}
				}
				if at == target && other != "" {
					id.Text = other
				}
			})
		})}
	}
}
