package derived

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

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
		if keyword(concrete(p.op.Parameter("path", slot).Get("schema")), "pattern") != nil {
			d.path[i] = "-"
			return d, true
		}
	}
	return d, callable(p.op) && p.op.Method == http.MethodGet || len(d.path) > 0
}

// canBeWhole reports whether a valid request needs nothing but ids, or may have generated values.
func canBeWhole(op *api.Operation) bool {
	return inert(op) || op.RequestBody() == nil
}

func takesUnknownID(op *api.Operation) bool {
	return len(op.Slots()) > 0 && canBeWhole(op) && op.Transport != api.WebSocket
}

func unknownID(p *probe) {
	d := p.requireValid(p.whole())
	// Removing what is not there may count as done, and a 403 may come before the look-up.
	if p.op.Response(http.StatusNotFound) != nil && p.op.Method != http.MethodDelete && p.op.Response(http.StatusForbidden) == nil {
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
	// With an id as well, the answer could be about either.
	return runner.LocationParameter(op, runner.V1) != "" && op.Method == http.MethodGet && callable(op) &&
		op.Transport == api.HTTP && len(op.Slots()) == 0
}

func unknownLocation(p *probe) {
	if p.t.Attached() && p.t.Runtime() == runner.V1 {
		p.t.Skipf("1.x would keep an instance for the folder")
	}
	d := p.requireValid(p.whole())
	if !strings.Contains(p.op.Response(http.StatusNotFound).Get("description").Text(), "LocationNotFoundError") {
		p.noServerError(p.send(anyDeclared, d, runner.In(absentFolder)))
		return
	}
	res := p.send(http.StatusNotFound, d, runner.In(absentFolder))
	p.t.Equal("error", res.Tag(), "LocationNotFoundError")
}

func readsJSON(op *api.Operation) bool {
	onlySession := len(op.Slots()) == 0 || slices.Equal(op.Slots(), []string{"sessionID"})
	return op.Method == http.MethodGet && op.Transport == api.HTTP && callable(op) && onlySession &&
		api.Media(op.Response(http.StatusOK).Get("content"), jsonType) != nil
}

func jsonNotHTML(p *probe) {
	d := p.inSession(p.requireValid(p.whole()))
	// A required parameter names nothing, and a feature may be off, so any
	// declared answer will do; the media type and body are checked as always.
	p.noServerError(p.send(anyDeclared, d, runner.Header("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")))
}
