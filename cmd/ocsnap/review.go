package main

import (
	"github.com/spf13/cobra"
)

func init() { commands = append(commands, (*app).reviewCommand) }

func (a *app) reviewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "review [CANDIDATE]",
		Short: "Show what accepting a candidate would change",
		Long: `Show what accepting a candidate would change, what must be acknowledged, and the apply line that does it.

CANDIDATE is an id, the start of one, or a release; the default is the one prepared last.`,
		Example: `  ocsnap review
  ocsnap review 2.1.4 --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			candidate, err := a.intactCandidate(args)
			if err != nil {
				return err
			}
			review, err := a.project().Review(cmd.Context(), candidate)
			if err != nil {
				return err
			}
			a.format = "json"
			return show(a, review, nil)
		},
	}
}
