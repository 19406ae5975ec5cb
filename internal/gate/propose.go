package gate

import (
	"context"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// A Proposal is a refresh made ready for a person to decide on.
type Proposal struct {
	// Proposed is false if upstream has no newer release.
	Proposed bool   `json:"proposed"`
	Title    string `json:"title"`
	// Refusals say why there is no candidate; Review and Gate are then nil.
	Refusals []checks.Finding `json:"refusals,omitempty"`
	Review   *Review          `json:"-"`
	Gate     *Result          `json:"gate,omitempty"`
	// Prepare is the command that makes the same candidate on another machine.
	Prepare string `json:"prepare,omitempty"`
}

// Propose prepares and gates the release that ref names, if it is newer than
// the accepted one. It never touches spec.
func Propose(ctx context.Context, p snapshot.Project, ref string, o Options) (Proposal, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Proposal{}, err
	}
	// A mistake in a case file shows before anything is downloaded.
	if _, err := suite.OwnOf(p.Dir, accepted); err != nil {
		return Proposal{}, err
	}
	change, err := p.PrepareNewer(ctx, ref)
	if err != nil {
		return Proposal{}, err
	}
	if change.Status == snapshot.Unchanged {
		return Proposal{Title: fmt.Sprintf("No release is newer than %s", accepted.Label())}, nil
	}
	if change.Receipt == nil {
		return Proposal{
			Proposed: true, Title: "The opencode snapshot cannot be refreshed as it stands",
			Refusals: change.Refusals, Prepare: "ocsnap prepare " + ref,
		}, nil
	}
	candidate, err := p.Candidate(change.Candidate)
	if err != nil {
		return Proposal{}, err
	}
	o.nearest = true // nobody is there to ask, and the review says so
	result, err := Candidate(ctx, p, candidate, o)
	if err != nil {
		return Proposal{}, err
	}
	review, err := ReviewOf(ctx, p, candidate)
	if err != nil {
		return Proposal{}, err
	}
	next, err := candidate.Recipe()
	if err != nil {
		return Proposal{}, err
	}
	return Proposal{
		Proposed: true, Title: "Refresh the opencode snapshot to " + review.To,
		Review: &review, Gate: &result, Prepare: "ocsnap prepare " + next.Origin().Ref,
	}, nil
}
