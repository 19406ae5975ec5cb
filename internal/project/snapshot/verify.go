package snapshot

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/dotnet"
	"github.com/ocsnap/ocsnap/receipt"
)

const (
	recordEdit   = "if that is meant, record it with `ocsnap prepare` and `ocsnap apply`"
	regenerate   = "restore it from version control, or write it again with `ocsnap prepare` and `ocsnap apply`"
	lineEndings  = "differs from the receipt only in its line endings, as after a checkout with core.autocrlf"
	keepEndings  = "mark it -text in .gitattributes and check it out again"
	needsNetwork = "`ocsnap verify --reproduce` checks it"
)

// Verify checks spec against its receipt. Unless it is to reproduce the
// snapshot too, it needs no network and runs no upstream code.
func (p Project) Verify(ctx context.Context, reproduce bool) (checks.Verdict, error) {
	files, err := p.Read(ctx)
	if err != nil {
		return checks.Verdict{}, err
	}
	if dotnet.IsReceipt(files[project.Receipt]) {
		return p.verifyForeign(ctx, files, reproduce)
	}
	s, err := p.Open(files)
	if err != nil {
		return checks.Verdict{}, err
	}
	if reproduce {
		return checks.NewVerdict(s.Label(), s.Reproduce(ctx), s.CheckReceipt(ctx), s.CheckCuration(), s.CheckWatches(ctx)), nil
	}
	verdict := checks.NewVerdict(s.Label(), s.CheckReceipt(ctx), s.CheckCuration())
	verdict.Unchecked = []checks.Finding{
		findingf("unchecked", project.Shown(project.Document), "that the recipe produces it").Advise(needsNetwork),
	}
	if list, err := s.Watches(); err == nil && len(list.Sources) > 0 {
		verdict.Unchecked = append(verdict.Unchecked, findingf("unchecked", project.Shown(project.Watches), "that upstream has these files").Advise(needsNetwork))
	}
	for _, name := range files.Names() {
		if _, listed := hashOf(s.Receipt.Generated, name); !listed && path.Dir(name) == project.AdoptedFolder {
			verdict.Unchecked = append(verdict.Unchecked, findingf("unchecked", project.Shown(name), "its content: only the receipt of the adoption has its hash"))
		}
	}
	return verdict, nil
}

// CheckReceipt is the stage that compares the files with the receipt, offline.
func (s *Snapshot) CheckReceipt(ctx context.Context) checks.Stage {
	findings := slices.Concat(s.checkDigest(), s.checkGenerated())
	ofRecipe, recipeErr := s.checkRecipe(ctx)
	ofDocument, documentErr := s.checkDocument()
	ofWatches, added, watchErr := s.checkWatchList()
	ofLists, toleranceErr := s.checkLists()
	r := s.Receipt
	summary := fmt.Sprintf("%s, %s and %s match the receipt",
		count(len(r.Inputs)+len(r.Generated), "file"), count(r.OperationCount, "operation"), count(len(r.WatchedSources), "watch"))
	stage := checks.NewStage("receipt", summary, slices.Concat(findings, ofRecipe, ofDocument, ofWatches, ofLists),
		errors.Join(recipeErr, documentErr, watchErr, toleranceErr))
	stage.Warnings = added
	return stage
}

// checkLists covers the files whose loss the receipt may not show. A candidate
// has no tolerances of its own.
func (s *Snapshot) checkLists() (findings []checks.Finding, err error) {
	if !s.files.Has(project.Watches) {
		findings = append(findings, findingf("file-gone", project.Shown(project.Watches), "is gone").Advise(regenerate))
	}
	if !s.files.Has(project.Tolerances) && !s.candidate {
		findings = append(findings, findingf("file-gone", project.Shown(project.Tolerances), "is gone").
			Advise(`restore it from version control or, to tolerate nothing, write {"tolerances": []} there`))
	}
	_, toleranceErr := s.Tolerances()
	_, standInErr := s.StandIn()
	return findings, errors.Join(toleranceErr, standInErr)
}

func (s *Snapshot) checkDigest() []checks.Finding {
	if digest, err := s.Receipt.Digest(); err != nil || digest != s.Receipt.ContentSHA256 {
		return []checks.Finding{findingf("receipt-edited", project.Shown(project.Receipt), "was edited: its content does not have its contentSha256").
			Advise(regenerate).At(s.lineOf(project.Receipt, "contentSha256"))}
	}
	return nil
}

