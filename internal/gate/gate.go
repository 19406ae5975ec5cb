// Package gate runs the whole pipeline over a snapshot, in five stages:
// reproduce, receipt, fingerprints, sourcewatch and conformance. Each stage
// runs whatever became of those before it. A project with corrections of its own
// has a stage for them before the last.
package gate

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/standin"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// Options narrow or widen the conformance stage.
type Options struct {
	// Server is a version or a path; the default is the snapshot's release.
	Server string
	// StandIn is a version to run for a snapshot that has no server, now and from now on.
	StandIn string
	// Run holds patterns of the cases to run; the default is all.
	Run  []string
	Slow bool

	own     suite.Own // the project's case files
	nearest bool      // take the nearest stand-in without asking
}

// A Result is the verdict with the conformance run behind its last stage.
type Result struct {
	checks.Verdict
	Candidate string `json:"candidate,omitempty"`
	// Server and Seal are the run's, and StandIn says that it is not the snapshot's own.
	Server  string `json:"server,omitempty"`
	StandIn bool   `json:"standIn,omitempty"`
	Seal    string `json:"seal,omitempty"`
	// Conformance counts the run. Both are nil if no server ran.
	Conformance *runfile.Summary `json:"conformance,omitempty"`
	Run         *runfile.Run     `json:"-"`
	// Kept is what review and apply will go by, for a candidate.
	Kept *snapshot.Verdict `json:"-"`

	foreign bool // the snapshot has a server, and another ran
}

// Accepted gates a project's accepted snapshot.
func Accepted(ctx context.Context, p snapshot.Project, o Options) (Result, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Result{}, err
	}
	if o.own, err = suite.OwnOf(p.Dir, accepted); err != nil {
		return Result{}, err
	}
	wish := standin.Wish{Server: o.Server}
	if wish.Stored, err = accepted.StandIn(); err != nil {
		return Result{}, err
	}
	if o.StandIn != "" {
		if wish.Stored, err = standin.Named(ctx, accepted, o.StandIn); err != nil {
			return Result{}, err
		}
		if err := p.SetStandIn(ctx, wish.Stored); err != nil {
			return Result{}, err
		}
	}
	result, err := stages(ctx, accepted, accepted, wish, o)
	if result.Run != nil && wish.Stored.Server != "" && o.Server == "" && !result.StandIn {
		last := &result.Stages[len(result.Stages)-1]
		last.Warnings = append(last.Warnings, checks.Finding{
			Rule: "stand-in-unused", Subject: project.Shown(project.StandIn), Place: checks.Place{File: project.Shown(project.StandIn)},
			Message: fmt.Sprintf("is not used, since %s has a server of its own", accepted.Revision()), Advice: "delete it",
		})
	}
	if err == nil {
		var from suite.Sources
		from, err = suite.In(ctx, string(p.Dir))
		result.Verdict = from.WithCorrections(ctx, result.Verdict, 1)
	}
	result.record()
	return result, err
}

// Candidate gates a candidate, and keeps the verdict for review and apply.
func Candidate(ctx context.Context, p snapshot.Project, c *snapshot.Candidate, o Options) (Result, error) {
	accepted, err := p.Accepted(ctx)
	if err != nil {
		return Result{}, err
	}
	if o.own, err = suite.OwnOf(p.Dir, accepted, c.Snapshot); err != nil {
		return Result{}, err
	}
	// One that cannot be read is about to be replaced.
	earlier, current, _ := p.VerdictOf(c, accepted)
	wish := standin.Wish{Server: o.Server, Nearest: o.nearest, Offer: "ocsnap gate --candidate " + c.ID + " --stand-in"}
	switch {
	case o.StandIn != "":
		wish.Stored, err = standin.Named(ctx, c.Snapshot, o.StandIn)
	case earlier != nil && earlier.Conformance.StandIn:
		wish.Stored = snapshot.StandIn{For: c.Revision(), Server: earlier.Conformance.Server}
	default:
		wish.Stored, err = accepted.StandIn()
	}
	if err != nil {
		return Result{}, err
	}
	result, err := stages(ctx, c.Snapshot, accepted, wish, o)
	if err != nil {
		return Result{}, err
	}
	result.Candidate = c.ID
	result.Snapshot = fmt.Sprintf("candidate %s, %s", c.ID, result.Snapshot)
	if result.Kept, err = verdictOf(result, accepted); err != nil {
		return Result{}, err
	}
	if current && !supersedes(result.Kept, earlier) {
		progress.Printf(ctx, "the review keeps the earlier run, which was whole")
		result.Kept = earlier
		result.record()
		return result, nil
	}
	before, err := compare(ctx, accepted, result.Run, o)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		result.leaveOpen("the accepted snapshot", "its conformance, for the review to compare with: %v", err)
	}
	result.record()
	return result, save(p, c, result.Kept, before, result.Run)
}

func stages(ctx context.Context, s, accepted *snapshot.Snapshot, wish standin.Wish, o Options) (Result, error) {
	early := sync.OnceValue(func() []checks.Stage {
		return []checks.Stage{s.Reproduce(ctx), s.CheckReceipt(ctx), s.CheckCuration(), s.CheckWatches(ctx)}
	})
	// The npm recipe needs one core for a few seconds, and so does a server. Any other may need the machine.
	if s.Receipt.Source == recipe.NPM {
		go early()
	} else {
		early()
	}
	var run *runfile.Run
	server, err := standin.Choose(ctx, s, wish)
	if err == nil {
		run, err = conform(ctx, s, accepted, server, o)
	}
	done := early()
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result := Result{Verdict: checks.NewVerdict(s.Label(), append(done, conformanceStage(run, err))...), Run: run, foreign: server.Foreign}
	if run != nil {
		result.Conformance, result.Server, result.StandIn, result.Seal = &run.Summary, run.Server.Version, run.StandIn != nil, run.Seal
	}
	if len(o.Run) > 0 {
		result.leaveOpen("conformance", "the cases that do not match %s", strings.Join(o.Run, ", "))
	}
	if run != nil && run.Scope != nil {
		result.leaveOpen("conformance", "the cases that are out of the project's scope: %d; 'ocsnap conform' runs all", run.Scope.LeftOut)
	}
	if run != nil && (server.Foreign || run.Server.Version != s.Receipt.Version) {
		result.leaveOpen("conformance", "the snapshot's own server: the cases ran against %s", run.Server.Version)
	}
	if result.StandIn && len(run.StandIn.Gap) > 0 {
		result.leaveOpen("conformance", "mismatches that come only of pairing that server with this document: %d", len(run.StandIn.Gap))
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
