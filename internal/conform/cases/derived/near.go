package derived

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// unauthorized sends a request that lacks nothing but the right credential.
func unauthorized(p *probe) {
	p.needPassword()
	d, found := p.telling(), ids{}
	if !p.t.Attached() || p.op.Method == http.MethodGet || p.harmlessToOwnThings() {
		d, found = p.existing(d)
	}
	if d.body == nil && hasJSONBody(p.op) {
		d.body = cutOffJSON
	}
	refuse := func(what string, credential runner.Option, check func(bool, string, ...any) bool) {
		status := p.send(anyDeclared, d, runner.Invalid(), credential).Status
		check(status == http.StatusUnauthorized, "%s: status %d, want 401", what, status)
	}
	p.unchanged(d, found, func() {
		refuse("without a credential", runner.NoAuth(), p.t.True)
		for _, password := range scene.Damaged(p.t.Password()) {
			refuse("with the password "+password.How, runner.Auth(traffic.User, password.Value), p.t.TrueOfAltered)
		}
		// On somebody's own server, a request with the password is held to the rules for those that get in.
		if !p.t.Attached() || callable(p.op) && len(p.places) > 0 {
			refuse("as another user", runner.Auth("admin", p.t.Password()), p.t.True)
		}
	})
}

// telling is a valid request of fixed values, with the optional texts by which a write would show.
func (p *probe) telling() draft {
	p.gen = generator{}
	d := p.complete()
	for _, name := range []string{"title", "name", "label", "resource"} {
		if schema := concrete(bodySchema(p.op)).Get("properties").Get(name); d.body != nil && typeOf(concrete(schema)) == "string" {
			d = d.withMember(name, encode(fixedWord))
		}
	}
	return d
}

// damageable returns the places in which an id that names nothing makes an operation do nothing.
func damageable(op *api.Operation, places []place) []place {
	if !callable(op) && op.Method != http.MethodDelete && !looksUp(op) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(places), func(at place) bool {
		return op.Method == http.MethodPut && at.chosen
	})
}

func damagedID(p *probe) {
	if p.t.Attached() && p.op.Method != http.MethodGet && !p.harmlessToOwnThings() {
		p.t.Skipf("%s", needsSeal)
	}
	p.needSealForBody()
	d, found := p.existing(p.telling())
	d = p.requireValid(d)
	if p.op.Method == http.MethodGet && answersJSON(p.op) && p.op.Parameter(inQuery, "ticket") == nil {
		p.noServerError(p.send(anyDeclared, d))
	}
	// Where no turn may start, a range of messages is empty whatever its ends.
	places := slices.DeleteFunc(damageable(p.op, p.places), func(at place) bool { return p.t.Attached() && at.in == inQuery && at.noun == "message" })
	refusals := func() {
		for _, at := range places {
			p.refuseNearMisses(d, at, found)
		}
	}
	// Where a miss is no error, only the thing itself shows whether it was hit.
	if slices.ContainsFunc(places, func(at place) bool { return !declares(p.op, at.missing) }) {
		p.unchanged(d, found, refusals)
		return
	}
	refusals()
}

// refuseNearMisses expects the declared error for each damaged id in one place.
// Where none is declared, it expects what an id gets that is like no real one.
func (p *probe) refuseNearMisses(d draft, at place, found ids) {
	var flaws []flaw
	for _, id := range scene.Damaged(found[at.noun]) {
		if id.How != scene.OtherCase || !at.caseless {
			flaws = append(flaws, flaw{at.input + " " + id.How, d.with(at, id.Value)})
		}
	}
	// 1.x announces whatever it is asked to remove, after which no event about the real child could be judged.
	misleads := p.t.Runtime() == runner.V1 && p.op.Method == http.MethodDelete
	if parent := p.places[0]; at.in == inPath && at.slot > 0 && parent.other != nil && !misleads {
		flaws = append(flaws, flaw{at.input + " under another " + parent.noun, d.with(parent, parent.other(p.t))})
	}
	want := outcome(http.StatusNotFound, at.missing)
	if !declares(p.op, at.missing) || p.op.Transport == api.WebSocket {
		res := p.send(anyDeclared, d.with(at, p.bare().path[at.slot]))
		want = outcome(res.Status, res.Tag())
	}
	for _, f := range flaws {
		if !p.valid(f.draft) {
			continue // malformed-id asks that
		}
		res := p.send(anyDeclared, f.draft)
		got := outcome(res.Status, res.Tag())
		p.t.TrueOfAltered(got == want, "%s: status %s, want %s", f.what, got, want)
		// An error that names the thing shows that this very input was looked up.
		if declares(p.op, at.missing) && at.in == inPath && p.op.Transport != api.WebSocket {
			p.t.Shows(p.op.String(), at.input)
		}
	}
}

func outcome(status int, tag string) string {
	if status < http.StatusBadRequest || tag == "" {
		return fmt.Sprint(status)
	}
	return fmt.Sprintf("%d (%s)", status, traffic.Abridge(tag, 80))
}

// pages reports whether an operation takes a cursor that its answer gives.
func pages(op *api.Operation) bool {
	answer := concrete(api.Media(op.Response(http.StatusOK).Get("content"), jsonType).Get("schema"))
	return op.Method == http.MethodGet && callable(op) && op.Parameter(inQuery, "cursor") != nil && op.Parameter(inQuery, "limit") != nil &&
		concrete(answer.At("/properties/cursor")).At("/properties/next") != nil
}

func damagedCursor(p *probe) {
	spareSession(p.t) // so that a list of sessions has a page
	d, _ := p.existing(p.bare())
	d.query.Set("limit", "1")
	var page struct{ Cursor struct{ Next string } }
	p.send(http.StatusOK, d).Decode(&page)
	cursor := page.Cursor.Next
	// Base64 has bits to spare, so less than a group of four may change nothing.
	const group = 4
	if len(cursor) <= group {
		p.t.Skipf("the first page has no cursor")
	}
	at := place{in: inQuery, input: "cursor"}
	p.send(http.StatusOK, d.with(at, cursor))
	start, tail := cursor[:len(cursor)-group], strings.Repeat("a", group)
	for _, damage := range []scene.Damage{
		{How: "with another end", Value: start + tail},
		{How: "cut short", Value: start},
		{How: "extended", Value: cursor + tail},
		{How: scene.OtherCase, Value: scene.FlipCase(cursor)},
	} {
		status := p.send(anyDeclared, d.with(at, damage.Value)).Status
		p.t.TrueOfAltered(status == http.StatusBadRequest, "the cursor %s: status %d, want 400", damage.How, status)
	}
}
