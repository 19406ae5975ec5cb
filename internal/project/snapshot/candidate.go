package snapshot

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/receipt"
)

const (
	candidatesFolder = "candidates"
	recordFile       = "candidate.json"
	recordFormat     = "ocsnap/candidate"
	idLength         = 16
)

// A Candidate is a snapshot that is prepared and not yet accepted. Its ID is
// the start of the hash of its candidate.json, which lists the hashes of its
// other files.
type Candidate struct {
	ID string
	// Snapshot is nil if the candidate is unusable.
	*Snapshot
	// Unusable names the files that are not as prepare wrote them, or says
	// that this may not be the candidate that was meant.
	Unusable []checks.Finding

	record candidateRecord
}

type candidateRecord struct {
	Format        string         `json:"format"`
	FormatVersion int            `json:"formatVersion"`
	Files         []receipt.File `json:"files"`
	// Basis is the spec folder that the candidate was prepared against.
	Basis     []receipt.File `json:"basis"`
	Unchanged bool           `json:"unchanged"`
	Dossier   Dossier        `json:"dossier"`
}

// basisOf leaves out what prepare neither reads nor writes.
func basisOf(spec project.Files) []receipt.File {
	basis := maps.Clone(spec)
	maps.DeleteFunc(basis, func(name string, _ []byte) bool {
		return name == project.Tolerances || name == project.ClientTolerances || name == project.StandIn || name == project.Verdict ||
			name == project.Corrections || path.Dir(name) == project.AdoptedFolder || project.IsCaseFile(name)
	})
	return hashes(basis)
}

func (p Project) storeCandidate(snapshot project.Files, record candidateRecord) (*Candidate, error) {
	record.Format, record.FormatVersion, record.Files = recordFormat, 1, hashes(snapshot)
	record.Dossier.Acknowledge = append([]Item{}, record.Dossier.Acknowledge...)
	data, err := json.MarshalIndent(record, "", "  ")
	if err != nil {
		return nil, err
	}
	all := maps.Clone(snapshot)
	all[recordFile] = append(data, '\n')
	id := project.Sum(all[recordFile])[:idLength]
	if c, err := p.readCandidate(id); err != nil || len(c.Unusable) > 0 {
		if err := p.writeCandidate(id, all); err != nil {
			return nil, fmt.Errorf("store the candidate: %w", err)
		}
	}
	return p.readCandidate(id)
}

// writeCandidate makes the folder appear whole or not at all.
func (p Project) writeCandidate(id string, all project.Files) error {
	if err := os.MkdirAll(p.Work(candidatesFolder), 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(p.Work(), "partial-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	built, place := filepath.Join(scratch, id), p.Work(candidatesFolder, id)
	if err := project.WriteFolder(built, all); err != nil {
		return err
	}
	_ = os.Rename(place, filepath.Join(scratch, "edited"))
	// A prepare that runs at the same time stores the same bytes.
	if err := os.Rename(built, place); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

func (p Project) readCandidate(id string) (*Candidate, error) {
	dir := p.Work(candidatesFolder, id)
	c := &Candidate{ID: id}
	edited := func(name string) {
		c.Unusable = append(c.Unusable, findingf("candidate-edited", path.Join(project.WorkName, candidatesFolder, id, name),
			"the candidate was edited after it was prepared").Advise("run `ocsnap prepare` again"))
	}
	data, err := limit.Document.ReadFile(filepath.Join(dir, recordFile))
	if err != nil && !isMissing(err) {
		return nil, err
	}
	if project.Sum(data)[:idLength] != id {
		edited(recordFile)
		return c, nil
	}
	if err := json.Unmarshal(data, &c.record); err != nil || c.record.Format != recordFormat || c.record.FormatVersion != 1 {
		return nil, badinput.Errorf("the candidate %s was prepared by another release of ocsnap; prepare it again", id)
	}
	files, err := project.ReadFolder(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range differingPaths(c.record.Files, hashes(files)) {
		edited(name)
	}
	if len(c.Unusable) > 0 {
		return c, nil
	}
	if c.Snapshot, err = newSnapshot(p, files); err != nil {
		return nil, err
	}
	c.candidate, c.DocumentPath = true, filepath.Join(dir, project.Document)
	return c, nil
}

// staleness says how spec differs from what the candidate was prepared against.
func (c *Candidate) staleness(accepted *Snapshot) (findings []checks.Finding) {
	changed := differingPaths(c.record.Basis, basisOf(accepted.files))
	if was, _ := hashOf(c.record.Basis, project.Receipt); was != project.Sum(accepted.files[project.Receipt]) {
		changed = []string{project.Receipt} // the rest follows from another apply
	}
	for _, name := range changed {
		what := "has changed"
		switch {
		case name == project.Receipt:
			what = "has changed, to " + accepted.Label() + ","
		case path.Dir(name) == project.PatchesFolder:
			what = "changed the patch set"
		}
		findings = append(findings, findingf("candidate-stale", project.Shown(name),
			"%s since the candidate was prepared, so the candidate is stale", what).Advise("run `ocsnap prepare` again"))
	}
	return findings
}

// isAccepted reports whether apply has made this candidate the snapshot.
func (c *Candidate) isAccepted(accepted *Snapshot) bool {
	before := *accepted.Receipt
	before.Acknowledged, before.Conformance = c.Receipt.Acknowledged, c.Receipt.Conformance
	digest, err := before.Digest()
	return err == nil && digest == c.Receipt.ContentSHA256
}
