// Package upgrade holds the cases that every WebSocket operation shares: who
// may upgrade, and how connect tickets behave.
//
// A connect ticket is a short-lived, single-use credential that stands in for
// the password, which a browser cannot put on an upgrade. A door is one thing
// to connect to, with the operation that mints tickets for it.
package upgrade

import (
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

// Door is something to connect to.
type Door struct {
	Connect, Mint string
	// Target names it in both operations.
	Target runner.Option
	// Options go on every upgrade.
	Options []runner.Option
	// Greeted reads from a new socket, and fails unless it is really open.
	Greeted func(*runner.Socket)
}

// Cases returns the shared cases as variants of base, whose ID is the family.
// Each call of open makes a new door.
func Cases(base runner.Case, open func(*runner.T) Door) []runner.Case {
	variant := func(name, claim string, run func(*runner.T, Door)) runner.Case {
		c := base
		c.ID, c.Claim = base.ID+"/upgrade/"+name, claim
		c.Run = func(t *runner.T) { run(t, open(t)) }
		return c
	}
	expiry := variant("ticket-expiry", "A ticket works until expires_in has passed, and not after.", ticketExpiry)
	expiry.Slow, expiry.Timeout = true, 3*time.Minute
	return []runner.Case{
		variant("credential", "The password opens the socket; without it the upgrade is refused with 401.", credential),
		variant("ticket", "A ticket opens the socket once without the password, and outranks the password both ways.", ticket),
		variant("ticket-damaged", "A slightly damaged ticket is refused with 403, and does not spend the real one.", ticketDamaged),
		variant("ticket-race", "Of simultaneous upgrades with one ticket exactly one succeeds.", ticketRace),
		variant("ticket-target", "A ticket opens only what it was minted for, and a try elsewhere does not spend it.",
			func(t *runner.T, d Door) { ticketTarget(t, d, open(t)) }),
		variant("mint", "Minting a ticket needs the header x-opencode-ticket: 1 and a trusted origin.", mint),
		variant("mint-header", HeaderClaim, func(t *runner.T, d Door) { DeclaresHeader(t, d.Mint, d.Target) }),
		variant("origins", "Only the loopback and opencode's own apps may upgrade from a browser.", origins),
		variant("plain-get", "A GET that asks for no upgrade is refused with 400.", plainGet),
		expiry,
	}
}

const (
	ticketHeader  = "x-opencode-ticket"
	foreignOrigin = "https://foreign.example"
)

type minted struct {
	Ticket    string `json:"ticket"`
	ExpiresIn int    `json:"expires_in"`
}

func (d Door) mint(t *runner.T) minted {
	m := runner.Data[minted](t, d.Mint, d.Target, runner.Header(ticketHeader, "1"))
	t.Secret(m.Ticket)
	return m
}

func (m minted) query() runner.Option { return runner.Query("ticket", m.Ticket) }

func (d Door) with(opts ...runner.Option) []runner.Option {
	return slices.Concat(opts, d.Options, []runner.Option{d.Target})
}

// enter connects and leaves again.
func (d Door) enter(t *runner.T, opts ...runner.Option) {
	socket := t.Dial(d.Connect, d.with(opts...)...)
	d.Greeted(socket)
	socket.Close(1000)
}

func (d Door) refuse(t *runner.T, status int, opts ...runner.Option) {
	t.Refused(status, d.Connect, d.with(opts...)...)
}

func credential(t *runner.T, d Door) {
	d.enter(t)
	d.refuse(t, http.StatusUnauthorized, runner.NoAuth())
	d.refuse(t, http.StatusUnauthorized, runner.Auth(launcher.User, "wrong"))
	d.refuse(t, http.StatusUnauthorized, runner.NoAuth(), runner.Query("ticket", ""))
}

func ticket(t *runner.T, d Door) {
	first := d.mint(t)
	t.Equal("expires_in", first.ExpiresIn, 60)
	d.enter(t, runner.NoAuth(), first.query())
	d.refuse(t, http.StatusForbidden, runner.NoAuth(), first.query())
	d.refuse(t, http.StatusForbidden, first.query())
	d.enter(t, runner.Auth(launcher.User, "wrong"), d.mint(t).query())
	t.Shows(d.Connect, "ticket")
}

func ticketRace(t *runner.T, d Door) {
	const contenders = 20
	m := d.mint(t)
	var opened, forbidden atomic.Int32
	t.Parallel(contenders, func(int) {
		socket, res := t.TryDial(d.Connect, d.with(runner.NoAuth(), m.query())...)
		if socket != nil {
			opened.Add(1)
		} else if res.Status == http.StatusForbidden {
			forbidden.Add(1)
		}
	})
	t.Logf("%d opened, %d were forbidden", opened.Load(), forbidden.Load())
	t.True(opened.Load() <= 1, "one ticket opened several sockets")
	t.True(opened.Load() > 0, "the ticket opened no socket")
	t.True(opened.Load()+forbidden.Load() == contenders, "a loser got another status than 403")
}

func ticketTarget(t *runner.T, d, other Door) {
	m := d.mint(t)
	other.refuse(t, http.StatusForbidden, runner.NoAuth(), m.query())
	d.enter(t, runner.NoAuth(), m.query())
}

func mint(t *runner.T, d Door) {
	for _, opts := range [][]runner.Option{
		{runner.Invalid()},
		{runner.Invalid(), runner.Header(ticketHeader, "true")},
		{runner.Header(ticketHeader, "1"), runner.Header("Origin", foreignOrigin)},
	} {
		res := t.Call(http.StatusForbidden, d.Mint, append(opts, d.Target)...)
		t.Equal("the refusal", res.Tag(), "ForbiddenError")
	}
	t.Call(http.StatusUnauthorized, d.Mint, d.Target, runner.NoAuth(), runner.Header(ticketHeader, "1"))
	d.mint(t)
	t.Shows(d.Mint, ticketHeader)
}

// origins uses tickets, as a browser does. The origins are only ever headers.
func origins(t *runner.T, d Door) {
	for _, origin := range []string{"http://localhost:3000", "http://127.0.0.1:3000", "https://app.opencode.ai", "oc://renderer"} {
		d.enter(t, runner.NoAuth(), d.mint(t).query(), runner.Header("Origin", origin))
	}
	m := d.mint(t)
	for _, origin := range []string{"null", "https://localhost:3000", foreignOrigin} {
		d.refuse(t, http.StatusForbidden, runner.NoAuth(), m.query(), runner.Header("Origin", origin))
	}
	d.enter(t, runner.NoAuth(), m.query())
}

func plainGet(t *runner.T, d Door) {
	t.Call(http.StatusBadRequest, d.Connect, d.with()...)
}

func ticketExpiry(t *runner.T, d Door) {
	const margin = 10 * time.Second
	early, late := d.mint(t), d.mint(t)
	t.Sleep(time.Duration(early.ExpiresIn)*time.Second - margin)
	d.enter(t, runner.NoAuth(), early.query())
	t.Sleep(margin + 2*time.Second)
	d.refuse(t, http.StatusForbidden, runner.NoAuth(), late.query())
}
