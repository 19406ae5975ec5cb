package snapshot

import (
	"fmt"
	"path"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/receipt"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

// A draft is a snapshot whose receipt is still being filled in.
type draft struct {
	receipt  *receipt.Receipt
	document *contract.Document
	files    project.Files
}

// newDraft records what one successful run of a recipe decides.
func newDraft(r *recipe.Recipe, run *recipe.Result) (*draft, error) {
	d := &draft{receipt: withLists(run.Receipt), files: r.Files()}
	var err error
	if d.receipt.Inputs, err = r.Inputs(); err != nil {
		return nil, err
	}
	if d.document, err = contract.Parse("the generated document", run.Document); err != nil {
		return nil, fmt.Errorf("the recipe did not produce a usable document: %v", err) //nolint:errorlint // upstream's fault, not bad input
	}
	d.files[project.Document] = run.Document
	d.receipt.GeneratedBaselineSHA256 = project.Sum(run.Baseline)
	d.receipt.NormalizedDocumentSHA256 = project.Sum(run.Document)
	recordStatistics(d.receipt, d.document)

	before := run.Baseline
	for _, applied := range run.Patches {
		patch := patchRecord(applied.Patch)
		patch.Preimages = applied.Preimages
		if patch.Effect, err = restore.EffectOf(before, applied.Document); err != nil {
			return nil, fmt.Errorf("the document after %s: %w", patch.Patch, err)
		}
		d.receipt.Patches = append(d.receipt.Patches, patch)
		before = applied.Document
	}
	return d, nil
}

// withLists gives a new receipt lists that are written as [], not as null.
func withLists(r receipt.Receipt) *receipt.Receipt {
	r.AddedOperations, r.RemovedOperations, r.ChangedOperations = []string{}, []string{}, []string{}
	r.Patches, r.WatchedSources, r.Acknowledged = []receipt.Patch{}, []receipt.WatchedSource{}, []receipt.Acknowledgement{}
	r.Conformance = notRun()
	return &r
}

func patchRecord(p recipe.Patch) receipt.Patch {
	return receipt.Patch{
		Manifest: p.Manifest, ManifestSHA256: p.ManifestSHA256, Patch: p.File, PatchSHA256: p.SHA256,
	}
}

func (d *draft) recordWatches(observations []sourcewatch.Observation) {
	for _, o := range observations {
		watched := receipt.WatchedSource{Path: o.CurrentPath(), SHA256: o.SHA256, Anchors: []receipt.Anchor{}}
		for _, anchor := range o.Anchors {
			watched.Anchors = append(watched.Anchors, receipt.Anchor{Text: anchor.Text, Matched: len(anchor.Lines) > 0})
		}
		d.receipt.WatchedSources = append(d.receipt.WatchedSources, watched)
	}
}

// seal writes SNAPSHOT.md, the output manifest and then the receipt itself.
func (d *draft) seal() (err error) {
	d.files[project.Summary] = []byte(summaryOf(d.receipt))
	generated := project.Files{}
	for name, data := range d.files {
		if name == project.Document || name == project.Summary || path.Dir(name) == project.AdoptedFolder {
			generated[name] = data
		}
	}
	d.receipt.Generated = hashes(generated)
	d.files[project.Receipt], err = d.receipt.Marshal()
	return err
}

func summaryOf(r *receipt.Receipt) string {
	var b strings.Builder
	b.WriteString("# Accepted snapshot\n\n" +
		"ocsnap writes this file, `openapi.json` and `receipt.json`. Check them with `ocsnap verify`,\n" +
		"and change them with `ocsnap prepare`, `ocsnap review` and `ocsnap apply`.\n\n" +
		"| Fact | Value |\n|---|---|\n")
	row := func(fact, value string) {
		if value != "" {
			fmt.Fprintf(&b, "| %s | `%s` |\n", fact, strings.NewReplacer("|", `\|`, "`", "'").Replace(value))
		}
	}
	row("Source", r.Source)
	row("Release tag", r.ReleaseTag)
	row("Commit", r.UpstreamCommit)
	row("bun", r.Toolchain.BunVersion)
	row("Operations", fmt.Sprint(r.OperationCount))
	row("Schema components", fmt.Sprint(r.ComponentCount))
	row("Baseline SHA-256", r.GeneratedBaselineSHA256)
	row("Document SHA-256", r.NormalizedDocumentSHA256)
	for _, patch := range r.Patches {
		row("Restore patch", patch.Patch)
	}
	if r.Previous != nil {
		row("Previous snapshot", revisionName(r.Previous.ReleaseTag, r.Previous.UpstreamCommit))
	}
	if IsStale(r) {
		b.WriteString("\nThe document that upstream committed is stale: its generator produces another.\n")
	}
	b.WriteString("\n`openapi.json` is derived from opencode, which is under the MIT licence.\n")
	return b.String()
}

// IsStale reports whether upstream committed a document that its own generator
// does not produce.
func IsStale(r *receipt.Receipt) bool {
	return r.RawDocumentSHA256 != "" && r.GeneratedBaselineSHA256 != "" && r.RawDocumentSHA256 != r.GeneratedBaselineSHA256
}
