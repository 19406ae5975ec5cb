// Package receipt reads and writes the snapshot receipt: the record of what
// went into a snapshot, what came out, and what its reviewer acknowledged.
//
// The baseline is the document that upstream's generator produces with no
// Restore patch. The normalized document is the one with every patch, kept as
// openapi.json. A receipt names the receipt that it was prepared against, so
// accepted receipts form a chain. It holds no time, host or absolute path: the
// same inputs give the same bytes.
//
// Every hash is SHA-256 in lower-case hex, and every path of a project's file
// is relative to the spec folder.
package receipt

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/userfile"
)

// A wrong or missing value is an edit, which the digest shows as a finding.
var kind = userfile.Kind{Name: "receipt", Version: 1, ShapeOnly: true}

// A Receipt is the content of receipt.json.
type Receipt struct {
	// Source is "git", "npm" or "server".
	Source string `json:"source"`
	// Version is the release's version, if it has one.
	Version    string `json:"version,omitempty"`
	ReleaseTag string `json:"releaseTag,omitempty"`
	// UpstreamCommit is known to the git source only.
	UpstreamCommit string `json:"upstreamCommit,omitempty"`
	// Previous is absent from the first receipt of a chain.
	Previous *Link `json:"previous,omitempty"`
	// AdoptedFrom names the format of the receipt that this one was converted
	// from. What that receipt did not record is empty here.
	AdoptedFrom string    `json:"adoptedFrom,omitempty"`
	Toolchain   Toolchain `json:"toolchain"`

	// RawDocumentSHA256 is the hash of the document that upstream committed.
	// That document is stale if it differs from the baseline.
	RawDocumentSHA256        string `json:"rawDocumentSha256,omitempty"`
	GeneratedBaselineSHA256  string `json:"generatedBaselineSha256"`
	NormalizedDocumentSHA256 string `json:"normalizedDocumentSha256"`

	// OperationSetDigest is the hash of the sorted operation ids, joined by
	// line feeds.
	OperationSetDigest string `json:"operationSetDigest"`
	OperationCount     int    `json:"operationCount"`
	ComponentCount     int    `json:"componentCount"`
	ContentSchemaCount int    `json:"contentSchemaCount"`

	// These three compare the document with the previous one. A changed
	// operation kept its id but not its route, parameters or schemas.
	AddedOperations   []string `json:"addedOperations"`
	RemovedOperations []string `json:"removedOperations"`
	ChangedOperations []string `json:"changedOperations"`
	// RenamedOperations holds the routes that have another id. The three lists
	// above go by id alone, and so have most of these as removed and as added.
	RenamedOperations []Rename `json:"renamedOperations,omitempty"`

	Patches        []Patch         `json:"patches"`
	WatchedSources []WatchedSource `json:"watchedSources"`
	// Inputs holds the recipe's files. One that people edit is hashed in its
	// RFC 8785 form, so that comments and encoding do not count.
	Inputs []File `json:"inputs"`
	// Generated is the output manifest.
	Generated    []File            `json:"generated"`
	Acknowledged []Acknowledgement `json:"acknowledged"`
	// Conformance is absent from a receipt that an earlier ocsnap wrote.
	Conformance *Conformance `json:"conformance,omitempty"`

	// ContentSHA256 is what Digest returned when the receipt was written. It
	// shows an edit; since anyone can recompute it, it is no signature.
	ContentSHA256 string `json:"contentSha256,omitempty"`
}

// A Rename is an operation's old id, and the one that its route has now.
type Rename struct {
	Old string `json:"old"`
	New string `json:"new"`
}

// A Link names the receipt that another was prepared against.
type Link struct {
	// ReceiptSHA256 is the hash of that receipt.json.
	ReceiptSHA256            string `json:"receiptSha256"`
	ReleaseTag               string `json:"releaseTag,omitempty"`
	UpstreamCommit           string `json:"upstreamCommit,omitempty"`
	NormalizedDocumentSHA256 string `json:"normalizedDocumentSha256"`
}

