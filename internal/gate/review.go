package gate

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// A Review is all that a person needs to decide on a candidate.
type Review struct {
	snapshot.Review
	// AcceptedRun and CandidateRun are there once the candidate was gated, each
	// if its server could be had.
	AcceptedRun  *runfile.Run `json:"acceptedRun,omitempty"`
	CandidateRun *runfile.Run `json:"candidateRun,omitempty"`
}

// Runs lie outside the candidate's folder, which never changes.
const (
	runsFolder       = "runs"
	acceptedRunFile  = "accepted.json"
	candidateRunFile = "candidate.json"
)

// ReviewOf joins the review of a usable candidate with the runs that its gate kept.
func ReviewOf(ctx context.Context, p snapshot.Project, c *snapshot.Candidate) (r Review, err error) {
	if r.Review, err = p.Review(ctx, c); err != nil {
		return r, err
	}
	if r.AcceptedRun, err = readRun(p.Work(runsFolder, c.ID, acceptedRunFile)); err != nil {
		return r, err
	}
	r.CandidateRun, err = readRun(p.Work(runsFolder, c.ID, candidateRunFile))
	return r, err
}

func readRun(path string) (*runfile.Run, error) {
	run, err := runfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return run, err
}

// saveRuns replaces any earlier runs, both or neither. Either may be nil.
func saveRuns(p snapshot.Project, c *snapshot.Candidate, ofAccepted, ofCandidate *runfile.Run) error {
	if err := os.MkdirAll(p.Work(runsFolder, c.ID), 0o755); err != nil {
		return err
	}
	files := map[string][]byte{}
	for name, run := range map[string]*runfile.Run{acceptedRunFile: ofAccepted, candidateRunFile: ofCandidate} {
		var data bytes.Buffer
		if run != nil {
			if err := runfile.Write(&data, run); err != nil {
				return err
			}
		}
		files[p.Work(runsFolder, c.ID, name)] = data.Bytes() // nil removes the file
	}
	return userfile.WriteAll(files)
}
