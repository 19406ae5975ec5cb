package recipe

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/receipt"
)

// Run produces the document. It downloads what the cache lacks, and runs
// upstream's code without the caller's environment, with a deadline and, where
// the system allows, without a network.
func (r *Recipe) Run(ctx context.Context) (*Result, error) {
	_, result, err := r.run(ctx, false)
	return result, err
}

// run returns the recipe that it ran, which differs if it took built-ins.
func (r *Recipe) run(ctx context.Context, takeBuiltins bool) (*Recipe, *Result, error) {
	if refusals := r.Check(nil); len(refusals) > 0 {
		return r, &Result{Refusals: refusals}, nil
	}
	p := production{Recipe: r}
	refusals, err := refusalsOf(p.produce(ctx, takeBuiltins))
	if err != nil {
		return nil, nil, err
	}
	p.result.Refusals = refusals
	return p.Recipe, &p.result, nil
}

// A production is a run under way.
type production struct {
	*Recipe
	work   *workspace
	latest output
	result Result
}

func (p *production) produce(ctx context.Context, takeBuiltins bool) (err error) {
	if p.work, err = p.open(ctx, p.touched()); err != nil {
		return err
	}
	defer p.work.close()
	if err := p.generateBaseline(ctx); err != nil {
		return err
	}
	if takeBuiltins {
		if p.Recipe, err = p.withNeededBuiltins(p.latest.root); err != nil {
			return err
		}
		p.result.Notes = append(p.result.Notes, p.builtinNotes(p.latest.root)...)
	}
	if err := p.applyPatches(ctx); err != nil {
		return err
	}
	if err := p.work.confirm(ctx, p.latest); err != nil {
		return err
	}
	p.result.Document = p.latest.normalised
	return nil
}

func (r *Recipe) touched() (paths []string) {
	for _, p := range r.patches {
		paths = append(paths, p.Touches...)
	}
	return paths
}

func (p *production) generateBaseline(ctx context.Context) (err error) {
	p.result.Receipt = p.work.provenance
	if p.latest, err = p.work.generate(ctx, "the baseline of "+p.config.revision()); err != nil {
		return err
	}
	p.result.Baseline = p.latest.normalised
	if p.config.Source != Git {
		if semver.Compare("v"+p.config.version(), "v"+normalise.NewestKnown) > 0 {
			p.note("the steps in %s are known to match upstream's generator up to %s; only the git source is sure to give the bytes of %s",
				p.home.shown(configPath), normalise.NewestKnown, p.config.version())
		}
		return nil
	}
	provenance := &p.result.Receipt
	if committed := provenance.RawDocumentSHA256; committed != "" && committed != restore.Hash(p.latest.raw) {
		p.note("upstream's committed %s is stale at %s: its generator writes another document, and that one is used",
			p.work.committed, p.config.revision())
	}
	if p.config.Git.Bun != "" && provenance.Toolchain.BunWanted != "" {
		p.note("bun %s ran in place of upstream's %s, as git.bun in %s says", provenance.Toolchain.BunVersion, provenance.Toolchain.BunWanted, p.home.shown(configPath))
	}
	if len(p.patches) > 0 {
		// Otherwise the baseline is the last document, which is always confirmed.
		return p.work.confirm(ctx, p.latest)
	}
	return nil
}

func (p *production) note(format string, args ...any) {
	p.result.Notes = append(p.result.Notes, fmt.Sprintf(format, args...))
}

// applyPatches judges before it reads a file: upstream's fix may have deleted one.
func (p *production) applyPatches(ctx context.Context) error {
	if refusals := p.repairedUpstream(p.latest.root); len(refusals) > 0 {
		return refusals
	}
	if len(p.patches) == 0 {
		return nil
	}
	preimages := make([][]receipt.File, len(p.patches))
	for i, patch := range p.patches {
		var err error
		if preimages[i], err = p.work.hashes(patch.Touches); err != nil {
			return p.work.conflict(patch, err)
		}
	}
	for i, patch := range p.patches {
		if err := p.applyPatch(ctx, patch, p.patches[:i]); err != nil {
			return err
		}
		p.result.Patches = append(p.result.Patches, Applied{Patch: patch.Patch, Preimages: preimages[i], Document: p.latest.normalised})
	}
	return nil
}

