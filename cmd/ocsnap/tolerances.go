package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/conform/draft"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) tolerancesCommand() *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:   "tolerances",
		Short: "List, draft and prune recorded tolerances",
		Long: `List the project's tolerances. Each excuses one exact mismatch of a case on
stated server versions, and fails once that mismatch stops occurring.`,
		Example: `  ocsnap tolerances
  ocsnap tolerances draft report/run.json`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			set, err := a.project().ReadTolerances(cmd.Context(), a.path(file))
			if err != nil {
				return err
			}
			return show(a, report.Tolerances{Tolerances: set.Tolerances})
		},
	}
	cmd.PersistentFlags().StringVar(&file, "file", project.Shown(project.Tolerances), "the `FILE` of tolerances")
	cmd.AddCommand(&cobra.Command{
		Use:   "draft RUN.json",
		Short: "Record a run's server, with a draft for each mismatch that failed it",
		Long: `Record the server version of a saved run. It keeps the tolerances that it was
judged against, less the fixed ones, and gets a draft for each mismatch that
failed the run. A draft has a blank reason, and no run accepts the file until a
person has written it. Where the same mismatch of the same case already has a
reason, the version is added to that tolerance instead.`,
		Example: "  ocsnap tolerances draft report/run.json",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return a.editTolerances(cmd, file, args, draft.Add) },
	}, &cobra.Command{
		Use:   "prune [RUN.json]",
		Short: "Remove the tolerances that are retired, or that a run found stale",
		Long: `Bring the file up to this ocsnap: remove the tolerances that it has retired, and
add those that its new checks bring. Given a saved run, also take its server
version off each tolerance that it found stale, and remove those that are left
with no version.`,
		Example: `  ocsnap tolerances prune
  ocsnap tolerances prune report/run.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.editTolerances(cmd, file, args, draft.Prune) },
	})
	return cmd
}

func (a *app) editTolerances(cmd *cobra.Command, file string, args []string, edit func(*tolerance.Set, *runfile.Run) tolerance.Change) error {
	known, err := suite.Known()
	if err != nil {
		return err
	}
	run := &runfile.Run{}
	if len(args) > 0 {
		if run, err = runfile.Read(a.path(args[0])); err != nil {
			return err
		}
	}
	var change tolerance.Change
	err = a.project().EditTolerances(cmd.Context(), a.path(file), func(stored tolerance.Set) tolerance.Set {
		set := known.Update(stored)
		change = edit(&set, run).After(set)
		return set
	})
	if err != nil {
		return err
	}
	return show(a, report.ToleranceChange{Change: change, File: file})
}
