package recorded

import (
	"slices"
	"strconv"
)

// Operation is what was seen of one operation of the document.
type Operation struct {
	ID        string `json:"id"`
	Method    string `json:"method"`
	Path      string `json:"path"`
	Summary   string `json:"summary,omitempty"`
	Transport string `json:"transport"` // "http", "sse" or "websocket"
	// Succeeded means a 2xx, or 101 for a WebSocket, that agreed with the document.
	Succeeded bool     `json:"succeeded"`
	Statuses  []int    `json:"statuses"` // seen
	Declared  []string `json:"declared"` // as in the document: "200", "4XX", "default"
	// Why says what kept the operation from succeeding, where that is known.
	Why string `json:"why,omitempty"`
	// Untested has the reason, where one is stated, that no case can reach a declared status.
	Untested map[string]string `json:"untested,omitempty"`
	// Reread is set for a read in a run of cases, unless it is a stream or a socket.
	Reread *Reread `json:"reread,omitempty"`
	// Examples holds one exchange for each status seen.
	Examples []Exchange `json:"examples,omitempty"`
}

// Reread says whether a read was seen to follow a change.
type Reread struct {
	// Cases holds those in which one request succeeded, and later got another answer.
	Cases []string `json:"cases,omitempty"`
	// Why is the reason, where one is stated, that there is none.
	Why string `json:"why,omitempty"`
}

// Declaration returns the declared status that covers one seen, or "".
func (o Operation) Declaration(status int) string {
	code := strconv.Itoa(status)
	for _, candidate := range []string{code, code[:1] + "XX", "default"} {
		if slices.Contains(o.Declared, candidate) {
			return candidate
		}
	}
	return ""
}

// Unseen returns the declared statuses that no answer had.
func (o Operation) Unseen() []string {
	return slices.DeleteFunc(slices.Clone(o.Declared), func(declared string) bool {
		return slices.ContainsFunc(o.Statuses, func(status int) bool { return o.Declaration(status) == declared })
	})
}

// Event is what was seen of one event type. Of those seen, each was
// validated, borrowed, invalid, or unchecked because there is no schema for it.
type Event struct {
	Type      string `json:"type"` // "rpc.*" for a variant tagged by prefix
	Declared  bool   `json:"declared"`
	Seen      int    `json:"seen"`
	Validated int    `json:"validated"`
	Invalid   int    `json:"invalid"`
	Unchecked int    `json:"unchecked"`
	// Borrowed counts those that kept the schema of the release Lender, where the document has none.
	Borrowed int    `json:"borrowed,omitempty"`
	Lender   string `json:"lender,omitempty"`
	// Sample is the JSON text of one real event.
	Sample string `json:"sample,omitempty"`
}
