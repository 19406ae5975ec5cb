package upgrade

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/scene"
)

func ticketDamaged(t *runner.T, d Door) {
	m := d.mint(t)
	for _, ticket := range scene.Damaged(m.Ticket) {
		t.Secret(ticket.Value)
		_, res := t.TryDial(d.Connect, d.with(runner.NoAuth(), runner.Query("ticket", ticket.Value))...)
		t.About(d.Connect).TrueOfAltered(res.Status == http.StatusForbidden, "the ticket %s: status %d, want 403", ticket.How, res.Status)
	}
	d.enter(t, runner.NoAuth(), m.query())
}
