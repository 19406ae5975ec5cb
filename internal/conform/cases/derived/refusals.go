package derived

import (
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

func noCredential(p *probe) {
	p.needPassword()
	p.send(http.StatusUnauthorized, p.bare(), runner.Invalid(), runner.NoLocation(), runner.NoAuth())
}

func wrongCredential(p *probe) {
	p.needPassword()
	p.send(http.StatusUnauthorized, p.bare(), runner.Invalid(), runner.NoLocation(), runner.Auth(traffic.User, p.t.WrongPassword()))
}

func (p *probe) needPassword() {
	if p.t.Password() == "" {
		p.t.Skipf("the server was attached without a password")
	}
}

func hasJSONBody(op *api.Operation) bool { return bodySchema(op) != nil }

var cutOffJSON = json.RawMessage(`{"`)

func malformedBody(p *probe) {
	d := p.inSession(p.bare())
	d.body = cutOffJSON
	p.send(http.StatusBadRequest, d, runner.Invalid())
}

// flaw is a request with one thing wrong.
type flaw struct {
	what string
	draft
}

// refuseAll expects 400 for each flaw that the document really forbids.
func (p *probe) refuseAll(flaws []flaw) {
	flaws = slices.DeleteFunc(flaws, func(f flaw) bool { return p.valid(f.draft) })
	if len(flaws) == 0 {
		p.t.Skipf("the document allows every such request")
	}
	for _, f := range flaws {
		p.t.Logf("%s", f.what)
		if res := p.send(anyDeclared, f.draft, runner.Invalid()); res.Status != http.StatusBadRequest {
			p.t.Errorf("%s: status %d, want 400", f.what, res.Status)
		}
	}
}

func hasRequired(op *api.Operation) bool {
	return len(required(bodySchema(op))) > 0 ||
		slices.ContainsFunc(queryParameters(op), func(parameter *contract.Node) bool { return parameter.Get("required").IsTrue() })
}

func missingField(p *probe) {
	d := p.inSession(p.whole())
	var flaws []flaw
	for _, name := range slices.Sorted(maps.Keys(d.query)) {
		flaws = append(flaws, flaw{"without the parameter " + name, d.withQuery(func(q url.Values) { q.Del(name) })})
	}
	names := required(bodySchema(p.op))
	if len(names) > 0 && !inert(p.op) {
		d.body = json.RawMessage("{}")
		flaws = append(flaws, flaw{"an empty object", d})
	} else {
		for _, name := range names {
			flaws = append(flaws, flaw{"without the field " + name, d.withMember(name, nil)})
		}
	}
	p.refuseAll(flaws)
}

// withMember sets a member of the body, or for nil removes it.
func (d draft) withMember(name string, value json.RawMessage) draft {
	members := object{}
	_ = json.Unmarshal(d.body, &members) // a body that is no object is replaced
	if members[name] = value; value == nil {
		delete(members, name)
	}
	d.body = encode(members)
	return d
}

func hasTypedInput(op *api.Operation) bool {
	return hasJSONBody(op) || callable(op) && slices.ContainsFunc(queryParameters(op), narrowerThanText)
}

func narrowerThanText(parameter *contract.Node) bool {
	schema := concrete(parameter.Get("schema"))
	return typeOf(schema) != "string" || schema.Get("enum") != nil
}

// wrongValues are tried in order, until the document refuses one.
var wrongValues = []json.RawMessage{json.RawMessage("7"), json.RawMessage(`[7]`), json.RawMessage(`"` + fixedWord + `"`)}

func wrongType(p *probe) {
	d := p.inSession(p.whole())
	var flaws []flaw
	if hasJSONBody(p.op) {
		number := d
		number.body = wrongValues[0]
		flaws = append(flaws, flaw{"a number as the body", number})
	}
	if callable(p.op) && p.valid(d) {
		flaws = slices.Concat(flaws, p.wrongParameters(d), p.wrongMembers(d))
	}
	p.refuseAll(flaws)
}

// wrongParameters sends a word, since in a query a number is a string as well.
func (p *probe) wrongParameters(d draft) []flaw {
	var flaws []flaw
	for _, parameter := range queryParameters(p.op) {
		if name := parameter.Get("name").Text(); narrowerThanText(parameter) {
			flaws = append(flaws, flaw{"a word as the parameter " + name, d.withQuery(func(q url.Values) { q.Set(name, fixedWord) })})
		}
	}
	return flaws
}

func (p *probe) wrongMembers(d draft) []flaw {
	var flaws []flaw
	for name := range concrete(bodySchema(p.op)).Get("properties").Members() {
		for _, value := range wrongValues {
			if wrong := d.withMember(name, value); !p.valid(wrong) {
				flaws = append(flaws, flaw{string(value) + " as the field " + name, wrong})
				break
			}
		}
	}
	return flaws
}

// shapelessID keeps the pattern of no id.
const shapelessID = "-"

func hasPattern(op *api.Operation, slot string) bool {
	return keyword(concrete(op.Parameter("path", slot).Get("schema")), "pattern") != nil
}

func hasPatternedID(op *api.Operation) bool {
	return op.Transport != api.WebSocket && slices.ContainsFunc(op.Slots(), func(slot string) bool { return hasPattern(op, slot) })
}

func malformedID(p *probe) {
	d := p.complete()
	if len(d.path) > 1 {
		d = p.inSession(d)
	}
	var flaws []flaw
	for i, slot := range p.op.Slots() {
		if hasPattern(p.op, slot) {
			flaws = append(flaws, flaw{"a dash as " + slot, d.with(place{in: inPath, slot: i}, shapelessID)})
		}
	}
	p.refuseAll(flaws)
}

func hasLocationObject(op *api.Operation) bool {
	return op.Transport == api.HTTP && traffic.IsObject(op.Parameter("query", "location").Get("schema"))
}

func malformedLocation(p *probe) {
	opts := []runner.Option{runner.Invalid(), runner.NoLocation(), runner.Query("location", fixedWord)}
	if !p.t.Attached() {
		opts = append(opts, scene.ByHeader(p.t.Dir())) // or the server would first open its own folder
	} else if !callable(p.op) {
		p.t.Skipf("%s", needsSeal)
	}
	p.send(http.StatusBadRequest, p.complete(), opts...)
}
