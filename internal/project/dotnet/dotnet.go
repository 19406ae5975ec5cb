// Package dotnet reads the spec folder of opencode's .NET SDK: receipt schemas
// 1 to 3, source-watch schemas 1 and 2, and SNAPSHOT.md. Its patch manifests
// need no reader of their own, being ocsnap's without the header.
//
// Members that are not known here are passed over; adoption keeps the original
// files, so they are not lost.
package dotnet

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Where the SDK has upstream.
const (
	Repository = "https://github.com/anomalyco/opencode.git"
	Submodule  = "external/opencode"
)

type header struct {
	Format        string `json:"format"`
	SchemaVersion *int   `json:"schemaVersion"`
}

// IsReceipt reports whether data is a receipt of the SDK's and not of ocsnap's.
func IsReceipt(data []byte) bool {
	if bytes.Contains(data, []byte(`"format": "ocsnap/receipt"`)) { // spares every command a parse
		return false
	}
	var h header
	return decode("", data, &h) == nil && h.Format == "" && h.SchemaVersion != nil
}

func decode[T any](name string, data []byte, v *T) error {
	plain, err := userfile.Plain(name, data)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(plain, v); err != nil {
		return badinput.Errorf("%s: %w", name, err)
	}
	return nil
}

func checkSchema(name string, version, newest int) error {
	if version < 1 || version > newest {
		return badinput.Errorf("%s has schemaVersion %d, and this release of ocsnap reads 1 to %d; try a newer one", name, version, newest)
	}
	return nil
}

// The members of a receipt that differ from ocsnap's.
type receiptExtras struct {
	SchemaVersion  int `json:"schemaVersion"`
	WatchedSources []struct {
		AnchorMatched bool `json:"anchorMatched"`
	} `json:"watchedSources"`
}

var commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)

// ParseReceipt reads a receipt into an empty one of ocsnap's. Before schema 3
// a receipt does not say which anchor matched, so the watch list supplies it.
func ParseReceipt(name string, data []byte, into *receipt.Receipt, watches []sourcewatch.Source) (schema int, err error) {
	var extras receiptExtras
	if err := decode(name, data, &extras); err != nil {
		return 0, err
	}
	if err := checkSchema(name, extras.SchemaVersion, 3); err != nil {
		return 0, err
	}
	if err := decode(name, data, into); err != nil {
		return 0, err
	}
	if !commitPattern.MatchString(into.UpstreamCommit) || into.NormalizedDocumentSHA256 == "" {
		return 0, badinput.Errorf("%s needs an upstreamCommit of 40 hex digits and a normalizedDocumentSha256", name)
	}
	into.AdoptedFrom = fmt.Sprintf("opencode-sdk-dotnet receipt, schema %d", extras.SchemaVersion)
	if extras.SchemaVersion < 3 {
		for i, extra := range extras.WatchedSources {
			into.WatchedSources[i].Anchors = anchorsOf(watches, into.WatchedSources[i].Path, extra.AnchorMatched)
		}
	}
	return extras.SchemaVersion, nil
}

func anchorsOf(watches []sourcewatch.Source, path string, matched bool) []receipt.Anchor {
	anchors := []receipt.Anchor{}
	for _, source := range watches {
		for _, anchor := range source.Anchors {
			if source.Path == path {
				anchors = append(anchors, receipt.Anchor{Text: anchor.Text, Matched: matched})
			}
		}
	}
	return anchors
}

type behavior struct {
	Owner    string `json:"owner"`
	Behavior string `json:"behavior"`
	Anchor   struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"anchor"`
}

type watchFile struct {
	SchemaVersion int `json:"schemaVersion"`
	Sources       []struct {
		Path      string     `json:"path"`
		SHA256    string     `json:"sha256"`
		behavior             // schema 1
		Behaviors []behavior `json:"behaviors"`
	} `json:"sources"`
}

// ParseWatches reads source-watch.json. A behaviour's owner goes in front of it.
func ParseWatches(name string, data []byte) ([]sourcewatch.Source, error) {
	var file watchFile
	if err := decode(name, data, &file); err != nil {
		return nil, err
	}
	if err := checkSchema(name, file.SchemaVersion, 2); err != nil {
		return nil, err
	}
	var sources []sourcewatch.Source
	for _, entry := range file.Sources {
		if file.SchemaVersion == 1 {
			entry.Behaviors = []behavior{entry.behavior}
		}
		source := sourcewatch.Source{Path: entry.Path, SHA256: entry.SHA256}
		for _, b := range entry.Behaviors {
			if b.Anchor.Type != "contains" || strings.TrimSpace(b.Anchor.Text) == "" || strings.TrimSpace(b.Behavior) == "" {
				return nil, badinput.Errorf(`%s: %s needs a behavior, and an anchor of type "contains" with a text`, name, entry.Path)
			}
			if b.Owner != "" {
				b.Behavior = b.Owner + ": " + b.Behavior
			}
			source.Anchors = append(source.Anchors, sourcewatch.Anchor{Text: b.Anchor.Text, Behavior: b.Behavior})
		}
		if len(source.Anchors) == 0 {
			return nil, badinput.Errorf("%s: %s has no behaviors", name, entry.Path)
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// The rows of SNAPSHOT.md's table that restate the receipt.
const (
	TagRow    = "Upstream release tag"
	CommitRow = "Commit"
)

var quoted = regexp.MustCompile("`([^`]*)`")

// Row returns the values in backticks of each row of SNAPSHOT.md with that name.
func Row(summary []byte, name string) (values []string) {
	for line := range strings.Lines(string(summary)) {
		cells := strings.Split(strings.TrimPrefix(strings.TrimSpace(line), "|"), "|")
		if len(cells) < 2 || strings.Trim(cells[0], " `*") != name {
			continue
		}
		for _, match := range quoted.FindAllStringSubmatch(cells[1], -1) {
			values = append(values, match[1])
		}
	}
	return values
}
