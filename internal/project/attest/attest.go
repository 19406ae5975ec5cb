// Package attest restates a receipt as an in-toto Statement with SLSA
// provenance, for a signer to sign. It claims no SLSA level: that belongs to
// the builder that signs.
package attest

import (
	"cmp"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"strings"

	"github.com/ocsnap/ocsnap/receipt"
)

const (
	statementType = "https://in-toto.io/Statement/v1"
	predicateType = "https://slsa.dev/provenance/v1"
	buildType     = "https://github.com/ocsnap/ocsnap/blob/main/docs/receipts.md#attestation"
	// localBuilder stands for an ocsnap that ran nobody knows where.
	localBuilder = "https://github.com/ocsnap/ocsnap/local"
)

// A Statement binds the snapshot's files to their provenance.
type Statement struct {
	Type          string     `json:"_type"`
	Subject       []resource `json:"subject"`
	PredicateType string     `json:"predicateType"`
	Predicate     provenance `json:"predicate"`
}

type resource struct {
	Name   string            `json:"name,omitempty"`
	URI    string            `json:"uri,omitempty"`
	Digest map[string]string `json:"digest,omitempty"`
}

type provenance struct {
	BuildDefinition struct {
		BuildType            string     `json:"buildType"`
		ExternalParameters   Parameters `json:"externalParameters"`
		InternalParameters   internal   `json:"internalParameters"`
		ResolvedDependencies []resource `json:"resolvedDependencies"`
	} `json:"buildDefinition"`
	RunDetails struct {
		Builder struct {
			ID string `json:"id"`
		} `json:"builder"`
		Byproducts []resource `json:"byproducts"`
	} `json:"runDetails"`
}

// Parameters are what the user asked the recipe for.
type Parameters struct {
	Source     string `json:"source"`
	Repository string `json:"repository,omitempty"`
	Ref        string `json:"ref"`
}

type internal struct {
	Steps      []string `json:"steps,omitempty"`
	BunVersion string   `json:"bunVersion,omitempty"`
}

// A Snapshot is what a statement is made from.
type Snapshot struct {
	Receipt    *receipt.Receipt
	Parameters Parameters
	// Inputs and Outputs have paths from the project, and hashes of exact bytes.
	Inputs, Outputs []receipt.File
}

// New returns the statement for a snapshot. The builder is a URI, or empty.
func New(s Snapshot, builder string) Statement {
	statement := Statement{Type: statementType, Subject: resources(s.Outputs), PredicateType: predicateType}
	definition := &statement.Predicate.BuildDefinition
	definition.BuildType = buildType
	definition.ExternalParameters = s.Parameters
	definition.InternalParameters = internal{Steps: s.Receipt.Toolchain.Steps, BunVersion: s.Receipt.Toolchain.BunVersion}
	definition.ResolvedDependencies = append(upstreamOf(s), resources(s.Inputs)...)

	run := &statement.Predicate.RunDetails
	run.Builder.ID = cmp.Or(builder, localBuilder)
	run.Byproducts = []resource{}
	if hash := s.Receipt.GeneratedBaselineSHA256; hash != "" {
		run.Byproducts = append(run.Byproducts, named("baseline", hash))
	}
	return statement
}

func upstreamOf(s Snapshot) (list []resource) {
	r := s.Receipt
	if r.UpstreamCommit != "" {
		commit := resource{Name: "upstream", Digest: map[string]string{"gitCommit": r.UpstreamCommit}}
		if parsed, err := url.Parse(s.Parameters.Repository); err == nil && parsed.Host != "" {
			commit.URI = "git+" + s.Parameters.Repository + "@" + r.UpstreamCommit
		}
		list = append(list, commit)
	}
	for _, p := range r.Toolchain.Packages {
		purl := "pkg:npm/" + strings.Replace(p.Name, "@", "%40", 1) + "@" + url.QueryEscape(p.Version)
		list = append(list, resource{Name: p.Name, URI: purl, Digest: digestsOf(p.Integrity)})
	}
	if r.Toolchain.ServerSHA256 != "" {
		list = append(list, named("opencode server "+r.Toolchain.ServerPlatform, r.Toolchain.ServerSHA256))
	}
	if r.Previous != nil {
		list = append(list, named("previous receipt", r.Previous.ReceiptSHA256))
	}
	return list
}

// digestsOf turns npm's base64 integrity into in-toto's hex.
func digestsOf(integrity string) map[string]string {
	digests := map[string]string{}
	for _, field := range strings.Fields(integrity) {
		algorithm, encoded, _ := strings.Cut(field, "-")
		if raw, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			digests[algorithm] = hex.EncodeToString(raw)
		}
	}
	return digests
}

func resources(files []receipt.File) (list []resource) {
	for _, file := range files {
		list = append(list, named(file.Path, file.SHA256))
	}
	return list
}

func named(name, sha256 string) resource {
	return resource{Name: name, Digest: map[string]string{"sha256": sha256}}
}
