package snapshot

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/receipt"
)

// Reproduce is the stage that runs the recipe again. It is what catches a
// document and a receipt that were forged together.
func (s *Snapshot) Reproduce(ctx context.Context) checks.Stage {
	findings, err := s.reproduce(ctx)
	summary := fmt.Sprintf("the recipe, with %s, gives the same bytes", count(len(s.Receipt.Patches), "patch"))
	return checks.NewStage("reproduce", summary, findings, err)
}

func (s *Snapshot) reproduce(ctx context.Context) ([]checks.Finding, error) {
	r, err := s.Recipe()
	if err != nil {
		return nil, err
	}
	run, err := r.Run(ctx)
	if err != nil {
		return nil, err
	}
	if len(run.Refusals) > 0 {
		return FindingsOf(run.Refusals), nil
	}
	fresh, err := newDraft(r, run)
	if err != nil {
		return nil, err
	}
	return slices.Concat(compareDocuments(s.files[project.Document], run.Document), compareReceipts(s, fresh.receipt)), nil
}

func compareDocuments(kept, produced []byte) []checks.Finding {
	name := project.Shown(project.Document)
	switch {
	case bytes.Equal(kept, produced):
		return nil
	case onlyLineEndings(kept, project.Sum(produced)):
		return []checks.Finding{findingf("line-endings", name, "differs from what the recipe produces only in its line endings")}
	}
	same := 0
	for same < min(len(kept), len(produced)) && kept[same] == produced[same] {
		same++
	}
	line := 1 + bytes.Count(kept[:same], []byte("\n"))
	return []checks.Finding{findingf("document-differs", name, "is not what the recipe produces; first at line %d, which has %q for %q",
		line, excerpt(kept, same), excerpt(produced, same)).At(line)}
}

// excerpt returns the part of a line around an offset.
func excerpt(text []byte, offset int) []byte {
	const reach = 60
	start := max(bytes.LastIndexByte(text[:offset], '\n')+1, offset-reach)
	line, _, _ := bytes.Cut(text[start:min(len(text), offset+reach)], []byte("\n"))
	return bytes.TrimSpace(line)
}

// compareReceipts covers every field that a run of the recipe decides.
func compareReceipts(s *Snapshot, fresh *receipt.Receipt) (findings []checks.Finding) {
	kept := s.Receipt
	check := func(field, recorded, actual string) {
		// An adopted receipt holds only what its tool recorded.
		if recorded != actual && (recorded != "" || kept.AdoptedFrom == "") {
			findings = append(findings, findingf("receipt-differs", project.Shown(project.Receipt), "%s is %.200q, but the recipe gives %.200q", field, recorded, actual).
				At(s.lineOf(project.Receipt, field)))
		}
	}
	check("source", kept.Source, fresh.Source)
	check("version", kept.Version, fresh.Version)
	check("releaseTag", kept.ReleaseTag, fresh.ReleaseTag)
	check("upstreamCommit", kept.UpstreamCommit, fresh.UpstreamCommit)
	check("rawDocumentSha256", kept.RawDocumentSHA256, fresh.RawDocumentSHA256)
	check("generatedBaselineSha256", kept.GeneratedBaselineSHA256, fresh.GeneratedBaselineSHA256)
	check("normalizedDocumentSha256", kept.NormalizedDocumentSHA256, fresh.NormalizedDocumentSHA256)

	was, is := kept.Toolchain, fresh.Toolchain
	check("lockfileSha256", was.LockfileSHA256, is.LockfileSHA256)
	check("driverSha256", was.DriverSHA256, is.DriverSHA256)
	check("bunVersion", was.BunVersion, is.BunVersion)
	check("bunWanted", was.BunWanted, is.BunWanted)
	check("packages", spelled(was.Packages), spelled(is.Packages))
	check("steps", spelled(was.Steps), spelled(is.Steps))
	if was.ServerPlatform == is.ServerPlatform { // each platform has its own binary
		check("serverSha256", was.ServerSHA256, is.ServerSHA256)
	}

	check("the number of patches", fmt.Sprint(len(kept.Patches)), fmt.Sprint(len(fresh.Patches)))
	for i := range min(len(kept.Patches), len(fresh.Patches)) {
		was, is := kept.Patches[i], fresh.Patches[i]
		for _, path := range differingPaths(was.Preimages, is.Preimages) {
			recorded, _ := hashOf(was.Preimages, path)
			actual, _ := hashOf(is.Preimages, path)
			check(fmt.Sprintf("the preimage of %s for %s", path, was.Patch), recorded, actual)
		}
		check("the effect of "+was.Patch, spelled(was.Effect), spelled(is.Effect))
	}
	return findings
}

// spelled returns a part of a receipt as JSON, and nothing if it is absent.
func spelled[T any](part T) string {
	data, _ := json.Marshal(part) // receipts hold only strings, numbers and lists
	if text := string(data); text != "null" && text != "[]" {
		return text
	}
	return ""
}
