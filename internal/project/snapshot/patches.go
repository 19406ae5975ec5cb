package snapshot

import (
	"context"
	"slices"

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
		var pinned []receipt.File
		if old, ok := findPatch(accepted, patch.Manifest); ok {
			review.Change, pinned = "kept", old.Preimages
			if old.PatchSHA256 != patch.PatchSHA256 || old.ManifestSHA256 != patch.ManifestSHA256 {
				review.Change = "edited"
			}
		} else {
			for _, preimage := range manifest.Preimages {
				pinned = append(pinned, receipt.File(preimage))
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
