package snapshot

import (
	"context"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
	"github.com/ocsnap/ocsnap/internal/project/swap"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Init makes spec and accepts the first snapshot. The tolerances are the
// content of the first tolerances.json.
func (p Project) Init(ctx context.Context, origin recipe.Origin, tolerances []byte) (Change, error) {
	if err := p.requireVacant(); err != nil {
		return Change{}, err
	}
	r, run, err := recipe.Init(ctx, string(p), origin)
	if err != nil {
		return Change{}, err
	}
	if len(run.Refusals) > 0 {
		return refused(findingsOf(run.Refusals)), nil
	}
	if refusals, err := r.CheckRelease(ctx); len(refusals) > 0 || err != nil {
		return refused(findingsOf(refusals)), err
	}
	d, err := firstDraft(ctx, r, run)
	if err != nil {
		return Change{}, err
	}
	d.files[tolerancesFile] = tolerances

	unlock, err := p.lock(ctx)
	if err != nil {
		return Change{}, err
	}
	defer unlock()
	if err := p.requireVacant(); err != nil { // another init may have been quicker
		return Change{}, err
	}
	if err := p.writeGitEntries(); err != nil {
		return Change{}, err
	}
	if err := swap.Replace(p.spec(), d.files, func() error { return r.MoveSubmodule(ctx) }); err != nil {
		return Change{}, err
	}
	return Change{Status: Accepted, Receipt: d.receipt, Notes: run.Notes}, nil
}

// requireVacant lets spec exist, as long as nothing in it would be overwritten.
func (p Project) requireVacant() error {
	existing, err := readFiles(p.spec())
	switch {
	case err != nil || len(existing) == 0:
		return err
	case dotnet.IsReceipt(existing[receiptFile]):
		return badinput.Errorf("spec holds a snapshot in the .NET SDK's formats; run `ocsnap init --adopt` to convert it")
	case existing[receiptFile] != nil:
		return badinput.Errorf("spec already holds a snapshot; run `ocsnap prepare REF` to move it to another release")
	}
	return badinput.Errorf("spec already holds %s, which init would replace; move that away first", strings.Join(existing.names(), ", "))
}

func firstDraft(ctx context.Context, r *recipe.Recipe, run *recipe.Result) (*draft, error) {
	d, err := newDraft(r, run)
	if err != nil {
		return nil, err
	}
	if d.files[curationFile], err = curation.Initial(d.document); err != nil {
		return nil, err
	}
	sources, err := watchlist.Defaults(ctx, r, d.receipt.Source)
	if err != nil {
		return nil, err
	}
	if d.files[watchFile], err = watchlist.Marshal(sources); err != nil {
		return nil, err
	}
	observations, err := sourcewatch.Observe(ctx, r, sources)
	if err != nil {
		return nil, err
	}
	d.recordWatches(observations)
	return d, d.seal()
}
