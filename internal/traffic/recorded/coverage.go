package recorded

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
	// Examples holds one exchange for each status seen.
	Examples []Exchange `json:"examples,omitempty"`
}

// Event is what was seen of one event type. Of those seen, each was
// validated, invalid, or unchecked because the document has no schema for it.
type Event struct {
	Type      string `json:"type"` // "rpc.*" for a variant tagged by prefix
	Declared  bool   `json:"declared"`
	Seen      int    `json:"seen"`
	Validated int    `json:"validated"`
	Invalid   int    `json:"invalid"`
	Unchecked int    `json:"unchecked"`
	// Sample is the JSON text of one real event.
	Sample string `json:"sample,omitempty"`
}
