package main

import (
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) prepareCommand() *cobra.Command {
	var bun string
	cmd := &cobra.Command{
		Use:   "prepare [REF]",
		Short: "Produce a candidate snapshot and its receipt under .ocsnap/",
		Long: `Run the recipe at another upstream revision, and keep the result as a candidate under .ocsnap/.
It never touches spec/.

REF is a version, a git ref, or latest for the newest release. Without one it stays at the accepted
revision; that is how a new patch or any other edit of the recipe gets into the receipt.

It exits 1 if the recipe is refused, as when upstream has repaired what a patch repairs.`,
		Example: `  ocsnap prepare 2.1.4
  ocsnap prepare latest --format json
  ocsnap prepare`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			change, err := a.project().Prepare(cmd.Context(), strings.Join(args, ""), bun)
			if err != nil {
				return err
			}
			return a.showChange(change)
		},
	}
	cmd.Flags().StringVar(&bun, "bun", "", "for the git source, run bun `VERSION` in place of the one upstream names")
	return cmd
}
