package recipe

import (
	"errors"
	"fmt"
	"strings"
)

// A Result is what one run of a recipe produced.
type Result struct {
	// Baseline is the normalised document before any patch.
	Baseline []byte
	// Document is the normalised document after all of them. It is nil if
	// there are refusals.
	Document   []byte
	Patches    []Applied
	Provenance Provenance
	Refusals   []Refusal
	// Notes are for a person to read; none stands in the way.
	Notes []string
}

// Applied is a patch that a run applied.
type Applied struct {
	Patch Patch
	// Preimages are the touched files at this revision, before any patch.
	Preimages []File
	// Document is the normalised document after this patch and those before it.
	Document []byte
}

// Provenance identifies all that went into a document. It holds no time, host
// or path, and only ServerSHA256 and ServerPlatform depend on the machine.
type Provenance struct {
	Source         string   `json:"source"`
	Version        string   `json:"version,omitempty"`
	ReleaseTag     string   `json:"releaseTag,omitempty"`
	UpstreamCommit string   `json:"upstreamCommit,omitempty"`
	LockfileSHA256 string   `json:"lockfileSha256,omitempty"`
	Steps          []string `json:"steps,omitempty"`

	DriverSHA256 string    `json:"driverSha256,omitempty"`
	Packages     []Package `json:"packages,omitempty"`

	BunVersion string `json:"bunVersion,omitempty"`
	// BunWanted is upstream's packageManager field, if another bun ran.
	BunWanted string `json:"bunWanted,omitempty"`
	// CommittedDocumentSHA256 is that of the document in upstream's commit,
	// which is never an input. It is stale if the generator writes another.
	CommittedDocumentSHA256 string `json:"committedDocumentSha256,omitempty"`
	CommittedDocumentStale  bool   `json:"committedDocumentStale,omitempty"`
	Submodule               string `json:"submodule,omitempty"`

	ServerSHA256   string `json:"serverSha256,omitempty"`
	ServerPlatform string `json:"serverPlatform,omitempty"`
}

// A Package is an npm package that a lockfile pins.
type Package struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Integrity string `json:"integrity"`
}

// A Refusal is a reason why a recipe yields no document.
type Refusal struct {
	// Kind is a stable identifier, such as "patch-hash".
	Kind string `json:"kind"`
	// Subject is the file, tag or commit at fault.
	Subject string `json:"subject"`
	// Message names the subject, the cause and what to do next.
	Message string `json:"message"`
}

func refuse(kind, subject, format string, args ...any) Refusal {
	return Refusal{Kind: kind, Subject: subject, Message: subject + ": " + fmt.Sprintf(format, args...)}
}

// refused carries refusals up to the exported method, which makes them values.
type refused []Refusal

func (r refused) Error() string {
	messages := make([]string, len(r))
	for i, refusal := range r {
		messages[i] = refusal.Message
	}
	return strings.Join(messages, "\n")
}

func refusef(kind, subject, format string, args ...any) error {
	return refused{refuse(kind, subject, format, args...)}
}

func refusalsOf(err error) ([]Refusal, error) {
	if refusals, ok := errors.AsType[refused](err); ok {
		return refusals, nil
	}
	return nil, err
}

// list names the first few of many things.
func list(names []string) string {
	const limit = 8
	if len(names) > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:limit], ", "), len(names)-limit)
	}
	return strings.Join(names, ", ")
}
