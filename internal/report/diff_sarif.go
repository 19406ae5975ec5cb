package report

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
)

var diffLevels = map[changes.Level]level{
	changes.LevelBreaking: levelError, changes.LevelStrict: levelWarning,
	changes.LevelSource: levelWarning, changes.LevelNone: levelNote,
}

// DiffSARIF writes one result for each finding, with the finding itself as its
// properties. locate gives the position of a pointer in the old or new document.
func DiffSARIF(w io.Writer, r changes.Report, locate func(pointer string, old bool) contract.Position) error {
	summaries := map[string]string{}
	for _, rule := range changes.Rules() {
		summaries[rule.ID] = rule.Summary
	}
	var problems []problem
	for _, f := range r.Findings {
		properties, err := json.Marshal(f)
		if err != nil {
			return err
		}
		message := f.Message
		if f.AllowedBy != "" {
			message += fmt.Sprintf(". Only the %s document allows %s", f.AllowedBy, f.Witness)
		}
		at := locate(f.Pointer, f.NewPointer == "")
		problems = append(problems, problem{
			Rule: f.Rule, RuleText: summaries[f.Rule], Level: diffLevels[f.Level()], Message: message,
			File: at.File, Line: at.Line, Column: at.Column, ID: f.ID, Properties: properties,
		})
	}
	return writeSARIF(w, problems)
}
