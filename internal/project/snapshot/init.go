package snapshot

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// Init makes spec and accepts the first snapshot. The tolerances are the
// content of the first tolerances.json.
func (p Project) Init(ctx context.Context, origin recipe.Origin, tolerances []byte) (Change, error) {
	existing, err := p.Read(ctx)
	if err := cmp.Or(err, requireVacant(existing)); err != nil {
		return Change{}, err
	}
	r, run, err := recipe.Init(ctx, p.Home(), origin)
	if err != nil {
		return Change{}, err
	}
	if len(run.Refusals) > 0 {
		return refused(FindingsOf(run.Refusals)), nil
	}
	if refusals, err := r.CheckRelease(ctx); len(refusals) > 0 || err != nil {
		return refused(FindingsOf(refusals)), err
	}
	d, err := firstDraft(ctx, r, run)
	if err != nil {
		return Change{}, err
	}
	d.files[project.Tolerances] = tolerances

	err = p.Update(ctx, func(existing project.Files) (project.Edit, error) {
		if err := requireVacant(existing); err != nil { // another init may have been quicker
			return project.Edit{}, err
		}
		return project.Edit{Write: d.files, Ready: func() error { return r.MoveSubmodule(ctx) }}, p.WriteGitEntries()
	})
	return Change{Status: Accepted, Receipt: d.receipt, Conformance: d.receipt.Conformance, Notes: run.Notes}, err
}

// requireVacant lets spec exist, as long as nothing in it would be overwritten.
func requireVacant(existing project.Files) error {
	names := slices.DeleteFunc(existing.Names(), project.IsCaseFile)
	switch {
	case len(names) == 0:
		return nil
	case dotnet.IsReceipt(existing[project.Receipt]):
		return badinput.Errorf("spec holds a snapshot in the .NET SDK's formats; run `ocsnap init --adopt` to convert it")
	case existing[project.Receipt] != nil:
		return badinput.Errorf("spec already holds a snapshot; run `ocsnap prepare REF` to move it to another release")
	}
	return badinput.Errorf("spec already holds %s, which init would replace; move that away first", strings.Join(names, ", "))
}

func firstDraft(ctx context.Context, r *recipe.Recipe, run *recipe.Result) (*draft, error) {
	d, err := newDraft(r, run)
	if err != nil {
		return nil, err
	}
	if d.files[project.Curation], err = curation.Initial(d.document); err != nil {
		return nil, err
	}
	sources, err := watchlist.Defaults(ctx, r, d.receipt.Source)
	if err != nil {
		return nil, err
	}
	if d.files[project.Watches], err = watchlist.Marshal(sources); err != nil {
		return nil, err
	}
	observations, err := sourcewatch.Observe(ctx, r, sources)
	if err != nil {
		return nil, err
	}
	d.recordWatches(observations)
	return d, d.seal()
}
