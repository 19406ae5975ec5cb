package snapshot

import (
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
)

// CheckCuration is the stage that compares the fingerprint pins and the other
// rows of curation.json with the document.
func (s *Snapshot) CheckCuration() checks.Stage {
	summary, findings, err := s.checkCuration()
	return checks.NewStage("fingerprints", summary, findings, err)
}

func (s *Snapshot) checkCuration() (summary string, findings []checks.Finding, err error) {
	data, ok := s.files[curationFile]
	if !ok {
		return "", []checks.Finding{findingf(inSpec(curationFile), "is gone, and the pins with it; %s", regenerate)}, nil
	}
	rows, err := curation.Parse(inSpec(curationFile), data)
	if err != nil {
		return "", nil, err
	}
	document, err := s.Document()
	if err != nil {
		return "", nil, err
	}
	for _, f := range slices.Concat(rows.CheckPins(document), rows.CheckRows(document)) {
		place := inSpec(curationFile)
		if f.Line > 0 {
			place = fmt.Sprintf("%s:%d", place, f.Line)
		}
		findings = append(findings, checks.Finding{Subject: place, Message: f.Message})
	}
	states := rows.States(document)
	summary = fmt.Sprintf("every pin and row holds; %d selected, %d transport-owned, %d declined, %d pending",
		len(states[curation.Selected]), len(states[curation.TransportOwned]), len(states[curation.Declined]), len(states[curation.Pending]))
	return summary, findings, nil
}
