package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/conform/draft"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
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
			all, err := a.project().ReadTolerances(cmd.Context(), a.path(file))
			if err != nil {
				return err
			}
			type list struct {
				Tolerances []tolerance.Tolerance `json:"tolerances"`
			}
			return show(a, list{all}, func(w io.Writer, l list) error { return report.TolerancesText(w, l.Tolerances) })
		},
	}
	cmd.PersistentFlags().StringVar(&file, "file", project.Shown(project.Tolerances), "the `FILE` of tolerances")
	editWith := func(edit func(draft.Editor, *runfile.Run) (draft.Change, error)) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			run, err := runfile.Read(a.path(args[0]))
			if err != nil {
				return err
			}
			change, err := edit(func(change func([]tolerance.Tolerance) []tolerance.Tolerance) error {
				return a.project().EditTolerances(cmd.Context(), a.path(file), change)
			}, run)
			if err != nil {
				return err
			}
			return show(a, change, func(w io.Writer, c draft.Change) error { return report.ToleranceChangeText(w, file, c) })
		}
	}
	cmd.AddCommand(&cobra.Command{
		Use:   "draft RUN.json",
		Short: "Draft a tolerance for each mismatch that failed a run",
		Long: `Draft a tolerance for each mismatch that failed a saved run. A draft has a blank
reason, and no run accepts the file until a person has written it. Where the
same mismatch of the same case already has a reason, the run's server version is
added to that tolerance instead.`,
		Example: "  ocsnap tolerances draft report/run.json",
		Args:    cobra.ExactArgs(1),
		RunE:    editWith(draft.Add),
	}, &cobra.Command{
		Use:   "prune RUN.json",
		Short: "Retire the tolerances that a run found stale",
		Long: `Take a saved run's server version off each tolerance that it found stale, and
remove those that are left with no version.`,
		Example: "  ocsnap tolerances prune report/run.json",
		Args:    cobra.ExactArgs(1),
		RunE:    editWith(draft.Prune),
	})
	return cmd
}
