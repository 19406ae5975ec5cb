// Package runfile defines the saved run, run.json: what one conformance run saw
// of one server. Every report is rendered from it alone.
//
// A mismatch is one line that says how the server differed from its document or
// from a claim; the line is also its key. A tolerance excuses one such line. An
// exchange is a request with its answer. Everything in a run is already
// redacted, but its text came from a server and must be escaped where it is shown.
package runfile

import (
	"time"

	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/traffic/recorded"
)

// The names under which a run is stored.
const (
	Format        = "ocsnap/run"
	FormatVersion = 1
)

// Run is the result of one conformance run.
type Run struct {
	Format        string    `json:"format"`
	FormatVersion int       `json:"formatVersion"`
	Started       time.Time `json:"started"`
	Seconds       float64   `json:"seconds"`
	Server        Server    `json:"server"`
	Document      Document  `json:"document"`
	// Seal is "network-namespace", "refusing-proxy", or "none" for a server
	// that ocsnap did not launch.
	Seal string `json:"seal"`
	// ValuesWithheld is set for such a server. The run then holds the shapes of
	// what it said, and WITHHELD in place of each value.
	ValuesWithheld bool `json:"valuesWithheld,omitempty"`
	// LeftBehind names what the run made on such a server, and did not remove.
	LeftBehind []Leftover `json:"leftBehind,omitempty"`
	// Refused lists the outbound requests that a refusing proxy stopped.
	Refused   []string  `json:"refused,omitempty"`
	Selection Selection `json:"selection"`
	// Arguments is missing from a run of the first release.
	Arguments *Arguments `json:"arguments,omitempty"`
	// Scope is set for the gate of a project that declines operations.
	Scope *Scope `json:"scope,omitempty"`
	// Gate is the verdict of the gate whose last stage this run was, if any.
	Gate *checks.Verdict `json:"gate,omitempty"`
	// StandIn is set if the server ran in place of a revision that has none.
	StandIn *StandIn `json:"standIn,omitempty"`
	// BorrowedFrom holds the releases whose event schemas stood in for those that the document
	// lacks: the server's own, or the two on either side of it.
	BorrowedFrom []string `json:"borrowedFrom,omitempty"`
	// Baseline is the recorded release that a server with no tolerances of its own
	// was judged against. Its tolerated mismatches are then carried, and any other is new.
	Baseline string `json:"baseline,omitempty"`
	// Fixed holds the carried or supplied tolerances whose mismatch did not occur.
	Fixed []tolerance.Tolerance `json:"fixed,omitempty"`
	// Unreached holds those whose case a new mismatch ended first. They turn stale once that is tolerated.
	Unreached []tolerance.Tolerance `json:"unreached,omitempty"`
	// Retired and Supplied are what the run passed over and added, because its
	// file of tolerances is of an earlier edition.
	Retired  []tolerance.Retired   `json:"retired,omitempty"`
	Supplied []tolerance.Tolerance `json:"supplied,omitempty"`
	// Aborted says why the run could not decide as a whole, such as a server that died.
	Aborted    string               `json:"aborted,omitempty"`
	Summary    Summary              `json:"summary"`
	Cases      []Case               `json:"cases"`      // sorted by id
	Operations []recorded.Operation `json:"operations"` // every operation, in the document's order
	Events     []recorded.Event     `json:"events"`     // every type declared or seen, sorted
	// Inputs holds those of every operation in scope. A run from before they were counted has none.
	Inputs []Input `json:"inputs,omitempty"`
}

// StandIn says whose place a server took.
type StandIn struct {
	For string `json:"for"` // a release tag, or the start of a commit
	// Gap holds the mismatches that the server does not show against its own
	// document. They are not in the cases.
	Gap []tolerance.Key `json:"gap,omitempty"`
}

// Leftover is a thing that a run left on somebody's own server.
type Leftover struct {
	Kind string `json:"kind"` // such as "project" or "session"
	Name string `json:"name"` // its folder or id
	// Removable is set if the API has a way to remove it, which failed.
	Removable bool `json:"removable,omitempty"`
}

func (l Leftover) String() string {
	if l.Removable {
		return l.Kind + " " + l.Name + ", whose removal failed"
	}
	return l.Kind + " " + l.Name + ", which the API cannot remove"
}

// Server identifies the subject of a run.
type Server struct {
	Version string `json:"version"`
	Runtime string `json:"runtime"`       // "1.x" or "2.x"
	URL     string `json:"url,omitempty"` // only when attached
	// ShortDocument is set if the document that it serves leaves out routes that it
	// has. For a launched server, the one that its program generates stands for that.
	ShortDocument bool `json:"shortDocument,omitempty"`
	// CPUSeconds is what the launched server processes used.
	CPUSeconds float64 `json:"cpuSeconds,omitempty"`
}

