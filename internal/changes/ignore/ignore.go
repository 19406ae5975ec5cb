// Package ignore reads the file in which a user accepts findings of a diff.
package ignore

import (
	"fmt"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var kind = userfile.Kind{Name: "diff-ignore", Version: 1}

// An Entry accepts one finding.
type Entry struct {
	ID     string `json:"id"`
	Reason string `json:"reason"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// Read returns a file's entries. An error is bad input.
func Read(path string) ([]Entry, error) {
	var written struct {
		Ignore []Entry `json:"ignore"`
	}
	file, err := kind.Read(path, &written)
	if err != nil {
		return nil, err
	}
	lines := map[string]int{}
	for i := range written.Ignore {
		e, at := &written.Ignore[i], fmt.Sprintf("/ignore/%d/id", i)
		if first := lines[e.ID]; first > 0 {
			return nil, file.Errorf(at, "%s is already listed on line %d; keep one", e.ID, first)
		}
		e.File, e.Line = path, file.Line(at)
		lines[e.ID] = e.Line
	}
	return written.Ignore, nil
}

// Ignored is a finding that an entry accepts.
type Ignored struct {
	changes.Finding
	Reason string `json:"reason"`
}

// An Outcome is a report, less the findings that are ignored.
type Outcome struct {
	changes.Report
	Ignored []Ignored `json:"ignored,omitempty"`
	// Stale lists the entries that name no finding.
	Stale []Entry `json:"stale,omitempty"`
}

// Apply takes out of a report the findings that the entries name.
func Apply(entries []Entry, report changes.Report) Outcome {
	reasons := map[string]string{}
	for _, e := range entries {
		reasons[e.ID] = e.Reason
	}
	o := Outcome{Report: changes.Report{Findings: []changes.Finding{}}}
	for _, f := range report.Findings {
		if reason, listed := reasons[f.ID]; listed {
			o.Ignored = append(o.Ignored, Ignored{f, reason})
			delete(reasons, f.ID)
		} else {
			o.Findings = append(o.Findings, f)
		}
	}
	for _, e := range entries {
		if _, unused := reasons[e.ID]; unused {
			o.Stale = append(o.Stale, e)
		}
	}
	return o
}

// Passes reports whether no finding reaches a level, and no entry is stale.
// Everything passes LevelNone.
func (o Outcome) Passes(level changes.Level) bool {
	return level == changes.LevelNone || len(o.Failing(level))+len(o.Stale) == 0
}
