package report

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// These have what SARIF 2.1.0 and GitHub's code scanning require.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name  string      `json:"name"`
				Rules []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID    string    `json:"id"`
		Short sarifText `json:"shortDescription"`
		Full  sarifText `json:"fullDescription"`
		Help  sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string           `json:"ruleId"`
		RuleIndex    int              `json:"ruleIndex"`
		Level        level            `json:"level"`
		Message      sarifText        `json:"message"`
		Locations    [1]sarifLocation `json:"locations"`
		Fingerprints struct {
			// Code scanning reads no other key.
			Primary string `json:"primaryLocationLineHash"`
		} `json:"partialFingerprints"`
		Properties *changes.Finding `json:"properties,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region sarifRegion `json:"region"`
		} `json:"physicalLocation"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

// noLink breaks up what SARIF would read as a link in a message.
var noLink = strings.NewReplacer("](", "] (")

// SARIF writes the report's problems. A tolerated difference is a note.
func (r Report) SARIF(w io.Writer) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Rules = "ocsnap", []sarifRule{}
	occurrences := map[string]int{}
	for _, p := range r.problems {
		index := slices.IndexFunc(driver.Rules, func(known sarifRule) bool { return known.ID == p.ID })
		if index < 0 {
			name := capitalised(strings.ReplaceAll(path.Base(p.ID), "-", " "))
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{p.ID, sarifText{name}, sarifText{cmp.Or(p.Summary, name)}, sarifText{cmp.Or(p.Help, name)}})
		}
		result := sarifResult{RuleID: p.ID, RuleIndex: index, Level: p.Level, Message: sarifText{noLink.Replace(plain.Text(p.Message))}, Properties: p.Change}
		// Several problems can share a line, and a line moves, so it is not the line that is hashed.
		hash := fmt.Sprintf("%.8x", sha256.Sum256([]byte(p.ID+"\n"+p.Key)))
		occurrences[hash]++
		result.Fingerprints.Primary = fmt.Sprint(hash, ":", occurrences[hash])
		at, line, column := &result.Locations[0].Physical, max(p.Line, 1), max(p.Column, 1)
		at.Artifact.URI, at.Region = fileURI(r.place(p)), sarifRegion{line, column, line, column + 1}
		run.Results = append(run.Results, result)
	}
	return JSON(sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})(w)
}

func fileURI(path string) string {
	u := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		u.Scheme, u.Path = "file", "/"+strings.TrimPrefix(u.Path, "/")
	}
	return u.String()
}
