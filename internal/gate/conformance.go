package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/standin"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// conform takes the project's tolerances for a candidate too, so that they can
// be written before it is accepted.
func conform(ctx context.Context, s, accepted *snapshot.Snapshot, server standin.Choice, o Options) (*runfile.Run, error) {
	document, err := s.Document()
	if err != nil {
		return nil, err
	}
	tolerances, err := suite.Updated(accepted.Tolerances())
	if err != nil {
		return nil, err
	}
	return server.Run(ctx, runner.Options{
		Document: runner.NewDocument(document, "openapi.json of "+s.Label(), s.DocumentBytes()).At(s.DocumentPath),
		Cases:    o.own.Beside(suite.Cases), Tolerances: tolerances, Run: o.Run, Slow: o.Slow, Seed: suite.DefaultSeed, Declined: declined(s),
	})
}

// declined returns nothing where the rows cannot be read, which an earlier stage reports.
func declined(s *snapshot.Snapshot) []string {
	rows, document, err := s.Curation()
	if err != nil {
		return nil
	}
	return rows.DeclinedRoutes(document)
}

func conformanceStage(run *runfile.Run, err error) checks.Stage {
	const name = snapshot.ConformanceStage
	switch {
	case err != nil:
		return checks.NewStage(name, "", nil, err)
	case run.Verdict() == runfile.Error:
		return checks.NewStage(name, "", nil, undecided(run))
	}
	var findings []checks.Finding
	for _, c := range run.Cases {
		if c.Outcome == runfile.Fail {
			findings = append(findings, checks.Finding{Rule: "case-failed", Subject: c.ID, Message: failure(c)})
		}
	}
	n := run.Summary
	cases := fmt.Sprintf("%d passed, %d tolerated, %d skipped", n.Pass, n.Tolerated, n.Skipped)
	if run.Scope != nil {
		cases += fmt.Sprintf(", %d left out", n.LeftOut)
	}
	summary := fmt.Sprintf("opencode %s: %s; %d of %d operations (seal: %s)", run.Server.Version, cases, n.OperationsSucceeded, n.Operations, run.Seal)
	return checks.NewStage(name, summary, findings, nil)
}

// failure gives the first reason; the run has them all.
func failure(c runfile.Case) string {
	var reasons []string
	for _, mismatch := range c.Mismatches {
		if mismatch.Tolerance == nil {
			reasons = append(reasons, mismatch.Message)
		}
	}
	for _, stale := range c.Stale {
		reasons = append(reasons, fmt.Sprintf("the tolerance for %q is no longer needed; remove it from %s", stale.Mismatch, project.Shown(project.Tolerances)))
	}
	switch len(reasons) {
	case 0:
		return c.Reason
	case 1:
		return reasons[0]
	}
	return fmt.Sprintf("%s (and %d more)", reasons[0], len(reasons)-1)
}

func undecided(run *runfile.Run) error {
	if run.Aborted != "" {
		return errors.New(run.Aborted)
	}
	for _, c := range run.Cases {
		if c.Outcome == runfile.Error {
			return fmt.Errorf("%d of the cases could not be set up, first %s: %s", run.Summary.Error, c.ID, c.Reason)
		}
	}
	return errors.New("every case was skipped, so nothing was checked")
}
