package client

import (
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Format names a saved result, and FileName is its name in an --out folder.
const (
	Format   = "ocsnap/client"
	FileName = "client.json"
)

var resultKind = userfile.Kind{Name: "client", Version: 1}

// Result is what was seen of a client. It is redacted, but its text came from
// the client and the server, and must be escaped where it is shown.
type Result struct {
	Format        string         `json:"format"`
	FormatVersion int            `json:"formatVersion"`
	Outcome       checks.Outcome `json:"outcome"`
	// Undecided says why the traffic is too little to judge the client by.
	Undecided string `json:"undecided,omitempty"`
	// Program is the command without its arguments, which may hold secrets.
	Program  string            `json:"program"`
	ExitCode int               `json:"exitCode"`
	Server   launcher.Identity `json:"server"`
	Document Document          `json:"document"`
	Requests int               `json:"requests"`
	// Offered is the number of the document's operations.
	Offered int `json:"offered"`

	Findings    []Finding    `json:"findings"`
	Tolerated   []Excused    `json:"tolerated"`
	Stale       []Stale      `json:"stale"`
	Differences []Difference `json:"differences"`
	// Operations holds those that were called, and Events the types that were delivered.
	Operations []Operation `json:"operations"`
	Events     []Event     `json:"events"`

	refused bool // every answer was a 401
}

// Document is what the traffic was held to.
type Document struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// A Finding is one way in which traffic went wrong, however often.
type Finding struct {
	// Operation is an id, or the method and path of a request that is for none.
	Operation string       `json:"operation"`
	Message   string       `json:"message"`
	Rule      traffic.Rule `json:"rule"`
	Count     int          `json:"count"`
	// Example is the first such exchange.
	Example *recorded.Exchange `json:"example,omitempty"`
}

// Excused is the first finding under a tolerance, with the count of all.
type Excused struct {
	Finding
	Reason string `json:"reason"`
}

// Stale is a tolerance that excused nothing.
type Stale struct {
	Tolerance
	File string `json:"file"`
	Line int    `json:"line"`
}

// A Difference is a departure of the server from its document that the client met.
type Difference struct {
	Finding
	// Known is empty for one that nobody has recorded. It has several causes where they look alike.
	Known []Explanation `json:"known,omitempty"`
}

// An Explanation is what a tolerance of the server says.
type Explanation struct {
	Reason string `json:"reason"`
	Advice string `json:"advice,omitempty"`
	Case   string `json:"case"`
}

// Operation is how one operation was used.
type Operation struct {
	ID        string        `json:"id"`
	Route     string        `json:"route"`
	Transport api.Transport `json:"transport"`
	Calls     int           `json:"calls"`
	// Statuses counts the answers. A call that the client gave up has none.
	Statuses          map[int]int `json:"statuses"`
	MessagesSent      int         `json:"messagesSent,omitempty"`
	MessagesDelivered int         `json:"messagesDelivered,omitempty"`
	// Requests has one of each shape, unless Partial is set. Their URLs start at the path.
	Requests []recorded.Request `json:"requests"`
	Partial  bool               `json:"partial,omitempty"`
}

// Event counts the events of a type that reached the client's connection.
type Event struct {
	Type      string `json:"type"`
	Delivered int    `json:"delivered"`
	// Unchecked counts those for which the document has no schema.
	Unchecked int `json:"unchecked,omitempty"`
}

func newResult() *Result {
	return &Result{
		Format: Format, FormatVersion: resultKind.Version,
		Findings: []Finding{}, Tolerated: []Excused{}, Stale: []Stale{}, Differences: []Difference{}, Operations: []Operation{}, Events: []Event{},
	}
}

// conclude sets the outcome. A command that was cut short has not failed.
func (r *Result) conclude() {
	cutShort := r.Undecided != ""
	switch {
	case cutShort:
	case r.Requests == 0:
		r.Undecided = "No request reached the server. The command must send its requests to $OPENCODE_URL."
	case r.refused:
		r.Undecided = "Every request was refused with 401. The client must log in as opencode, with $OPENCODE_PASSWORD."
	}
	if r.Undecided != "" || r.ExitCode != 0 {
		r.Stale = []Stale{} // their tests may not have run
	}
	switch {
	case !cutShort && (r.ExitCode != 0 || len(r.Findings)+len(r.Stale) > 0):
		r.Outcome = checks.Fail
	case r.Undecided != "":
		r.Outcome = checks.Error
	default:
		r.Outcome = checks.Pass
	}
}

// Read reads a saved result. Its errors are bad input.
func Read(path string) (*Result, error) {
	r := newResult()
	_, err := resultKind.Read(path, r)
	return r, err
}

// IsSaved reports whether a file says that it is a saved result.
func IsSaved(path string) bool { return resultKind.Claimed(path) }
