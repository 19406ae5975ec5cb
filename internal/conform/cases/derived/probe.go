package derived

import (
	"encoding/json"
	"hash/fnv"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	jsonType = "application/json"
	// anyDeclared is expected where the document leaves the status open.
	anyDeclared = 0
	// ticketHeader is optional in the document, but no ticket is minted without it.
	ticketHeader = "x-opencode-ticket"
)

// probe is one derived case at work.
type probe struct {
	t      *runner.T
	id     string // of the case
	op     *api.Operation
	gen    generator
	places []place
}

// draft is a request before it is sent.
type draft struct {
	path  []string
	query url.Values
	body  json.RawMessage
}

// newProbe seeds by the case's id too, so that its values do not depend on which other cases run.
func newProbe(t *runner.T, op *api.Operation, seed uint64, id string) *probe {
	p := &probe{t: t, id: id, op: op}
	if inert(op) {
		hash := fnv.New64a()
		_, _ = hash.Write([]byte(id))
		p.gen.rand = rand.New(rand.NewPCG(seed, hash.Sum64()))
	}
	return p
}

// bare returns a request with well-formed ids that name nothing, the required query, and no body.
func (p *probe) bare() draft {
	d := draft{query: url.Values{}}
	for _, slot := range p.op.Slots() {
		value := p.gen.parameter(p.op.Parameter("path", slot).Get("schema"))
		// The form operations declare any string here, to allow for "global".
		if slot == "sessionID" && !strings.HasPrefix(value, "ses") {
			value = "ses_" + value
		}
		d.path = append(d.path, value)
	}
	for _, parameter := range queryParameters(p.op) {
		if parameter.Get("required").IsTrue() {
			d.query.Set(parameter.Get("name").Text(), p.gen.parameter(parameter.Get("schema")))
		}
	}
	return d
}

// whole is bare with a body, if the operation is inert.
func (p *probe) whole() draft {
	d := p.bare()
	if schema := bodySchema(p.op); schema != nil && inert(p.op) {
		d.body = p.gen.value(schema, 0)
	}
	return d
}

// complete is bare with a body, if the operation may be sent one.
func (p *probe) complete() draft {
	d := p.bare()
	switch schema := bodySchema(p.op); {
	case !p.mayGetBody():
	case schema != nil:
		d.body = p.gen.value(schema, 0)
	case p.op.RequestBody() != nil:
		d.body = []byte(fixedWord)
	}
	return d
}

// mediaType is that of the operation's body.
func (p *probe) mediaType() string {
	if !hasJSONBody(p.op) {
		for name := range p.op.RequestBody().Get("content").Members() {
			return name
		}
	}
	return jsonType
}

// inSession aims a request at a session that exists, so that it is not refused for the id first.
func (p *probe) inSession(d draft) draft {
	slot := slices.Index(p.op.Slots(), "sessionID")
	if slot < 0 {
		return d
	}
	return d.with(place{in: inPath, slot: slot}, spareSession(p.t))
}

func (d draft) withQuery(change func(url.Values)) draft {
	d.query = maps.Clone(d.query)
	change(d.query)
	return d
}

// valid reports whether the document allows a request, as it would be sent.
func (p *probe) valid(d draft) bool {
	req := &traffic.Request{Operation: p.op, Values: d.path, Query: d.query, Header: http.Header{}, Body: d.body}
	if p.op.Parameter("header", ticketHeader) != nil {
		req.Header.Set(ticketHeader, "1")
	}
	if d.body != nil {
		req.MediaType = p.mediaType()
	}
	return len(req.Check(p.t.Spec())) == 0
}

func (p *probe) requireValid(d draft) draft {
	if !p.valid(d) {
		p.t.Skipf("no valid request could be made from the schemas of %s", p.op)
	}
	return d
}

// send sends a draft and expects a status.
func (p *probe) send(status int, d draft, opts ...runner.Option) *runner.Response {
	opts = append(opts, runner.Path(d.path...))
	for name, values := range d.query {
		opts = append(opts, runner.Query(name, values[0]))
	}
	if d.body != nil {
		opts = append(opts, runner.Bytes(p.mediaType(), d.body))
	}
	if mints(p.op) {
		opts = append(opts, runner.Header(ticketHeader, "1"))
	}
	if p.op.Transport == api.WebSocket && status == anyDeclared {
		_, res := p.t.TryDial(p.op.String(), opts...)
		return res
	}
	return p.t.Call(status, p.op.String(), opts...)
}

// mints reports whether an operation gives out tickets. 1.x does not declare the header.
func mints(op *api.Operation) bool {
	return op.Parameter("header", ticketHeader) != nil || strings.HasSuffix(op.Path, "/connect-token")
}

func bodySchema(op *api.Operation) *contract.Node {
	return api.Media(op.RequestBody().Get("content"), jsonType).Get("schema")
}

// queryParameters leaves out the location, which the runner fills in.
func queryParameters(op *api.Operation) []*contract.Node {
	return slices.DeleteFunc(op.Parameters(), func(parameter *contract.Node) bool {
		return parameter.Get("in").Text() != "query" || traffic.IsObject(parameter.Get("schema"))
	})
}
