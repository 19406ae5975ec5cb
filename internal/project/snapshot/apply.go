package snapshot

import (
	"context"
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
)

// Acknowledgements are the items that the reviewer names, by id or pattern, or all.
type Acknowledgements struct {
	Items []string
	All   bool
	// Reason is for each new behaviour that is not named as ITEM=REASON.
	Reason string
}

// Apply makes a candidate the accepted snapshot, with the behaviour that its
// gate found, or changes nothing. It never stages or commits.
func (p Project) Apply(ctx context.Context, c *Candidate, acks Acknowledgements, known tolerance.Known) (change Change, err error) {
	if len(c.Unusable) > 0 {
		return c.refused(c.Unusable), nil
	}
	err = p.edit(ctx, func(accepted *Snapshot) (edit project.Edit, err error) {
		s, err := p.standing(c, accepted)
		if err != nil {
			return edit, err
		}
		answered, open, err := acks.answer(s.items, c.record.Dossier.Unasked)
		if err != nil {
			return edit, err
		}
		refusals, err := c.refusals(ctx, accepted, s)
		switch {
		case len(refusals) > 0 || err != nil:
			change = c.refused(refusals)
		case len(open) > 0:
			change = Change{Status: NeedsAcknowledgement, Candidate: c.ID, Conformance: &s.conformance, Acknowledge: open}
		default:
			if change, edit, err = c.accept(ctx, s, answered); err == nil {
				err = s.recordBehaviour(&edit, c, accepted, answered, known)
			}
		}
		return edit, err
	})
	return change, err
}

func (c *Candidate) refused(refusals []checks.Finding) Change {
	return Change{Status: Refused, Candidate: c.ID, Refusals: refusals}
}

// refusals takes nothing on trust that can have changed since prepare.
func (c *Candidate) refusals(ctx context.Context, accepted *Snapshot, s standing) ([]checks.Finding, error) {
	if c.isAccepted(accepted) {
		return []checks.Finding{{Rule: "candidate-stale", Subject: c.ID, Message: "the candidate is stale: it is already the accepted snapshot"}}, nil
	}
	if refusals := slices.Concat(c.staleness(accepted), s.refusals); len(refusals) > 0 {
		return refusals, nil
	}
	r, err := c.Recipe()
	if err != nil {
		return nil, err
	}
	if refusals, err := r.CheckRelease(ctx); len(refusals) > 0 || err != nil {
		return FindingsOf(refusals), err
	}
	own, watches := c.CheckReceipt(ctx), c.CheckWatches(ctx)
	return slices.Concat(own.Findings, watches.Findings), checks.NewVerdict("", own, watches).Err()
}

func (c *Candidate) accept(ctx context.Context, s standing, answered []receipt.Acknowledgement) (_ Change, edit project.Edit, err error) {
	record := *c.Receipt
	record.Acknowledged, record.Conformance = answered, &s.conformance
	edit.Write = maps.Clone(c.files)
	if edit.Write[project.Receipt], err = record.Marshal(); err != nil {
		return Change{}, edit, err
	}
	r, err := c.Recipe()
	if err != nil {
		return Change{}, edit, err
	}
	edit.Ready = func() error { return r.MoveSubmodule(ctx) }
	change := Change{Status: Accepted, Candidate: c.ID, Receipt: &record, Conformance: record.Conformance, Pending: c.record.Dossier.Curation.Pending}
	for _, open := range c.record.Dossier.Curation.Open {
		change.Notes = append(change.Notes, "verify fails until curation.json deals with this: "+open.Message)
	}
	return change, edit, nil
}
