package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/explore"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) exploreCommand() *cobra.Command {
	var f conformFlags
	var o explore.Options
	cmd := &cobra.Command{
		Use:   "explore",
		Short: "Look for faults that no case was written for",
		Long: `Launch opencode 2.x in a seal, and play random sequences of operations against it: with ids from
earlier answers, model turns, interrupts and calls at once. The document and the invariants judge them,
and a 5xx, a hang or a lost server fails too. What a tolerance of the server names is only counted.

Each failure is confirmed on a fresh server, shrunk, and written as a case file for 'conform --cases'.
The same seed gives the same sequences. No generated value reaches a shell, a file or the network.

Exits 1 on a failure, and 3 if the server did not start or the run was interrupted, which keeps its files.`,
		Example: `  ocsnap explore --for 5m --seed 7 --out found
  ocsnap explore --server 2.2.5 --spec served --sequences 100`,
		Annotations: formats("markdown"),
		Args:        cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch given := cmd.Flags().Changed; {
			case o.For <= 0:
				return badinput.Errorf("--for %s: must be positive", o.For)
			case given("sequences") && o.Sequences <= 0:
				return badinput.Errorf("--sequences %d: must be positive", o.Sequences)
			case o.Shrink < 0:
				return badinput.Errorf("--shrink %s: must not be negative", o.Shrink)
			case f.out == "":
				return badinput.Errorf("--out: name a folder")
			case given("sequences") && !given("for"):
				o.For = 0
			}
			if o.Options, err = a.conformOptions(cmd.Context(), f); err != nil {
				return err
			}
			if err := a.makeOut(f.out); err != nil {
				return err
			}
			o.Out = a.path(f.out)
			result, err := explore.Run(cmd.Context(), o)
			if err != nil {
				return err
			}
			if err := show(a, report.Exploration(*result)); err != nil {
				return err
			}
			if result.Outcome == runfile.Error {
				return errUndecided
			}
			return verdict(result.Outcome == runfile.Pass)
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&o.For, "for", time.Minute, "start no sequence after this `DURATION`")
	flags.IntVar(&o.Sequences, "sequences", 0, "play the first `N` sequences of the seed; without --for, however long they take")
	flags.Uint64Var(&f.Seed, "seed", suite.DefaultSeed, "draw the sequences from the seed `N`")
	flags.StringVar(&f.out, "out", "explored", "write a case file for each failure to `DIR`")
	flags.DurationVar(&o.Shrink, "shrink", time.Minute, "shrink a failure for at most this `DURATION`, by which the run may also outlast --for")
	flags.StringVar(&f.Server, "server", "", "launch this `VERSION|PATH` (default: the snapshot's server)")
	flags.StringVar(&f.spec, "spec", "", "check against this `FILE|served|builtin` (default: the accepted snapshot)")
	flags.StringVar(&f.tolerances, "tolerances", "", "take tolerances from `FILE|builtin|none` (default: spec/tolerances.json)")
	flags.DurationVar(&f.Patience, "timeout", 30*time.Second, "wait this long for each answer or event")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "list the event types, and the operations that had no success")
	return cmd
}
