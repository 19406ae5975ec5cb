package snapshot

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
)

// Curation parses curation.json and the document that its rows are about.
func (s *Snapshot) Curation() (*curation.File, *contract.Document, error) {
	if !s.files.Has(project.Curation) {
		return nil, nil, badinput.Errorf("%s is missing; %s", project.Shown(project.Curation), regenerate)
	}
	rows, err := curation.Parse(project.Shown(project.Curation), s.files[project.Curation])
	if err != nil {
		return nil, nil, err
	}
	document, err := s.Document()
	return rows, document, err
}

// EditCuration stores the rows as change leaves them.
func (p Project) EditCuration(ctx context.Context, change func(*Snapshot, *curation.Editor) error) (edited curation.Edited, err error) {
	err = p.edit(ctx, func(s *Snapshot) (edit project.Edit, err error) {
		rows, document, err := s.Curation()
		if err != nil {
			return edit, err
		}
		var data []byte
		if edited, data, err = rows.Edit(document, func(ed *curation.Editor) error { return change(s, ed) }); len(edited.Done) > 0 {
			edit.Write = project.Files{project.Curation: data}
		}
		return edit, err
	})
	return edited, err
}

// Documents yields the committed versions of the document, newest first.
func (p Project) Documents(ctx context.Context) iter.Seq[*contract.Document] {
	return func(yield func(*contract.Document) bool) {
		for data := range p.History(ctx, project.Document) {
			if document, err := contract.Parse(project.Shown(project.Document), data); err == nil && !yield(document) {
				return
			}
		}
	}
}

const curationStage = "fingerprints"

// CheckCuration is the stage that compares the fingerprint pins and the other
// rows of curation.json with the document.
func (s *Snapshot) CheckCuration() checks.Stage {
	summary, findings, err := s.checkCuration()
	return checks.NewStage(curationStage, summary, findings, err)
}

func (s *Snapshot) checkCuration() (summary string, findings []checks.Finding, err error) {
	if !s.files.Has(project.Curation) {
		return "", []checks.Finding{findingf("file-gone", project.Shown(project.Curation), "is gone, and the pins with it").Advise(regenerate)}, nil
	}
	rows, document, err := s.Curation()
	if err != nil {
		return "", nil, err
	}
	ids := operationIDs(document)
	for _, f := range slices.Concat(rows.CheckPins(document), rows.CheckRows(document)) {
		finding := findingf(f.Check, project.Shown(project.Curation), "%s", f.Problem).Advise(f.Advice).At(f.Line)
		if f.Line > 0 {
			finding.Subject += fmt.Sprint(":", f.Line)
		}
		if slices.Contains(ids, f.Subject) {
			finding.Operation = f.Subject
		}
		findings = append(findings, finding)
	}
	states := rows.States(document)
	summary = fmt.Sprintf("every pin and row holds; %d selected, %d transport-owned, %d declined, %d pending",
		len(states[curation.Selected]), len(states[curation.TransportOwned]), len(states[curation.Declined]), len(states[curation.Pending]))
	return summary, findings, nil
}
