package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) bisectCommand() *cobra.Command {
	o := runner.Options{Seed: suite.DefaultSeed}
	var spec string
	cmd := &cobra.Command{
		Use:   "bisect --run PATTERN FROM TO",
		Short: "Find the release in which a case changed",
		Long: `Search the published server releases from FROM to TO for the two neighbours between which a
conformance case changes outcome. It needs no project, and uses no tolerances.

A release that cannot be downloaded or launched, or on which the case is skipped or cannot be set
up, is stepped over and named.

Exits 0 when it finds the change, 1 if both ends behave alike, and 3 if too few releases could be judged.`,
		Example: `  ocsnap bisect --run v1/event/instance 1.15.0 1.18.29`,
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(o.Run) == 0 {
				return badinput.Errorf("name a case with --run PATTERN; `ocsnap conform --list` shows them")
			}
			o.Server = args[0] // so that a project need not have one
			options, err := a.conformOptions(cmd.Context(), conformFlags{Options: o, spec: spec, tolerances: suite.None})
			if err != nil {
				return err
			}
			found, err := gate.Bisect(cmd.Context(), args[0], args[1], options)
			if err != nil {
				return err
			}
			if err := show(a, report.Bisection(found)); err != nil {
				return err
			}
			return verdict(found.After != "")
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&o.Run, "run", nil, "follow the cases that match `PATTERN`; repeatable")
	flags.StringVar(&spec, "spec", suite.Served, "check each release against this `FILE|served`")
	flags.BoolVar(&o.Slow, "slow", false, "also run the cases that wait out real timers")
	flags.DurationVar(&o.Patience, "timeout", 30*time.Second, "wait this long for each answer or event")
	return cmd
}
