package snapshot

import (
	"cmp"
	"context"
	"maps"
	"path"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
	"github.com/ocsnap/ocsnap/internal/project/swap"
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
	original files
	recipe   *recipe.Recipe
	watches  []sourcewatch.Source
}

// Adopt converts a spec folder of the .NET SDK's, if it verifies. The files
// that it replaces are kept in spec/adopted. The url may be empty.
func (p Project) Adopt(ctx context.Context, url string, tolerances []byte) (Change, error) {
	if _, err := p.readAdoptable(); err != nil {
		return Change{}, err
	}
	unlock, err := p.lock(ctx)
	if err != nil {
		return Change{}, err
	}
	defer unlock()
	original, err := p.readAdoptable()
	if err != nil {
		return Change{}, err
	}
	a, err := p.convert(ctx, original, url)
	if err != nil {
		return Change{}, err
	}
	stage := a.check(ctx)
	if stage.Outcome != checks.Pass {
		return refused(stage.Findings), stage.Err
	}
	written, err := a.newFiles(tolerances)
	if err != nil {
		return Change{}, err
	}
	if err := p.writeGitEntries(); err != nil {
		return Change{}, err
	}
	if err := swap.Replace(p.spec(), written, nil); err != nil {
		return Change{}, err
	}
	change := Change{Status: Accepted, Receipt: a.Receipt, Notes: []string{
		"the files that were replaced are kept in " + inSpec(adoptedFolder),
		"the recipe has not been run; `ocsnap verify --reproduce` runs it",
		"spec/curation.json starts with every operation selected; the SDK's rows outside spec are not read",
	}}
	for _, warning := range stage.Warnings {
		change.Notes = append(change.Notes, "verify fails until this is mended: "+warning.Subject+": "+warning.Message)
	}
	return change, nil
}

func (p Project) readAdoptable() (files, error) {
	original, err := readFiles(p.spec())
	if err != nil {
		return nil, err
	}
	if _, err := userfile.Plain(inSpec(receiptFile), original[receiptFile]); err != nil && original[receiptFile] != nil {
		return nil, err
	}
	if !dotnet.IsReceipt(original[receiptFile]) {
		return nil, badinput.Errorf("%s has no %s in the .NET SDK's format, so there is nothing to adopt", p, inSpec(receiptFile))
	}
	for _, name := range original.names() {
		if name == recipeFile || name == curationFile || name == tolerancesFile || strings.HasPrefix(name, adoptedFolder+"/") {
			return nil, badinput.Errorf("%s is in the way of adoption; move it away first", inSpec(name))
		}
	}
	return original, nil
}

func (a *adoption) newFiles(tolerances []byte) (files, error) {
	document, err := a.Document()
	if err != nil {
		return nil, err
	}
	written := maps.Clone(a.files)
	maps.DeleteFunc(written, func(name string, _ []byte) bool {
		return name == documentFile || strings.HasPrefix(name, patchesFolder+"/")
	})
	written[tolerancesFile] = tolerances
	written[curationFile], err = curation.Initial(document)
	return written, err
}

func (p Project) convert(ctx context.Context, original files, url string) (a *adoption, err error) {
	a = &adoption{original: original}
	d := &draft{receipt: emptyReceipt(), files: maps.Clone(original)}
	for _, name := range []string{receiptFile, watchFile, summaryFile} {
		if data, ok := original[name]; ok {
			d.files[path.Join(adoptedFolder, name)] = data
		}
	}
	if data, ok := original[watchFile]; ok {
		if a.watches, err = dotnet.ParseWatches(inSpec(watchFile), data); err != nil {
			return nil, err
		}
	}
	if d.files[watchFile], err = watchlist.Marshal(a.watches); err != nil {
		return nil, err
	}
	if err := convertReceipt(d.receipt, original, a.watches); err != nil {
		return nil, err
	}
	if d.files[recipeFile], err = p.adoptedRecipe(ctx, d.receipt, url); err != nil {
		return nil, err
	}
	if a.recipe, err = recipe.Load(d.files.fs(), string(p)); err != nil {
		return nil, err
	}
	if err := d.recordAdoptedRecipe(a.recipe); err != nil {
		return nil, err
	}
	if err := d.seal(); err != nil {
		return nil, err
	}
	a.Snapshot, err = newSnapshot(p, p.spec(), d.files)
	return a, err
}

func convertReceipt(r *receipt.Receipt, original files, watches []sourcewatch.Source) error {
	schema, err := dotnet.ParseReceipt(inSpec(receiptFile), original[receiptFile], r, watches)
	if err != nil {
		return err
	}
	if tags := dotnet.Row(original[summaryFile], dotnet.TagRow); schema == 1 && len(tags) > 0 {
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
	d.receipt.Inputs, err = inputsOf(r)
	return err
}

// adoptedRecipe writes recipe.json without asking upstream, and records the
// submodule if the project has it.
func (p Project) adoptedRecipe(ctx context.Context, r *receipt.Receipt, url string) ([]byte, error) {
	submodules, err := upstream.Submodules(ctx, string(p))
	if err != nil {
		return nil, err
	}
	for _, s := range submodules {
		if s.Path == dotnet.Submodule {
			r.Toolchain.Submodule = s.Path
		}
	}
	type git struct {
		URL       string `json:"url"`
		Ref       string `json:"ref"`
		Commit    string `json:"commit"`
		Tag       string `json:"tag,omitempty"`
		Submodule string `json:"submodule,omitempty"`
	}
	return userfile.Kind{Name: "recipe", Version: 1}.Marshal(struct {
		Source string `json:"source"`
		Git    git    `json:"git"`
	}{recipe.Git, git{
		URL: cmp.Or(url, r.Toolchain.Submodule, dotnet.Repository), Ref: cmp.Or(r.ReleaseTag, r.UpstreamCommit),
		Commit: r.UpstreamCommit, Tag: r.ReleaseTag, Submodule: r.Toolchain.Submodule,
	}})
}
