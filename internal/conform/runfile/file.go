package runfile

import (
	"encoding/json"
	"io"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// maxRows bounds what a report gives a row, which costs far more than a value.
const maxRows = 100_000

// Write writes r as run.json.
func Write(w io.Writer, r *Run) error {
	enc := json.NewEncoder(w)
	enc.SetEscapeHTML(false)
	enc.SetIndent("", "  ")
	return enc.Encode(r)
}

// Read reads a saved run. Its errors are bad input.
func Read(path string) (*Run, error) {
	data, err := limit.Run.ReadFile(path)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	if err := limit.Run.CheckJSON(data); err != nil {
		return nil, badinput.Errorf("%s: %w", path, err)
	}
	const remedy = "write one with 'ocsnap conform --out DIR'"
	var head struct {
		Format        string `json:"format"`
		FormatVersion int    `json:"formatVersion"`
	}
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, badinput.Errorf("%s: not a saved run: %w; %s", path, err, remedy)
	}
	if head.Format != Format || head.FormatVersion < 1 {
		return nil, badinput.Errorf("%s: not a saved run: format is %q version %d, want %q; %s", path, head.Format, head.FormatVersion, Format, remedy)
	}
	if head.FormatVersion > FormatVersion {
		return nil, badinput.Errorf("%s: format version %d is newer than this release reads (%d); update ocsnap", path, head.FormatVersion, FormatVersion)
	}
	var r Run
	if err := json.Unmarshal(data, &r); err != nil {
		return nil, badinput.Errorf("%s: damaged run: %w; %s", path, err, remedy)
	}
	rows := len(r.Cases) + len(r.Operations) + len(r.Events) + len(r.Inputs)
	for i, c := range r.Cases {
		rows += len(c.Mismatches) + len(c.Stale) + len(c.Transcript) + len(c.Scenario)
		switch c.Outcome {
		case Pass, Fail, Tolerated, Skipped, Error:
		default:
			return nil, badinput.Errorf("%s: /cases/%d/outcome: %q is not an outcome; %s", path, i, c.Outcome, remedy)
		}
	}
	for _, op := range r.Operations {
		rows += len(op.Examples)
	}
	if rows > maxRows {
		return nil, badinput.Errorf("%s: more cases, mismatches, steps, operations, inputs and event types than the limit of %d", path, maxRows)
	}
	r.Summary = r.Count()
	return &r, nil
}
