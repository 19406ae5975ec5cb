package gate

import (
	"context"
	"errors"
	"io/fs"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// A Review is all that a person needs to decide on a candidate.
type Review struct {
	snapshot.Review
	// CandidateRun is the last run on this machine, whether or not it counts.
	// AcceptedRun has the cases that ended otherwise than recorded, or those asked for.
	AcceptedRun  *runfile.Run `json:"acceptedRun,omitempty"`
	CandidateRun *runfile.Run `json:"candidateRun,omitempty"`
	// Client is set where the review was given a client's result.
	Client *client.Impact `json:"client,omitempty"`
}

// acceptedRunFile lies beside a candidate's own run.
const acceptedRunFile = "accepted.json"

// ReviewOf joins the review of a usable candidate with the runs that its gate kept.
func ReviewOf(ctx context.Context, p snapshot.Project, c *snapshot.Candidate) (r Review, err error) {
	if r.Review, err = p.Review(ctx, c); err != nil {
		return r, err
	}
	run, err := readRun(p.RunsOf(c, snapshot.CandidateRun))
	if run == nil || run.Document.SHA256 != c.Receipt.NormalizedDocumentSHA256 {
		return r, err
	}
	r.CandidateRun = run
	r.AcceptedRun, err = readRun(p.RunsOf(c, acceptedRunFile))
	return r, err
}

// AddClient works out which of the candidate's changes a client's recorded requests would hit.
func (r *Review) AddClient(ctx context.Context, p snapshot.Project, c *snapshot.Candidate, result *client.Result) error {
	if r.Status == snapshot.Accepted {
		return badinput.Errorf("candidate %s is accepted already; `ocsnap client` now checks your client against it", c.ID)
	}
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return err
	}
	before, err := accepted.Document()
	if err != nil {
		return err
	}
	after, err := c.Document()
	if err == nil {
		r.Client = client.ImpactOf(result, before, after, r.Changes.Findings)
	}
	return err
}

// Apply accepts a candidate, and brings the tolerances that it writes up to this suite's.
func Apply(ctx context.Context, p snapshot.Project, c *snapshot.Candidate, acks snapshot.Acknowledgements) (snapshot.Change, error) {
	known, err := suite.Known()
	if err != nil {
		return snapshot.Change{}, err
	}
	return p.Apply(ctx, c, acks, known)
}

func readRun(path string) (*runfile.Run, error) {
	run, err := runfile.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return run, err
}