func (s *Snapshot) checkGenerated() []checks.Finding {
	wanted := append([]receipt.File{{Path: project.Document, SHA256: s.Receipt.NormalizedDocumentSHA256}}, s.Receipt.Generated...)
	var findings []checks.Finding
	for _, file := range wanted {
		finding, differs := compareFile(s.files, file, project.Sum(s.files[file.Path]), regenerate)
		if differs && !slices.Contains(findings, finding) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// compare explains why a file with the actual hash is not the one recorded.
func compareFile(f project.Files, recorded receipt.File, actual, advice string) (finding checks.Finding, differs bool) {
	data, present := f[recorded.Path]
	name := project.Shown(recorded.Path)
	switch {
	case !present:
		return findingf("file-gone", name, "is in the receipt, but is gone").Advise(advice), true
	case actual == recorded.SHA256:
		return checks.Finding{}, false
	case onlyLineEndings(data, recorded.SHA256):
		return findingf("line-endings", name, lineEndings).Advise(keepEndings), true
	}
	return findingf("file-changed", name, "has changed: its SHA-256 is %s, and the receipt has %s", actual, recorded.SHA256).Advise(advice), true
}

// checkDocument has nothing to add about a document with the wrong hash.
func (s *Snapshot) checkDocument() ([]checks.Finding, error) {
	r := s.Receipt
	if s.intactDocument() == nil {
		return nil, nil
	}
	document, err := s.Document()
	if err != nil {
		return nil, err
	}
	findings := slices.Concat(checkStatistics(r, document), checkDelta(r, operationIDs(document)))
	for _, fact := range []string{r.ReleaseTag, r.UpstreamCommit, r.GeneratedBaselineSHA256, r.NormalizedDocumentSHA256} {
		if summary, ok := s.files[project.Summary]; ok && !bytes.Contains(summary, []byte(fact)) {
			findings = append(findings, findingf("summary-differs", project.Shown(project.Summary), "does not name %s, as the receipt does", fact))
		}
	}
	return findings, nil
}

// intactDocument returns nil unless the document has the receipt's hash.
func (s *Snapshot) intactDocument() []byte {
	if project.Sum(s.files[project.Document]) != s.Receipt.NormalizedDocumentSHA256 {
		return nil
	}
	return s.files[project.Document]
}

// checkDelta checks what can be known without the previous document.
func checkDelta(r *receipt.Receipt, ids []string) (findings []checks.Finding) {
	for _, id := range without(r.AddedOperations, ids) {
		findings = append(findings, findingf("receipt-differs", project.Shown(project.Receipt), "lists %s as added, but the document lacks it", id))
	}
	for _, id := range r.RemovedOperations {
		if slices.Contains(ids, id) {
			findings = append(findings, findingf("receipt-differs", project.Shown(project.Receipt), "lists %s as removed, but the document has it", id))
		}
	}
	return findings
}

func (s *Snapshot) checkRecipe(ctx context.Context) ([]checks.Finding, error) {
	r, err := s.Recipe()
	if err != nil {
		return s.checkUnreadableRecipe(), err
	}
	inputs, err := r.Inputs()
	if err != nil {
		return nil, err
	}
	var findings []checks.Finding
	for _, name := range differingPaths(s.Receipt.Inputs, inputs) {
		recorded, listed := hashOf(s.Receipt.Inputs, name)
		actual, _ := hashOf(inputs, name)
		finding, _ := compareFile(s.files, receipt.File{Path: name, SHA256: recorded}, actual, recordEdit)
		if !listed {
			finding = findingf("file-unrecorded", project.Shown(name), "is not in the receipt").Advise(recordEdit)
		}
		findings = append(findings, finding)
	}
	if len(findings) == 0 {
		findings = s.checkIdentity(r)
	}
	findings = append(findings, FindingsOf(r.Check(s.intactDocument()))...)
	if s.candidate {
		return findings, nil
	}
	ofGitlink, err := checkGitlink(ctx, r)
	return append(findings, ofGitlink...), err
}

// checkUnreadableRecipe still names a file that is gone, or that nobody is
// meant to edit. A mistake in one that people do edit stays bad input.
func (s *Snapshot) checkUnreadableRecipe() (findings []checks.Finding) {
	for _, file := range s.Receipt.Inputs {
		data, present := s.files[file.Path]
		if finding, differs := compareFile(s.files, file, project.Sum(data), recordEdit); differs && (!present || !isEdited(file.Path)) {
			findings = append(findings, finding)
		}
	}
	return findings
}

// checkIdentity compares the receipt with the recipe whose files it lists.
func (s *Snapshot) checkIdentity(r *recipe.Recipe) (findings []checks.Finding) {
	same := func(recorded receipt.Patch, p recipe.Patch) bool {
		actual := patchRecord(p)
		return recorded.Manifest == actual.Manifest && recorded.ManifestSHA256 == actual.ManifestSHA256 &&
			recorded.Patch == actual.Patch && recorded.PatchSHA256 == actual.PatchSHA256
	}
	if !slices.EqualFunc(s.Receipt.Patches, r.Patches(), same) {
		findings = append(findings, findingf("patches-differ", project.Shown(project.Receipt), "lists other patches than %s holds, or in another order",
			project.Shown(project.PatchesFolder)))
	}
	origin := r.Origin()
	if origin.Source != s.Receipt.Source || origin.Source == recipe.NPM && "v"+origin.Ref != s.Receipt.ReleaseTag {
		findings = append(findings, findingf("receipt-differs", project.Shown(project.Receipt), "is for %s, but %s names %s from %s",
			s.Label(), project.Shown(project.Recipe), origin.Ref, origin.Source))
	}
	return findings
}