// A Toolchain is what produced the document. Each source fills its own fields.
type Toolchain struct {
	LockfileSHA256 string    `json:"lockfileSha256,omitempty"`
	DriverSHA256   string    `json:"driverSha256,omitempty"`
	Packages       []Package `json:"packages,omitempty"`
	BunVersion     string    `json:"bunVersion,omitempty"`
	// BunWanted is upstream's choice, where the user named another bun.
	BunWanted string `json:"bunWanted,omitempty"`
	// Submodule is the path whose gitlink must be the upstream commit.
	Submodule      string   `json:"submodule,omitempty"`
	ServerSHA256   string   `json:"serverSha256,omitempty"`
	ServerPlatform string   `json:"serverPlatform,omitempty"`
	Steps          []string `json:"steps,omitempty"`
}

// A Package is an npm release that the generator ran with.
type Package struct {
	Name      string `json:"name"`
	Version   string `json:"version"`
	Integrity string `json:"integrity"`
}

// A Patch is a Restore patch as it was applied.
type Patch struct {
	// Manifest and Patch are file names in the patches folder.
	Manifest       string `json:"manifest"`
	ManifestSHA256 string `json:"manifestSha256"`
	Patch          string `json:"patch"`
	PatchSHA256    string `json:"patchSha256"`
	// Preimages holds the touched files as upstream has them. The hash of a
	// file that the patch creates is empty.
	Preimages []File `json:"preimages"`
	// Effect is absent from an adopted receipt, whose tool did not record it.
	Effect *Effect `json:"effect,omitempty"`
}

// An Effect lists, as JSON Pointers, all that one patch did to the document.
type Effect struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
}

// A WatchedSource is an upstream file as it was at the snapshot's revision.
type WatchedSource struct {
	Path    string   `json:"path"`
	SHA256  string   `json:"sha256"`
	Anchors []Anchor `json:"anchors"`
}

// An Anchor is text that a watched source must contain.
type Anchor struct {
	Text    string `json:"text"`
	Matched bool   `json:"matched"`
}

// A File is a path with the hash of its content.
type File struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// An Acknowledgement is something that the reviewer was shown and accepted.
type Acknowledgement struct {
	Item    string `json:"item"`
	Summary string `json:"summary"`
	// Reason is the reviewer's, for a new behaviour of the server.
	Reason string `json:"reason,omitempty"`
}

// The outcomes of Conformance.
const (
	Pass   = "pass"
	Fail   = "fail"
	NotRun = "not-run"
)

// Conformance is how the server kept the document when it was a candidate.
type Conformance struct {
	// Outcome is Pass only after a whole run. With Fail, what failed is among
	// the acknowledgements.
	Outcome string `json:"outcome"`
	// Incomplete says why a gate that ran does not amount to a whole run.
	Incomplete string `json:"incomplete,omitempty"`
	// Server is the version that ran. It is a stand-in if the snapshot's
	// revision had no server, and this is another's.
	Server  string `json:"server,omitempty"`
	StandIn bool   `json:"standIn,omitempty"`
	// Seal is "network-namespace" or "refusing-proxy".
	Seal string `json:"seal,omitempty"`
	// Baseline is the recorded release that the server was judged against, if not itself.
	Baseline string `json:"baseline,omitempty"`
	// LeftOut counts the cases that concern only declined operations, and did not run.
	LeftOut int `json:"leftOut,omitempty"`
}

// Parse reads a receipt. The name is used in errors.
func Parse(name string, data []byte) (*Receipt, error) {
	var r Receipt
	file, err := kind.Parse(name, data, &r)
	if err != nil {
		return nil, err
	}
	if r.Source == "" || r.NormalizedDocumentSHA256 == "" {
		return nil, file.Errorf("", `a receipt needs the keys "source" and "normalizedDocumentSha256"`)
	}
	return &r, nil
}

// Digest returns the hash of the receipt's RFC 8785 form, without its format,
// formatVersion and contentSha256 members.
func (r *Receipt) Digest() (string, error) {
	content := *r
	content.ContentSHA256 = ""
	data, err := json.Marshal(content)
	if err != nil {
		return "", err
	}
	if data, err = jcs.Transform(data); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", sha256.Sum256(data)), nil
}

// Marshal sets ContentSHA256 and returns the bytes of receipt.json.
func (r *Receipt) Marshal() ([]byte, error) {
	digest, err := r.Digest()
	if err != nil {
		return nil, err
	}
	r.ContentSHA256 = digest
	return kind.Marshal(r)
}