// Document identifies what the server was checked against.
type Document struct {
	Name   string `json:"name"` // a file, "served" or "embedded"
	SHA256 string `json:"sha256"`
}

// Selection records which cases were asked for.
type Selection struct {
	Run      []string `json:"run,omitempty"`
	Skip     []string `json:"skip,omitempty"`
	Slow     bool     `json:"slow"`
	ReadOnly bool     `json:"readOnly"`
	Seed     uint64   `json:"seed"`
	// Tolerances names their file, if one was asked for.
	Tolerances string `json:"tolerances,omitempty"`
}

// Arguments holds the values of conform's flags that name the same server and
// document from any folder. Each is empty where there is none.
type Arguments struct {
	Server  string `json:"server,omitempty"`
	Spec    string `json:"spec,omitempty"`
	Timeout string `json:"timeout,omitempty"`
}

// Outcome is how a case ended.
type Outcome string

// A case fails on a mismatch without a tolerance, or on a stale tolerance. It
// is an error when ocsnap could not set it up, which no tolerance excuses.
const (
	Pass      Outcome = "pass"
	Fail      Outcome = "fail"
	Tolerated Outcome = "tolerated"
	Skipped   Outcome = "skipped"
	Error     Outcome = "error"
)

// Case is the result of one case.
type Case struct {
	ID      string  `json:"id"`
	Claim   string  `json:"claim"`
	Outcome Outcome `json:"outcome"`
	// Advice is what the claim means for a client.
	Advice string `json:"advice,omitempty"`
	// Reason says why the case was skipped, or what the error was.
	Reason     string     `json:"reason,omitempty"`
	Seconds    float64    `json:"seconds"`
	Mismatches []Mismatch `json:"mismatches,omitempty"`
	// Stale holds the tolerances for this case whose mismatch did not occur.
	Stale []tolerance.Tolerance `json:"stale,omitempty"`
	// StaleLines has the line of each of those in its file, or 0.
	StaleLines []int `json:"staleLines,omitempty"`
	// Operations holds "METHOD /path" of each operation that the case called.
	Operations []string `json:"operations,omitempty"`
	// Transcript is kept for failures and errors only.
	Transcript []Step `json:"transcript,omitempty"`
	// Scenario holds all the case's exchanges and events, where those were asked for.
	Scenario []Step `json:"scenario,omitempty"`
}

// Mismatch is one way in which the server differed.
type Mismatch struct {
	Message string `json:"message"`
	// Withheld is set if Message lacks values, so that no tolerance can be made from it.
	Withheld bool `json:"withheld,omitempty"`
	// Detail is what does not belong in a key, such as the id that was awaited.
	Detail string `json:"detail,omitempty"`
	// Rule is what was broken. A run of the first release has none of Rule to Ends.
	Rule traffic.Rule `json:"rule,omitempty"`
	// Operation is the one at fault, as "METHOD /path". It is empty where that is
	// not known, and need not be that of Exchange.
	Operation string `json:"operation,omitempty"`
	// In, Name and Pointer are the place, as in a traffic.Finding.
	In      traffic.Part `json:"in,omitempty"`
	Name    string       `json:"name,omitempty"`
	Pointer string       `json:"pointer,omitempty"`
	// Line is where the document has the operation, or else that of Exchange.
	Line int `json:"line,omitempty"`
	// Ends says that the case went no further, so any later checks of it were not made.
	Ends bool `json:"ends,omitempty"`
	// Reproduce is a shell command that prints the mismatch from any folder, if one can.
	Reproduce string `json:"reproduce,omitempty"`
	// Script shows it with curl on a plain server. If there is none, NoScript says why.
	Script   string `json:"script,omitempty"`
	NoScript string `json:"noScript,omitempty"`
	// Exchange shows the mismatch. For a claim it is the last request
	// before the check; it is nil if the case made none.
	Exchange  *recorded.Exchange   `json:"exchange,omitempty"`
	Tolerance *tolerance.Tolerance `json:"tolerance,omitempty"`
}

// Step is one entry of a transcript or scenario: a note, an exchange or an event.
type Step struct {
	Note     string             `json:"note,omitempty"`
	Exchange *recorded.Exchange `json:"exchange,omitempty"`
	// Event is the text of an event, and Stream the operation that carried it.
	Event  string `json:"event,omitempty"`
	Stream string `json:"stream,omitempty"`
}
