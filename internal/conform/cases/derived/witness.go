package derived

import (
	"bytes"
	"encoding/json"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// witnesses returns the reads that would show a write: the nearest one up its
// route, and for a session also those of its pending work and its history.
func witnesses(spec *api.Model, write *api.Operation) []*api.Operation {
	find := func(routes ...string) (reads []*api.Operation) {
		for _, route := range routes {
			if read := spec.Find("GET " + route); read != nil && read.Transport == api.HTTP && callable(read) {
				reads = append(reads, read)
			}
		}
		return reads
	}
	for route := write.Path; len(route) > 1; route = path.Dir(route) {
		stable := strings.Replace(route, "/experimental/", "/", 1)
		if reads := find(route, stable, stable+"/list"); len(reads) > 0 {
			if path.Base(path.Dir(stable)) == "session" && len(reads[0].Slots()) == 1 {
				return find(stable, stable+"/inbox", stable+"/message")
			}
			return reads[:1]
		}
	}
	return nil
}

// unchanged runs refusals, whose requests are like d, and checks that the server has carried none out.
func (p *probe) unchanged(d draft, found ids, refusals func()) {
	var looks []func() string
	var reads []*api.Operation
	if p.op.Method != http.MethodGet {
		for _, read := range witnesses(p.t.Spec(), p.op) {
			if look := p.lookThrough(read, d, found); look != nil {
				looks, reads = append(looks, look), append(reads, read)
			}
		}
	}
	before := make([]string, len(looks))
	for i, look := range looks {
		before[i] = look()
	}
	refusals()
	for i, look := range looks {
		p.t.TrueOfAltered(look() == before[i], "a request that was to be refused changed the answer of %s", reads[i])
	}
}

// unsteady matches what changes by itself in a thing that nobody touches.
var unsteady = regexp.MustCompile(`"foregroundProcess":(null|"[^"]*")`)

// lookThrough returns a function that gives as much of a read's answer as no other case
// changes: all about a thing of ours, its entry in a list, or else how often it
// has the request's text. It returns nil if that leaves nothing.
func (p *probe) lookThrough(read *api.Operation, d draft, found ids) func() string {
	slots := len(read.Slots())
	whole, entry := false, ""
	opts := p.here(read)
	for _, at := range p.places {
		switch {
		case at.in == inPath && at.slot == slots-1:
			whole = !at.restless
		case at.in == inPath && !at.restless:
			entry = found[at.noun]
		case at.in != inPath && read.Parameter(inQuery, at.input).Get("required").IsTrue():
			opts = append(opts, runner.Query(at.input, found[at.noun]))
		}
	}
	if !whole && entry == "" && !bytes.Contains(d.body, []byte(fixedWord)) || !p.t.Has(read.String()) {
		return nil
	}
	return func() string {
		// Raw, because the read's own cases judge the answer.
		body := p.t.Raw(http.MethodGet, read.Fill(d.path[:slots]), opts...).Body
		if whole {
			if sorted, err := jcs.Transform(body); err == nil {
				body = sorted // members may come in any order
			}
			return string(unsteady.ReplaceAll(body, nil))
		}
		var list struct{ Data []json.RawMessage }
		_ = json.Unmarshal(body, &list) // anything else has no entries
		entries := slices.DeleteFunc(list.Data, func(item json.RawMessage) bool { return entry == "" || !bytes.Contains(item, encode(entry)) })
		return string(encode(entries)) + strings.Repeat(fixedWord, bytes.Count(body, []byte(fixedWord)))
	}
}

// here aims a Raw request for an operation at the case's Location.
func (p *probe) here(op *api.Operation) []runner.Option {
	switch name := runner.LocationParameter(op, p.t.Runtime()); {
	case name != "":
		return []runner.Option{runner.Query(name, p.t.Dir())}
	case p.t.Runtime() == runner.V2:
		return []runner.Option{scene.ByHeader(p.t.Dir())}
	}
	return nil
}
