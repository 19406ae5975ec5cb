package snapshot

import (
	"context"
	"maps"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/receipt"
)

// Acknowledgements are the items that the reviewer names, by id or pattern, or all.
type Acknowledgements struct {
	Items []string
	All   bool
}

// Apply makes a candidate the accepted snapshot, or changes nothing. It never
// stages or commits.
func (p Project) Apply(ctx context.Context, c *Candidate, acks Acknowledgements) (change Change, err error) {
	if len(c.Unusable) > 0 {
		return c.refused(c.Unusable), nil
	}
	open, err := acks.leaveOpen(c.record.Dossier.Acknowledge, c.record.Dossier.Unasked)
	if err != nil {
		return Change{}, err
	}
	err = p.edit(ctx, func(accepted *Snapshot) (edit project.Edit, err error) {
		refusals, err := c.refusals(ctx, accepted)
		switch {
		case len(refusals) > 0 || err != nil:
			change = c.refused(refusals)
		case len(open) > 0:
			change = Change{Status: NeedsAcknowledgement, Candidate: c.ID, Acknowledge: open}
		default:
			change, edit, err = c.accept(ctx)
		}
		return edit, err
	})
	return change, err
}

func (c *Candidate) refused(refusals []checks.Finding) Change {
	return Change{Status: Refused, Candidate: c.ID, Refusals: refusals}
}

// refusals takes nothing on trust that can have changed since prepare.
func (c *Candidate) refusals(ctx context.Context, accepted *Snapshot) ([]checks.Finding, error) {
	if c.isAccepted(accepted) {
		return []checks.Finding{{Rule: "candidate-stale", Subject: c.ID, Message: "the candidate is stale: it is already the accepted snapshot"}}, nil
	}
	if refusals := slices.Concat(c.staleness(accepted), c.record.Dossier.Refusals); len(refusals) > 0 {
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

func (c *Candidate) accept(ctx context.Context) (_ Change, edit project.Edit, err error) {
	record := *c.Receipt
	record.Acknowledged = []receipt.Acknowledgement{}
	for _, item := range c.record.Dossier.Acknowledge {
		record.Acknowledged = append(record.Acknowledged, receipt.Acknowledgement{Item: item.ID, Summary: item.Summary})
	}
	edit.Write = maps.Clone(c.files)
	if edit.Write[project.Receipt], err = record.Marshal(); err != nil {
		return Change{}, edit, err
	}
	r, err := c.Recipe()
	if err != nil {
		return Change{}, edit, err
	}
	edit.Ready = func() error { return r.MoveSubmodule(ctx) }
	change := Change{Status: Accepted, Candidate: c.ID, Receipt: &record, Pending: c.record.Dossier.Curation.Pending}
	for _, open := range c.record.Dossier.Curation.Open {
		change.Notes = append(change.Notes, "verify fails until curation.json deals with this: "+open.Message)
	}
	return change, edit, nil
}
