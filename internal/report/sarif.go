package report

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
)

// A problem is one finding as CI tools show it: at a place in a file.
type problem struct {
	Rule     string
	RuleText string
	Level    level
	Message  string
	// File is relative to the working folder where it can be.
	File         string
	Line, Column int
	// ID stays the same from run to run, so that a tool can track the problem.
	ID string
	// Properties is a JSON object of further facts, or empty.
	Properties json.RawMessage
}

// A level is a SARIF result level.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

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
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        level             `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    [1]sarifLocation  `json:"locations"`
		Fingerprints map[string]string `json:"partialFingerprints,omitempty"`
		Properties   json.RawMessage   `json:"properties,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

// writeSARIF writes problems as a SARIF 2.1.0 log.
func writeSARIF(w io.Writer, problems []problem) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Rules = "ocsnap", []sarifRule{}
	indexes := map[string]int{}
	for _, p := range problems {
		if _, listed := indexes[p.Rule]; !listed {
			indexes[p.Rule] = len(driver.Rules)
			driver.Rules = append(driver.Rules, sarifRule{p.Rule, sarifText{p.RuleText}})
		}
		result := sarifResult{
			RuleID: p.Rule, RuleIndex: indexes[p.Rule], Level: p.Level,
			Message: sarifText{p.Message}, Properties: p.Properties,
		}
		if p.ID != "" {
			result.Fingerprints = map[string]string{"ocsnap/v1": p.ID}
		}
		at := &result.Locations[0].Physical
		at.Artifact.URI = fileURI(p.File)
		at.Region.StartLine, at.Region.StartColumn = max(p.Line, 1), p.Column
		run.Results = append(run.Results, result)
	}
	return writeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func fileURI(path string) string {
	u := url.URL{Path: filepath.ToSlash(path)}
	if filepath.IsAbs(path) {
		u.Scheme = "file"
	}
	return u.String()
}

func writeJSON[T any](w io.Writer, v T) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(v)
}
