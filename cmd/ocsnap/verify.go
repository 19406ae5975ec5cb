package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/conform/suite"
)

func (a *app) verifyCommand() *cobra.Command {
	var reproduce bool
	cmd := &cobra.Command{
		Use:   "verify",
		Short: "Check spec/ against its receipt",
		Long: `Check spec/ against its receipt, offline: every file's hash, the patches and their repairs, the
watch list, the committed gitlink, and the pins and rows of curation.json. It also reads
the case files, for mistakes, and holds your corrections to their evidence. It says what it did not check.

--reproduce also runs the recipe and reads the watched sources again, which catches a document and
a receipt that were forged together.

A spec/ folder in the .NET SDK's formats is checked as it stands.`,
		Example: `  ocsnap verify
  ocsnap verify --reproduce --format json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			from, err := suite.In(cmd.Context(), a.dir)
			if err == nil {
				err = from.Verify()
			}
			if err != nil {
				return err
			}
			result, err := a.project().Verify(cmd.Context(), reproduce)
			if err != nil {
				return err
			}
			result = from.WithCorrections(cmd.Context(), result, 0)
			if err := show(a, result); err != nil {
				return err
			}
			return conclude(result)
		},
	}
	cmd.Flags().BoolVar(&reproduce, "reproduce", false, "also run the recipe again, and compare")
	return cmd
}
