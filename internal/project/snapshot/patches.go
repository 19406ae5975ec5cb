package snapshot

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
)

// A PatchReview is a Restore patch of the candidate, or one that it drops.
type PatchReview struct {
	receipt.Patch
	// Change is "new", "edited", "kept" or "retired".
	Change         string `json:"change"`
	UpstreamReport string `json:"upstreamReport,omitempty"`
	Retirement     string `json:"retirement,omitempty"`
	// MovedPreimages lists the touched files that upstream has changed since
	// the patch was last reviewed.
	MovedPreimages []string `json:"movedPreimages,omitempty"`
}

func (r *refresh) comparePatches(context.Context) error {
	accepted, manifests := r.accepted.Receipt.Patches, r.next.Patches()
	r.dossier.Patches = []PatchReview{}
	for i, patch := range r.draft.receipt.Patches {
		manifest := manifests[i]
		review := PatchReview{Patch: patch, Change: "new", UpstreamReport: manifest.UpstreamReport, Retirement: manifest.Retirement}
		pinned := manifest.Preimages
		if old, ok := findPatch(accepted, patch.Manifest); ok {
			review.Change, pinned = "kept", old.Preimages
			if old.PatchSHA256 != patch.PatchSHA256 || old.ManifestSHA256 != patch.ManifestSHA256 {
				review.Change = "edited"
			}
		}
		for _, preimage := range patch.Preimages {
			if hash, ok := hashOf(pinned, preimage.Path); ok && hash != preimage.SHA256 {
				review.MovedPreimages = append(review.MovedPreimages, preimage.Path)
				r.require(MovedPreimage, "preimage:"+manifest.Name+":"+preimage.Path,
					"upstream changed %s, which %s edits; the patch still applies", preimage.Path, patch.Patch)
			}
		}
		r.dossier.Patches = append(r.dossier.Patches, review)
	}
	for _, old := range accepted {
		if _, ok := findPatch(r.draft.receipt.Patches, old.Manifest); !ok {
			r.dossier.Patches = append(r.dossier.Patches, PatchReview{Patch: old, Change: "retired"})
		}
	}
	return nil
}

func findPatch(patches []receipt.Patch, manifest string) (receipt.Patch, bool) {
	i := slices.IndexFunc(patches, func(p receipt.Patch) bool { return p.Manifest == manifest })
	if i < 0 {
		return receipt.Patch{}, false
	}
	return patches[i], true
}

// RetiredFolder is where a retired patch is kept, from the project's folder.
const RetiredFolder = project.WorkName + "/retired"

// AddPatch stores the patch of that name, which next has beyond base.
func (p Project) AddPatch(ctx context.Context, base, next *recipe.Recipe, name string) (*recipe.Patch, error) {
	patches, all := next.Patches(), next.Files()
	added := patches[slices.IndexFunc(patches, func(p recipe.Patch) bool { return p.Name == name })]
	return &added, p.edit(ctx, func(s *Snapshot) (project.Edit, error) {
		current, err := s.Recipe()
		if err != nil {
			return project.Edit{}, err
		}
		edit := project.Edit{Write: project.Files{}}
		for _, file := range filesOf(added) {
			edit.Write[file] = all[file]
		}
		if slices.ContainsFunc(filesOf(added), s.files.Has) ||
			!slices.EqualFunc(current.Patches(), base.Patches(), func(a, b recipe.Patch) bool { return a.ManifestSHA256 == b.ManifestSHA256 }) {
			err = fmt.Errorf("%s changed while %s was being made; run the command again", project.Shown(project.PatchesFolder), name)
		}
		return edit, err
	})
}

// RetirePatch moves a patch and its manifest to RetiredFolder. The name is the
// patch's, or that of either file.
func (p Project) RetirePatch(ctx context.Context, name string) (retired *recipe.Patch, err error) {
	err = p.edit(ctx, func(s *Snapshot) (project.Edit, error) {
		r, err := s.Recipe()
		if err != nil {
			return project.Edit{}, err
		}
		if retired, err = patchNamed(r, name); err != nil {
			return project.Edit{}, err
		}
		kept := project.Files{}
		for _, file := range filesOf(*retired) {
			if s.files.Has(file) {
				kept[path.Base(file)] = s.files[file]
			}
		}
		return project.Edit{Remove: filesOf(*retired)}, project.WriteFolder(p.Work(path.Base(RetiredFolder)), kept)
	})
	return retired, err
}

func patchNamed(r *recipe.Recipe, name string) (*recipe.Patch, error) {
	var names []string
	for _, p := range r.Patches() {
		if slices.Contains([]string{p.Name, p.File, p.Manifest, strings.TrimSuffix(p.Manifest, ".json")}, filepath.Base(name)) {
			return &p, nil
		}
		names = append(names, p.Name)
	}
	return nil, badinput.Errorf("%s has no patch named %q%s (`ocsnap patch list` shows them)", project.Shown(project.PatchesFolder), name, userfile.DidYouMean(name, names))
}

func filesOf(p recipe.Patch) []string {
	return []string{path.Join(project.PatchesFolder, p.File), path.Join(project.PatchesFolder, p.Manifest)}
}
