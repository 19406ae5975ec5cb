package suitetest

import (
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
)

// SmallClient is what a plain chat client uses of 2.x.
var SmallClient = []string{
	"GET /api/info", "GET /api/agent", "GET /api/event",
	"POST /api/session", "GET /api/session", "GET /api/session/{sessionID}",
	"POST /api/session/{sessionID}/prompt", "POST /api/session/{sessionID}/interrupt", "GET /api/session/{sessionID}/message",
	"POST /api/session/{sessionID}/permission/{requestID}/reply",
}

// AllBut returns the other operations of a document.
func AllBut(doc *contract.Document, operations []string) (others []string) {
	for _, op := range api.Of(doc).Operations() {
		if !slices.Contains(operations, op.String()) {
			others = append(others, op.String())
		}
	}
	return others
}
