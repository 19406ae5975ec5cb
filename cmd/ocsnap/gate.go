package main

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/report"
)

// newest is the value of --candidate when it is given none.
const newest = "newest"

type gateFlags struct {
	gate.Options
	candidate, out string
}

func (a *app) gateCommand() *cobra.Command {
	var f gateFlags
	cmd := &cobra.Command{
		Use:   "gate [--candidate [CANDIDATE]]",
		Short: "Run the whole pipeline over the accepted snapshot",
		Long: `Run the whole pipeline over the accepted snapshot. Later stages still run after a finding.

  reproduce     the recipe gives the same bytes again
  receipt       spec/ matches its receipt
  fingerprints  the pins and rows of curation.json fit the document
  sourcewatch   the watched upstream files are as pinned
  corrections   yours, if any, have their evidence and targets
  conformance   the real server keeps the document

It exits 1 if any stage has a finding, and otherwise 3 if one could not decide. With a warm cache
it needs no network.

--candidate gates a candidate instead, and keeps the verdict for review and apply. Only a run of
all its cases on its own server, or its stand-in, can pass there.

If upstream has published no server for the release, it exits 2 and offers the nearest. --stand-in
takes one, and stores it in spec/stand-in.json: at once, or for a candidate when that is applied.`,
		Example: `  ocsnap gate
  ocsnap gate --out report
  ocsnap gate --candidate`,
		Annotations: formats(runFormats...),
		Args: func(cmd *cobra.Command, args []string) error {
			if f.candidate == newest {
				return cobra.MaximumNArgs(1)(cmd, args)
			}
			return cobra.NoArgs(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error { return a.gate(cmd.Context(), f, args) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.candidate, "candidate", "", "gate `CANDIDATE`, by default the one prepared last")
	flags.Lookup("candidate").NoOptDefVal = newest
	flags.StringVar(&f.out, "out", "", outUsage)
	flags.StringVar(&f.Server, "server", "", "run the cases against `VERSION|PATH` (default: the snapshot's server)")
	flags.StringVar(&f.StandIn, "stand-in", "", "for a release that has no server, run `VERSION` from now on")
	flags.StringSliceVar(&f.Run, "run", nil, "run only the cases that match `PATTERN`; repeatable")
	flags.BoolVar(&f.Slow, "slow", false, "also run the cases that wait out real timers")
	cmd.MarkFlagsMutuallyExclusive("server", "stand-in")
	return cmd
}

func (a *app) gate(ctx context.Context, f gateFlags, args []string) error {
	if err := a.makeOut(f.out); err != nil {
		return err
	}
	if f.Server != "" && filepath.Base(f.Server) != f.Server {
		f.Server = a.path(f.Server)
	}
	result, err := a.runGate(ctx, f, args)
	if err != nil {
		return err
	}
	r := report.Of(result)
	if err := a.saveAndPrint(a.runFiles(f.out, r, result.Run), r); err != nil {
		return err
	}
	return conclude(result.Verdict)
}

func (a *app) runGate(ctx context.Context, f gateFlags, args []string) (gate.Result, error) {
	if f.candidate == "" {
		return gate.Accepted(ctx, a.project(), f.Options)
	}
	if f.candidate != newest {
		args = []string{f.candidate}
	}
	candidate, err := a.intactCandidate(args)
	if err != nil {
		return gate.Result{}, err
	}
	return gate.Candidate(ctx, a.project(), candidate, f.Options)
}
