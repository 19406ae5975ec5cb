// Package gate runs the whole pipeline over a snapshot, in five stages:
// reproduce, receipt, fingerprints, sourcewatch and conformance. Each stage
// runs whatever became of those before it.
package gate

import (
	"context"
	"fmt"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// Options narrow or widen the conformance stage.
type Options struct {
	// Server is a version or a path; the default is the snapshot's release.
	Server string
	// Run holds patterns of the cases to run; the default is all.
	Run  []string
	Slow bool
}

// A Result is the verdict with the conformance run behind its last stage.
type Result struct {
	checks.Verdict
	Candidate string `json:"candidate,omitempty"`
	// Conformance counts the run. Both are nil if no server ran.
	Conformance *runfile.Summary `json:"conformance,omitempty"`
	Run         *runfile.Run     `json:"-"`
}

// Accepted gates a project's accepted snapshot.
func Accepted(ctx context.Context, p snapshot.Project, o Options) (Result, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Result{}, err
	}
	result, err := stages(ctx, accepted, accepted, o)
	result.record()
	return result, err
}

// Candidate gates a candidate, and keeps its conformance run for the review
// beside one of the accepted snapshot. Only the candidate's counts for the verdict.
func Candidate(ctx context.Context, p snapshot.Project, c *snapshot.Candidate, o Options) (Result, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Result{}, err
	}
	result, err := stages(ctx, c.Snapshot, accepted, o)
	if err != nil {
		return Result{}, err
	}
	result.Candidate = c.ID
	result.Snapshot = fmt.Sprintf("candidate %s, %s", c.ID, result.Snapshot)

	var before *runfile.Run
	if result.Run != nil {
		progress.Printf(ctx, "running the same cases on the accepted snapshot, %s", accepted.Label())
		o.Server = ""
		if before, err = conform(ctx, accepted, accepted, o); err != nil {
			result.leaveOpen("the accepted snapshot", "its conformance, for the review to compare with: %v", err)
		}
	}
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result.record()
	return result, saveRuns(p, c, before, result.Run)
}

func stages(ctx context.Context, s, accepted *snapshot.Snapshot, o Options) (Result, error) {
	done := []checks.Stage{s.Reproduce(ctx), s.CheckReceipt(ctx), s.CheckCuration(), s.CheckWatches(ctx)}
	run, err := conform(ctx, s, accepted, o)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result := Result{Verdict: checks.NewVerdict(s.Label(), append(done, conformanceStage(run, err))...), Run: run}
	if run != nil {
		result.Conformance = &run.Summary
	}
	if len(o.Run) > 0 {
		result.leaveOpen("conformance", "the cases that do not match %s", strings.Join(o.Run, ", "))
	}
	if run != nil && run.Server.Version != s.Receipt.Version {
		result.leaveOpen("conformance", "the snapshot's own server: the cases ran against %s", run.Server.Version)
	}
	return result, nil
}

// record puts the finished verdict in the run, from which reports are rendered.
func (r Result) record() {
	if r.Run != nil {
		r.Run.Gate = &r.Verdict
	}
}

func (r *Result) leaveOpen(subject, format string, args ...any) {
	r.Unchecked = append(r.Unchecked, checks.Finding{Rule: "unchecked", Subject: subject, Message: fmt.Sprintf(format, args...)})
}
