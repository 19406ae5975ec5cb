package snapshot

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
)

// verifyForeign checks a spec folder of the .NET SDK's as it stands, by way of
// a conversion that stays in memory.
func (p Project) verifyForeign(ctx context.Context, original project.Files, reproduce bool) (checks.Verdict, error) {
	a, err := p.convert(ctx, original, "")
	if err != nil {
		return checks.Verdict{}, err
	}
	stages := []checks.Stage{a.check(ctx)}
	if reproduce {
		stages = []checks.Stage{a.Reproduce(ctx), stages[0], a.CheckWatches(ctx)}
	}
	verdict := checks.NewVerdict(a.Label()+", in the .NET SDK's formats", stages...)
	verdict.Unchecked = a.unchecked(reproduce)
	return verdict, nil
}

// Faults of a patch that ocsnap refuses and the SDK's tool does not look for.
var beyondTheSDK = []string{"patch-touches", "patch-orphan", "patch-malformed"}

// check holds the folder to the rules of the tool that wrote it. Where ocsnap's
// own are stricter, it warns.
func (a *adoption) check(ctx context.Context) checks.Stage {
	findings := slices.Concat(a.checkGenerated(), a.checkSummary(), a.checkPatchList())
	ofDocument, err := a.checkDocument()
	if err != nil {
		return checks.NewStage("receipt", "", findings, err)
	}
	ofWatches, unrecorded, err := a.checkWatchList()
	if err != nil {
		return checks.NewStage("receipt", "", findings, err)
	}
	for i := range unrecorded {
		unrecorded[i].Message, _, _ = strings.Cut(unrecorded[i].Message, " yet;")
	}
	var faults, warnings []recipe.Refusal
	for _, refusal := range a.recipe.Check(a.intactDocument()) {
		if slices.Contains(beyondTheSDK, refusal.Kind) {
			warnings = append(warnings, refusal)
		} else {
			faults = append(faults, refusal)
		}
	}
	ofGitlink, err := checkGitlink(ctx, a.recipe)
	findings = slices.Concat(findings, ofDocument, ofWatches, unrecorded, a.checkAnchorsRecorded(), FindingsOf(faults), ofGitlink)
	for i := range findings { // this advice is for a folder that ocsnap manages
		if advice := findings[i].Advice; advice == recordEdit || advice == regenerate {
			findings[i].Advice = ""
		}
	}
	r := a.Receipt
	stage := checks.NewStage("receipt", fmt.Sprintf("the document, %s, %s and %s match the receipt",
		count(r.OperationCount, "operation"), count(len(r.Patches), "patch"), count(len(r.WatchedSources), "watch")), findings, err)
	stage.Warnings = FindingsOf(warnings)
	return stage
}

func (a *adoption) checkSummary() (findings []checks.Finding) {
	summary, ok := a.original[project.Summary]
	if !ok {
		return nil // reported as unchecked
	}
	for _, row := range []struct{ name, want string }{
		{dotnet.TagRow, a.Receipt.ReleaseTag}, {dotnet.CommitRow, a.Receipt.UpstreamCommit},
	} {
		values := dotnet.Row(summary, row.name)
		if row.want != "" && len(values) > 0 && !slices.Contains(values, row.want) {
			findings = append(findings, findingf("summary-differs", project.Shown(project.Summary), "the row %q has %s, but the receipt has %s",
				row.name, strings.Join(values, ", "), row.want))
		}
	}
	return findings
}

func (a *adoption) checkPatchList() []checks.Finding {
	var recorded, present []string
	for _, patch := range a.Receipt.Patches {
		recorded = append(recorded, fmt.Sprintf("%s (%s)", patch.Manifest, patch.PatchSHA256))
	}
	for _, patch := range a.recipe.Patches() {
		present = append(present, fmt.Sprintf("%s (%s)", patch.Manifest, patch.SHA256))
	}
	if slices.Equal(recorded, present) {
		return nil
	}
	return []checks.Finding{findingf("patches-differ", project.Shown(project.PatchesFolder), "holds, in order, [%s], but the receipt has [%s]",
		strings.Join(present, ", "), strings.Join(recorded, ", "))}
}

func (a *adoption) checkAnchorsRecorded() (findings []checks.Finding) {
	for _, source := range a.watches {
		if recorded, ok := recordedWatch(a.Receipt, source.Path); ok && len(source.Anchors) > len(recorded.Anchors) {
			findings = append(findings, findingf("watch-differs", project.Shown(project.Watches), "has anchors for %s that the receipt lacks", source.Path))
		}
	}
	return findings
}

func (a *adoption) unchecked(reproduced bool) (open []checks.Finding) {
	r := a.Receipt
	if !reproduced {
		open = append(open, findingf("unchecked", project.Shown(project.Receipt),
			"the baseline hash, the raw document's hash and the patches' preimages, which take upstream's source").Advise(needsNetwork))
		if len(a.watches) > 0 {
			open = append(open, findingf("unchecked", project.Shown(project.Watches), "the watched sources' hashes and anchors against upstream").Advise(needsNetwork))
		}
	}
	if len(dotnet.Row(a.original[project.Summary], dotnet.CommitRow)) == 0 {
		open = append(open, findingf("unchecked", project.Shown(project.Summary), "that it names the receipt's commit: it is missing, or has no row for that"))
	}
	if r.ReleaseTag == "" {
		open = append(open, findingf("unchecked", project.Shown(project.Receipt), "the release: no tag is recorded"))
	}
	if r.Toolchain.Submodule == "" {
		open = append(open, findingf("unchecked", dotnet.Submodule, "the gitlink: the project has no such submodule"))
	}
	return append(open,
		findingf("unchecked", project.Shown(project.PatchesFolder), "that the manifests are as reviewed: this receipt format does not hash them"),
		findingf("unchecked", "tools/curation.json", "fingerprint pins and the inventory, which are hashes of the SDK's own model and lie outside spec"))
}