func (p *production) repairedUpstream(baseline *jsontree.Value) (refusals refused) {
	for _, patch := range p.patches {
		switch verdict := patch.judge(baseline); {
		case len(verdict.Unrepaired()) == 0:
			refusals = append(refusals, refuse("patch-repaired", patch.shownFile(), fmt.Sprintf("retire it with `ocsnap patch retire %s`, then prepare again", patch.Name),
				"upstream has repaired this defect: %s needs no patch for %s", p.config.revision(), list(verdict.Repaired)))
		case len(verdict.Repaired) > 0:
			refusals = append(refusals, refuse("patch-partly-repaired", patch.shownFile(), "narrow the patch and its predicate to what is left",
				"%s has repaired %s, but not %s", p.config.revision(), list(verdict.Repaired), list(verdict.Unrepaired())))
		}
	}
	return refusals
}

// applyPatch requires that the patch is needed after the earlier ones, makes
// its repair, and undoes none of theirs.
func (p *production) applyPatch(ctx context.Context, patch patch, earlier []patch) (err error) {
	subject := patch.shownFile()
	switch verdict := patch.judge(p.latest.root); {
	case len(verdict.Missing) > 0:
		return refusef("patch-target-missing", subject, fmt.Sprintf("review the patch, and if the target is gone for good, run `ocsnap patch retire %s`", patch.Name),
			"%s has nothing to repair at %s", p.config.revision(), list(verdict.Missing))
	case len(verdict.Repaired) > 0:
		return refusef("patch-redundant", subject, fmt.Sprintf("narrow this one, or run `ocsnap patch retire %s`", patch.Name),
			"an earlier patch already repairs %s", list(verdict.Repaired))
	}
	if err := p.work.apply(patch); err != nil {
		return err
	}
	p.latest, err = p.work.generate(ctx, "the document with the patch "+patch.Name)
	if broken, ok := errors.AsType[generatorError](err); ok {
		return refusef("patch-breaks-generator", subject, "correct or retire it", "with it, %v", broken)
	}
	if err != nil {
		return err
	}
	if lacking := patch.judge(p.latest.root).Unrepaired(); len(lacking) > 0 {
		return refusef("patch-ineffective", subject, "correct the patch or its predicate",
			"it applies, but does not repair %s", list(lacking))
	}
	for _, other := range slices.Backward(earlier) {
		if lost := other.judge(p.latest.root).Unrepaired(); len(lost) > 0 {
			return refusef("patch-undoes-repair", subject, "correct one of the two",
				"it undoes what %s repaired: %s", other.Name, list(lost))
		}
	}
	return nil
}

func (w *workspace) apply(p patch) error {
	diff, refusal := p.diff()
	if refusal != nil {
		return refused{*refusal}
	}
	return w.conflict(p, diff.Apply(w.tree))
}

// conflict makes a refusal of a patch that does not fit, and passes others on.
func (w *workspace) conflict(p patch, err error) error {
	if conflict, ok := errors.AsType[*restore.Conflict](err); ok {
		return refusef("patch-conflict", p.shownFile(), "retire it, and write it again with `ocsnap patch edit REF` and `ocsnap patch new`",
			"it does not apply to %s: %v", w.revision(), conflict)
	}
	return err
}

func (w *workspace) hashes(paths []string) ([]receipt.File, error) {
	files := make([]receipt.File, len(paths))
	for i, name := range paths {
		content, found, err := restore.ReadFile(w.tree, name)
		if err != nil {
			return nil, err
		}
		if files[i].Path = name; found {
			files[i].SHA256 = restore.Hash(content)
		}
	}
	return files, nil
}
