package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
)

func (a *app) crosscheckCommand() *cobra.Command {
	var other recipe.Origin
	var npm, server bool
	cmd := &cobra.Command{
		Use:   "crosscheck --git URL | --npm | --server",
		Short: "Check that another source gives the accepted release's baseline",
		Long: `Produce the accepted release's document from another source, without patches, and compare it with
the receipt's baseline. An npm release names no commit, so this is what ties it to one.`,
		Example: `  ocsnap crosscheck --git https://github.com/anomalyco/opencode.git
  ocsnap crosscheck --server`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case npm:
				other.Source = recipe.NPM
			case server:
				other.Source = recipe.Server
			default:
				other.Source = recipe.Git
			}
			result, err := gate.Crosscheck(cmd.Context(), a.project(), other)
			if err != nil {
				return err
			}
			if err := show(a, result); err != nil {
				return err
			}
			return conclude(result)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&other.URL, "git", "", "compare with the release's tag in the repository at `URL`")
	flags.BoolVar(&npm, "npm", false, "compare with the npm release")
	flags.BoolVar(&server, "server", false, "compare with what the released server serves")
	flags.StringVar(&other.Ref, "ref", "", "compare with `REF` in place of the accepted release")
	flags.StringVar(&other.Bun, "bun", "", "with --git, run bun `VERSION` in place of the one upstream names")
	cmd.MarkFlagsOneRequired("git", "npm", "server")
	cmd.MarkFlagsMutuallyExclusive("git", "npm", "server")
	cmd.MarkFlagsMutuallyExclusive("bun", "npm", "server")
	return cmd
}
