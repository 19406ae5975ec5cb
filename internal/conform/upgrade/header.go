package upgrade

import (
	"net/http"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// HeaderClaim is what DeclaresHeader checks.
const HeaderClaim = "If minting a ticket needs the header x-opencode-ticket, the document requires it."

// DeclaresHeader mints as a generated client does, with only what the document requires.
func DeclaresHeader(t *runner.T, mint string, target runner.Option) {
	if !t.Has(mint) {
		t.Skipf("there is no %s", mint)
	}
	declared := t.Spec().Find(mint).Parameter("header", ticketHeader)
	if declared.Get("required").IsTrue() {
		return
	}
	// The refusal goes last, since a mismatch cites the latest exchange.
	t.Call(http.StatusOK, mint, target, runner.Header(ticketHeader, "1"))
	if t.Try(mint, target).Status != http.StatusForbidden {
		return
	}
	how := "calls optional"
	if declared == nil {
		how = "does not name"
	}
	t.About(mint).Errorf("%s: status 403 without the header %s, which the document %s", mint, ticketHeader, how)
}
