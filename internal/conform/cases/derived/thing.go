package derived

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// ids maps the noun of a thing to the id of one that exists.
type ids map[string]string

// A thing is something on the server that a request can name. One of each is made
// when a case first needs it, and no case changes it.
type thing struct {
	noun string

	// A path parameter takes it if it follows the route after. Any input takes it
	// if it has the name, or the pattern.
	after, name, pattern string
	// missing is the error for an id that names none.
	missing string

	// make returns its id, with those of its parents. Each thing has parents of its
	// own, so that making one changes no other.
	make func(*runner.T) ids
	// partOf is the noun of the thing with which it is made.
	partOf string
	// stage gives the cases on its route the server and Location that it needs.
	stage func(*runner.Case)
	// other returns a second one, which is the parent of nothing.
	other func(*runner.T) string

	// chosen: a client picks its id, so that a PUT to a new one makes it.
	chosen bool
	// given: the run did not make it, so on somebody's own server it is theirs.
	given bool
	// restless: other cases change it.
	restless bool
	// fragile: a known difference lets a refused request change it, so each case has its own.
	fragile bool
	// caseless: some machines take its name in either case.
	caseless bool
}

// Where a request names a thing.
const (
	inPath  = "path"
	inQuery = "query"
	inBody  = "body"
)

// A place is an input of an operation that takes the id of a thing.
type place struct {
	*thing
	in, input string
	slot      int
	optional  bool
}

// placesOf returns an operation's places, parents first.
func placesOf(op *api.Operation, things []thing) []place {
	var places []place
	add := func(at place, matches ...func(thing) bool) {
		for _, match := range matches {
			if i := slices.IndexFunc(things, match); i >= 0 {
				at.thing = &things[i]
				places = append(places, at)
				return
			}
		}
	}
	rest := op.Path
	for i, slot := range op.Slots() {
		written := "{" + slot + "}"
		if slot == api.Tail {
			written = slot
		}
		var before string
		before, rest, _ = strings.Cut(rest, written)
		add(place{in: inPath, input: slot, slot: i},
			func(th thing) bool { return th.after != "" && strings.HasSuffix(before, th.after) },
			func(th thing) bool { return th.name == slot })
	}
	// Elsewhere an id may be one that the client picks for something new. The
	// error that the operation declares tells those that it looks up.
	addLookedUp := func(at place, schema *contract.Node) {
		pattern := keyword(concrete(schema), "pattern").Text()
		add(at, func(th thing) bool {
			return at.input != "id" && declares(op, th.missing) && (th.name == at.input || pattern != "" && th.pattern == pattern)
		})
	}
	for _, parameter := range queryParameters(op) {
		addLookedUp(place{in: inQuery, input: parameter.Get("name").Text(), optional: !parameter.Get("required").IsTrue()}, parameter.Get("schema"))
	}
	for name, schema := range concrete(bodySchema(op)).Get("properties").Members() {
		addLookedUp(place{in: inBody, input: name, optional: !slices.Contains(required(bodySchema(op)), name)}, schema)
	}
	return places
}

// stage gives a case what the things on its operation's route need.
func stage(c *runner.Case, op *api.Operation, things []thing) {
	for _, th := range things {
		if th.stage != nil && th.after != "" && strings.Contains(op.Path+"/", th.after) {
			th.stage(c)
		}
	}
}

// declares reports whether an operation's 404 names an error.
func declares(op *api.Operation, tag string) bool {
	return slices.Contains(notFoundErrors(op), tag)
}

func notFoundErrors(op *api.Operation) []string {
	return strings.FieldsFunc(op.Response(http.StatusNotFound).Get("description").Text(), func(r rune) bool { return r == ' ' || r == '|' })
}

// with returns the request with a value in one place.
func (d draft) with(at place, value string) draft {
	switch at.in {
	case inPath:
		d.path = slices.Clone(d.path)
		d.path[at.slot] = value
	case inQuery:
		d.query = maps.Clone(d.query)
		d.query.Set(at.input, value)
	case inBody:
		d = d.withMember(at.input, encode(value))
	}
	return d
}

// existing fills a request's required places with things that exist. It also
// returns their ids, and those for the optional places.
func (p *probe) existing(d draft) (draft, ids) {
	found := ids{}
	for _, at := range slices.Backward(p.places) {
		if found[at.noun] != "" {
			continue
		}
		maker := cmp.Or(at.partOf, at.noun)
		if at.fragile {
			maker += " for " + p.id
		}
		made := maps.Clone(runner.Shared(p.t, maker, at.make))
		maps.Copy(made, found)
		if found = made; found[at.noun] == "" {
			p.t.Skipf("a %s cannot be made on a server that ocsnap did not launch", at.noun)
		}
	}
	for _, at := range p.places {
		if !at.optional && (at.in != inBody || d.body != nil) {
			d = d.with(at, found[at.noun])
		}
	}
	return d, found
}
