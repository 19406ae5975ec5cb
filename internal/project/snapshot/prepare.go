package snapshot

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/receipt"
)

// Prepare produces a candidate, and leaves spec alone. An empty ref stays at
// the accepted revision, which is how an edited recipe gets into the receipt.
// A bun that is not empty overrides the one that upstream names.
func (p Project) Prepare(ctx context.Context, ref, bun string) (Change, error) {
	return p.attempt(ref, func() (Change, error) { return p.prepare(ctx, ref, bun, false) })
}

// PrepareNewer is Prepare that runs nothing for a release that is no newer than
// the accepted one. The change is then Unchanged, and has no candidate.
func (p Project) PrepareNewer(ctx context.Context, ref string) (Change, error) {
	return p.attempt(ref, func() (Change, error) { return p.prepare(ctx, ref, "", true) })
}

func (p Project) prepare(ctx context.Context, ref, bun string, onlyNewer bool) (Change, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Change{}, err
	}
	current, err := accepted.Recipe()
	if err != nil {
		return Change{}, err
	}
	next := current
	if ref != "" || bun != "" {
		if next, err = current.Retarget(ctx, cmp.Or(ref, accepted.Receipt.ReleaseTag, accepted.Receipt.UpstreamCommit), bun); err != nil {
			return Change{}, err
		}
	}
	if onlyNewer && next.Version() != "" && semver.Compare("v"+next.Version(), "v"+accepted.Receipt.Version) <= 0 {
		return Change{Status: Unchanged}, nil
	}
	run, err := next.Run(ctx)
	if err != nil {
		return Change{}, err
	}
	if len(run.Refusals) > 0 {
		return refused(FindingsOf(run.Refusals)), nil
	}
	d, err := newDraft(next, run)
	if err != nil {
		return Change{}, err
	}
	r := &refresh{accepted: accepted, current: current, next: next, draft: d, concerns: p.Concerns}
	r.dossier.Notes = run.Notes
	for _, step := range []func(context.Context) error{
		r.link, r.compareDocuments, r.carryCuration, r.askAboutDocument, r.carryWatches, r.comparePatches, r.checkRelease,
	} {
		if err := step(ctx); err != nil {
			return Change{}, err
		}
	}
	return p.keep(r)
}

// A refresh is the way from the accepted snapshot to a candidate.
type refresh struct {
	accepted      *Snapshot
	old           *contract.Document // the accepted document
	current, next *recipe.Recipe
	draft         *draft
	dossier       Dossier
	scope         curation.Scope
	concerns      Concerns
}

func (p Project) keep(r *refresh) (Change, error) {
	if err := r.draft.seal(); err != nil {
		return Change{}, err
	}
	c, err := p.storeCandidate(r.draft.files, candidateRecord{
		Basis: basisOf(r.accepted.files), Unchanged: r.changesNothing(), Dossier: r.dossier,
	})
	if err != nil {
		return Change{}, err
	}
	s, err := p.standing(c, r.accepted)
	return Change{
		Status: s.status(c), Candidate: c.ID, Receipt: c.Receipt, Conformance: &s.conformance, Refusals: s.refusals,
		Acknowledge: s.items, Unasked: r.dossier.Unasked, Pending: r.dossier.Curation.Pending, Notes: r.dossier.Notes,
	}, err
}

func (r *refresh) changesNothing() bool {
	was, is := r.accepted.Receipt, r.draft.receipt
	return len(r.dossier.Acknowledge) == 0 && len(compareReceipts(r.accepted, is)) == 0 &&
		slices.Equal(was.Inputs, is.Inputs) && spelled(was.WatchedSources) == spelled(is.WatchedSources) &&
		len(r.accepted.checkGenerated()) == 0 && slices.Equal(r.accepted.files[project.Curation], r.draft.files[project.Curation]) &&
		slices.Equal(r.accepted.files[project.Watches], r.draft.files[project.Watches])
}

func (r *refresh) require(kind ItemKind, id, format string, args ...any) {
	r.dossier.Acknowledge = append(r.dossier.Acknowledge, Item{ID: id, Kind: kind, Summary: fmt.Sprintf(format, args...)})
}

// link ties the candidate to the accepted snapshot. If that is damaged, prepare
// goes on, since it is also the way to repair it.
func (r *refresh) link(context.Context) error {
	was, is := r.accepted.Receipt, r.draft.receipt
	is.Previous = &receipt.Link{
		ReceiptSHA256: project.Sum(r.accepted.files[project.Receipt]), ReleaseTag: was.ReleaseTag,
		UpstreamCommit: was.UpstreamCommit, NormalizedDocumentSHA256: was.NormalizedDocumentSHA256,
	}
	if semver.IsValid(is.ReleaseTag) && semver.Compare(is.ReleaseTag, was.ReleaseTag) < 0 {
		r.dossier.Notes = append(r.dossier.Notes, fmt.Sprintf("%s is older than the accepted %s", is.ReleaseTag, was.ReleaseTag))
	}
	sameDocument := is.NormalizedDocumentSHA256 == was.NormalizedDocumentSHA256
	kept := r.accepted.files[project.Document]
	if len(r.accepted.checkDigest()) > 0 || !sameDocument && !onlyLineEndings(kept, was.NormalizedDocumentSHA256) {
		r.require(DamagedBase, "base:damaged", "the accepted snapshot does not match its receipt, so changes may be missing from this review")
	}
	r.old = r.draft.document
	if old, err := r.accepted.Document(); err == nil && !sameDocument {
		r.old = old
	}
	return nil
}

func (r *refresh) compareDocuments(context.Context) (err error) {
	if r.dossier.Changes, err = changes.Compare(r.old, r.draft.document); err != nil {
		return err
	}
	was, is, record := operationIDs(r.old), operationIDs(r.draft.document), r.draft.receipt
	record.AddedOperations, record.RemovedOperations = without(is, was), without(was, is)
	record.RenamedOperations = renamedOperations(r.old, r.draft.document)
	for _, id := range without(is, record.AddedOperations) {
		if slices.ContainsFunc(r.dossier.Changes.Findings, func(f changes.Finding) bool { return f.Touches(id) }) {
			record.ChangedOperations = append(record.ChangedOperations, id)
		}
	}
	return nil
}

func (r *refresh) carryCuration(ctx context.Context) (err error) {
	data, ok := r.accepted.files[project.Curation]
	if !ok {
		if data, err = curation.Initial(r.old); err != nil {
			return err
		}
	}
	rows, err := curation.Parse(project.Shown(project.Curation), data)
	if err != nil {
		return err
	}
	if r.dossier.Curation, r.draft.files[project.Curation], err = rows.Refresh(ctx, r.old, r.draft.document); err != nil {
		return err
	}
	carried, err := curation.Parse(project.Shown(project.Curation), r.draft.files[project.Curation])
	if err != nil {
		return err
	}
	r.scope = append(rows.Scope(r.old), carried.Scope(r.draft.document)...)
	return nil
}

// checkRelease tells the reviewer now what apply would refuse later.
func (r *refresh) checkRelease(ctx context.Context) error {
	if r.draft.receipt.ReleaseTag != "" {
		return nil // apply looks again at where the tag points
	}
	refusals, err := r.next.CheckRelease(ctx)
	r.dossier.Refusals = append(r.dossier.Refusals, FindingsOf(refusals)...)
	return err
}
