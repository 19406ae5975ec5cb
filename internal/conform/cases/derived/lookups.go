package derived

import (
	"net/http"
	"net/url"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// absentFolder is the same in every case, since 1.x opens an instance for each folder that it is given.
const absentFolder = "/ocsnap-absent-folder"

// routeServed sends the request that does the least and still gets past the router.
func routeServed(p *probe) {
	if !p.t.Has(p.op.String()) {
		p.t.Errorf("route not served: the server's own document lacks it")
	}
	d, ok := p.harmless()
	if !ok {
		if _, err := p.t.Served(); err != nil {
			p.t.Skipf("no request to it is harmless, and the server's own document is missing")
		}
		return
	}
	// Raw, because the other kinds judge the answer.
	path := p.op.Fill(d.path)
	var opts []runner.Option
	if name := runner.LocationParameter(p.op, p.t.Runtime()); name != "" && !p.t.Attached() {
		opts = append(opts, runner.Query(name, p.t.Dir()))
	}
	for name, values := range d.query {
		opts = append(opts, runner.Query(name, values[0]))
	}
	if d.body != nil {
		opts = append(opts, runner.Bytes(jsonType, d.body))
	}
	switch res := p.t.Raw(p.op.Method, path, opts...); {
	case res.Status == http.StatusNotFound && len(res.Body) == 0:
		p.t.Errorf("route not served: status 404 with an empty body")
	case res.Status == http.StatusMethodNotAllowed:
		p.t.Errorf("route not served: status 405")
	case res.MediaType() == "text/html" && api.Media(p.op.Response(res.Status).Get("content"), "text/html") == nil:
		p.t.Errorf("route not served: status %d is text/html, which looks like the web page fallback", res.Status)
	}
}

func (p *probe) harmless() (draft, bool) {
	d := p.bare()
	if hasJSONBody(p.op) {
		d.body = cutOffJSON
		return d, true
	}
	if len(d.query) > 0 {
		d.query = url.Values{}
		return d, true
	}
	for i, slot := range p.op.Slots() {
		// An id of the wrong shape gets a typed 400 even where an unknown one gets an empty 404.
		if hasPattern(p.op, slot) {
			d.path[i] = shapelessID
			return d, true
		}
	}
	return d, callable(p.op) && p.op.Method == http.MethodGet || len(d.path) > 0
}

const missingLocation = "LocationNotFoundError"

// looksUp reports whether an operation declares a 404 for something other than its folder.
func looksUp(op *api.Operation) bool {
	return slices.ContainsFunc(notFoundErrors(op), func(tag string) bool { return tag != missingLocation })
}

// takesUnknownID leaves out a write that might make something under the id.
func takesUnknownID(op *api.Operation) bool {
	return len(op.Slots()) > 0 && (inert(op) || op.RequestBody() == nil || looksUp(op)) && op.Transport != api.WebSocket
}

func unknownID(p *probe) {
	p.needSealForBody()
	d := p.requireValid(p.complete())
	// Removing what is not there may count as done, and a 403 may come before the look-up.
	forbids := p.op.Response(http.StatusForbidden) != nil && !mints(p.op)
	if p.op.Response(http.StatusNotFound) != nil && p.op.Method != http.MethodDelete && !forbids {
		p.send(http.StatusNotFound, d)
		return
	}
	p.noServerError(p.send(anyDeclared, d))
}

func (p *probe) noServerError(res *runner.Response) {
	// A status that is not declared has been reported as that.
	if res.Status == http.StatusInternalServerError && p.op.Response(res.Status) != nil {
		p.t.Errorf("status 500, want an answer that blames the request")
	}
}

func takesLocation(op *api.Operation) bool {
	if runner.LocationParameter(op, runner.V1) == "" || op.Transport != api.HTTP {
		return false
	}
	// Each such request costs the server as much as ten others. Those that look something up show their folder by finding it.
	return declares(op, missingLocation) && !looksUp(op) || op.Method == http.MethodGet && callable(op) && len(op.Slots()) == 0
}

func unknownLocation(p *probe) {
	if p.t.Attached() && p.t.Runtime() == runner.V1 {
		p.t.Skipf("1.x would keep an instance for the folder")
	}
	if p.t.Attached() && !callable(p.op) {
		p.t.Skipf("%s", needsSeal)
	}
	d := p.requireValid(p.complete())
	if !declares(p.op, missingLocation) {
		p.noServerError(p.send(anyDeclared, d, runner.In(absentFolder)))
		return
	}
	res := p.send(http.StatusNotFound, d, runner.In(absentFolder))
	p.t.Equal("error", res.Tag(), missingLocation)
}

func readsJSON(op *api.Operation) bool {
	onlySession := len(op.Slots()) == 0 || slices.Equal(op.Slots(), []string{"sessionID"})
	return op.Method == http.MethodGet && op.Transport == api.HTTP && callable(op) && onlySession && answersJSON(op)
}

func answersJSON(op *api.Operation) bool {
	return api.Media(op.Response(http.StatusOK).Get("content"), jsonType) != nil
}

func jsonNotHTML(p *probe) {
	d := p.inSession(p.requireValid(p.whole()))
	if p.op.Parameter(inQuery, "search") != nil {
		d.query.Set("search", p.gen.word()) // so that it makes no difference what other cases have made
	}
	// A required parameter names nothing, and a feature may be off, so any
	// declared answer will do; the media type and body are checked as always.
	p.noServerError(p.send(anyDeclared, d, runner.Header("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")))
}
