package gate

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// Crosscheck produces the accepted release's baseline from another source, and
// compares it with the receipt's. An empty ref stands for that release.
func Crosscheck(ctx context.Context, p snapshot.Project, other recipe.Origin) (checks.Verdict, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return checks.Verdict{}, err
	}
	release := accepted.Receipt.Version
	if other.Source == recipe.Git {
		release = accepted.Receipt.ReleaseTag
	}
	if other.Ref = cmp.Or(other.Ref, release); other.Ref == "" {
		return checks.Verdict{}, badinput.Errorf("the accepted snapshot is of no release; name one with --ref")
	}
	other.NoPatches, other.AllowUntagged = true, other.Source == recipe.Git
	var findings []checks.Finding
	_, run, err := recipe.Init(ctx, p.Home(), other)
	if err == nil {
		findings = disagreements(accepted, other, run)
	}
	summary := fmt.Sprintf("%s from %s has the accepted baseline", other.Ref, other.Source)
	return checks.NewVerdict(accepted.Label(), checks.NewStage("crosscheck", summary, findings, err)), nil
}

func disagreements(accepted *snapshot.Snapshot, other recipe.Origin, run *recipe.Result) []checks.Finding {
	findings := snapshot.FindingsOf(run.Refusals)
	got, want := project.Sum(run.Baseline), accepted.Receipt.GeneratedBaselineSHA256
	if len(findings) == 0 && got != want {
		findings = append(findings, checks.Finding{
			Rule: "baseline-differs", Subject: project.Shown(project.Receipt), Place: checks.Place{File: project.Shown(project.Receipt)},
			Message: fmt.Sprintf("its baseline is %s, but %s from %s gives %s", want, other.Ref, other.Source, got),
			Advice:  "init --no-patches both sources in empty folders and diff the two documents",
		})
	}
	return findings
}
