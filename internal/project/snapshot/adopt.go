package snapshot

import (
	"cmp"
	"context"
	"maps"
	"path"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// An adoption is a spec folder of the .NET SDK's, converted in memory. Its
// receipt repeats the original's claims, true or not, so they can be checked.
type adoption struct {
	*Snapshot
	original project.Files
	recipe   *recipe.Recipe
	watches  []sourcewatch.Source
}

// Adopt converts a spec folder of the .NET SDK's, if it verifies. The files
// that it replaces are kept in spec/adopted. The url may be empty.
func (p Project) Adopt(ctx context.Context, url string, tolerances []byte) (change Change, err error) {
	original, err := p.Read(ctx)
	if err := cmp.Or(err, p.requireAdoptable(original)); err != nil {
		return Change{}, err
	}
	err = p.Update(ctx, func(original project.Files) (edit project.Edit, err error) {
		if err := p.requireAdoptable(original); err != nil {
			return edit, err
		}
		a, err := p.convert(ctx, original, url)
		if err != nil {
			return edit, err
		}
		stage := a.check(ctx)
		if stage.Outcome != checks.Pass {
			change = refused(stage.Findings)
			return edit, stage.Err
		}
		change = a.accepted(stage.Warnings)
		edit.Write, edit.Ready = maps.Clone(a.files), p.WriteGitEntries
		edit.Write[project.Tolerances] = tolerances
		document, err := a.Document()
		if err == nil {
			edit.Write[project.Curation], err = curation.Initial(document)
		}
		return edit, err
	})
	return change, err
}

func (a *adoption) accepted(warnings []checks.Finding) Change {
	change := Change{Status: Accepted, Receipt: a.Receipt, Notes: []string{
		"the files that were replaced are kept in " + project.Shown(project.AdoptedFolder),
		"the recipe has not been run; `ocsnap verify --reproduce` runs it",
		project.Shown(project.Curation) + " starts with every operation selected; the SDK's rows outside spec are not read",
	}}
	for _, warning := range warnings {
		change.Notes = append(change.Notes, "verify fails until this is mended: "+warning.Subject+": "+warning.Message)
	}
	return change
}

func (p Project) requireAdoptable(original project.Files) error {
	if _, err := userfile.Plain(project.Shown(project.Receipt), original[project.Receipt]); err != nil && original[project.Receipt] != nil {
		return err
	}
	if !dotnet.IsReceipt(original[project.Receipt]) {
		return badinput.Errorf("%s has no %s in the .NET SDK's format, so there is nothing to adopt", p.Dir, project.Shown(project.Receipt))
	}
	for _, name := range original.Names() {
		if name == project.Recipe || name == project.Curation || name == project.Tolerances || strings.HasPrefix(name, project.AdoptedFolder+"/") {
			return badinput.Errorf("%s is in the way of adoption; move it away first", project.Shown(name))
		}
	}
	return nil
}

func (p Project) convert(ctx context.Context, original project.Files, url string) (a *adoption, err error) {
	a = &adoption{original: original}
	d := &draft{receipt: withLists(receipt.Receipt{}), files: maps.Clone(original)}
	for _, name := range []string{project.Receipt, project.Watches, project.Summary} {
		if data, ok := original[name]; ok {
			d.files[path.Join(project.AdoptedFolder, name)] = data
		}
	}
	if data, ok := original[project.Watches]; ok {
		if a.watches, err = dotnet.ParseWatches(project.Shown(project.Watches), data); err != nil {
			return nil, err
		}
	}
	if d.files[project.Watches], err = watchlist.Marshal(a.watches); err != nil {
		return nil, err
	}
	if err := convertReceipt(d.receipt, original, a.watches); err != nil {
		return nil, err
	}
	if d.files[project.Recipe], err = p.adoptedRecipe(ctx, d.receipt, url); err != nil {
		return nil, err
	}
	if a.recipe, err = p.Recipe(d.files); err != nil {
		return nil, err
	}
	if err := d.recordAdoptedRecipe(a.recipe); err != nil {
		return nil, err
	}
	if err := d.seal(); err != nil {
		return nil, err
	}
	a.Snapshot, err = newSnapshot(p, d.files)
	return a, err
}

func convertReceipt(r *receipt.Receipt, original project.Files, watches []sourcewatch.Source) error {
	schema, err := dotnet.ParseReceipt(project.Shown(project.Receipt), original[project.Receipt], r, watches)
	if err != nil {
		return err
	}
	if tags := dotnet.Row(original[project.Summary], dotnet.TagRow); schema == 1 && len(tags) > 0 {
		r.ReleaseTag = tags[0] // schema 1 records it nowhere else
	}
	r.Source = recipe.Git
	if version := strings.TrimPrefix(r.ReleaseTag, "v"); upstream.IsVersion(version) {
		r.Version = version
	}
	return nil
}

func (d *draft) recordAdoptedRecipe(r *recipe.Recipe) (err error) {
	for i, recorded := range d.receipt.Patches {
		for _, present := range r.Patches() {
			if present.Manifest == recorded.Manifest {
				d.receipt.Patches[i].ManifestSHA256, d.receipt.Patches[i].Patch = present.ManifestSHA256, present.File
			}
		}
	}
	d.receipt.Inputs, err = r.Inputs()
	return err
}

// adoptedRecipe writes recipe.json without asking upstream, and records the
// submodule if the project has it.
func (p Project) adoptedRecipe(ctx context.Context, r *receipt.Receipt, url string) ([]byte, error) {
	submodules, err := upstream.Submodules(ctx, string(p.Dir))
	if err != nil {
		return nil, err
	}
	for _, s := range submodules {
		if s.Path == dotnet.Submodule {
			r.Toolchain.Submodule = s.Path
		}
	}
	return recipe.FileFor(r, cmp.Or(url, r.Toolchain.Submodule, dotnet.Repository))
}
