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
)

// probe is one derived case at work.
type probe struct {
	t   *runner.T
	op  *api.Operation
	gen generator
}

// draft is a request before it is sent.
type draft struct {
	path  []string
	query url.Values
	body  json.RawMessage
}

// newProbe seeds by the case's id too, so that its values do not depend on which other cases run.
func newProbe(t *runner.T, op *api.Operation, seed uint64, id string) *probe {
	p := &probe{t: t, op: op}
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

// inSession aims a request at a new session, so that it is not refused for the id first.
func (p *probe) inSession(d draft) draft {
	slot := slices.Index(p.op.Slots(), "sessionID")
	if slot < 0 {
		return d
	}
	type session struct {
		ID string `json:"id"`
	}
	type location struct {
		Directory string `json:"directory"`
	}
	type create struct {
		Title    string    `json:"title"`
		Location *location `json:"location,omitempty"`
	}
	d.path = slices.Clone(d.path)
	p.t.Setup(func() {
		if p.t.Runtime() == runner.V1 {
			d.path[slot] = runner.Body[session](p.t, "POST /session", runner.JSON(create{Title: "derived"})).ID
			p.t.Cleanup(func() { p.t.Raw(http.MethodDelete, "/session/"+d.path[slot], runner.Query("directory", p.t.Dir())) })
			return
		}
		d.path[slot] = runner.Data[session](p.t, "POST /api/session", runner.JSON(create{"derived", &location{p.t.Dir()}})).ID
		p.t.Cleanup(func() { p.t.Raw(http.MethodDelete, "/api/session/"+d.path[slot]) })
	})
	return d
}

func (d draft) withQuery(change func(url.Values)) draft {
	d.query = maps.Clone(d.query)
	change(d.query)
	return d
}

// valid reports whether the document allows a request, as it would be sent.
func (p *probe) valid(d draft) bool {
	req := &traffic.Request{Operation: p.op, Values: d.path, Query: d.query, Header: http.Header{}, Body: d.body}
	if d.body != nil {
		req.MediaType = jsonType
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
		opts = append(opts, runner.Bytes(jsonType, d.body))
	}
	return p.t.Call(status, p.op.String(), opts...)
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
