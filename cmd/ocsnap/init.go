package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

type initFlags struct {
	origin      recipe.Origin
	npm, server string
	adopt       bool
}

func (a *app) initCommand() *cobra.Command {
	var f initFlags
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Make spec/ and accept the first snapshot",
		Long: `Make spec/ and accept the first snapshot, from an npm release, a git commit or a server.

It takes the built-in Restore patches whose defect is present, selects every operation, pins the
WebSocket ones, starts the source watch, and adds entries to .gitattributes and .gitignore.
It overwrites nothing.

--adopt converts a spec/ folder in the .NET SDK's formats instead, offline, and keeps the files that
it replaces in spec/adopted/.`,
		Example: `  ocsnap init --npm 2.1.2
  ocsnap init --git https://github.com/anomalyco/opencode.git --ref v2.1.4
  ocsnap init --server 2.2.5
  ocsnap init --adopt`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			change, err := a.initialise(cmd, f)
			if err != nil {
				return err
			}
			return a.showChange(change)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.npm, "npm", "", "generate from the npm release `VERSION`, or latest")
	flags.StringVar(&f.origin.URL, "git", "", "generate from the repository at `URL`: a remote, a path or a submodule")
	flags.StringVar(&f.origin.Ref, "ref", "", "with --git, the tag, branch or commit `REF`")
	flags.StringVar(&f.server, "server", "", "take the document that the server `VERSION|PATH` serves")
	flags.BoolVar(&f.adopt, "adopt", false, "convert the .NET SDK's spec/ folder; --git names its upstream")
	flags.BoolVar(&f.origin.NoPatches, "no-patches", false, "take no built-in Restore patch")
	flags.StringVar(&f.origin.Bun, "bun", "", "with --git, run bun `VERSION` in place of the one upstream names")
	flags.BoolVar(&f.origin.AllowUntagged, "allow-untagged", false, "with --git, accept commits that have no release tag")
	flags.StringVar(&f.origin.Template, "recipe", "", "start from the settings in `FILE`, a recipe.json, as for another upstream layout")
	cmd.MarkFlagsOneRequired("npm", "git", "server", "adopt")
	for _, gitOnly := range []string{"git", "ref", "bun", "allow-untagged"} {
		cmd.MarkFlagsMutuallyExclusive("npm", "server", gitOnly)
	}
	for _, other := range []string{"npm", "server", "ref", "bun", "allow-untagged", "no-patches", "recipe"} {
		cmd.MarkFlagsMutuallyExclusive("adopt", other)
	}
	return cmd
}

func (a *app) initialise(cmd *cobra.Command, f initFlags) (snapshot.Change, error) {
	tolerances, err := suite.TolerancesFile()
	if err != nil {
		return snapshot.Change{}, err
	}
	origin := f.origin
	switch given := cmd.Flags().Changed; {
	case f.adopt:
		return a.project().Adopt(cmd.Context(), origin.URL, tolerances)
	case given("npm"):
		origin.Source, origin.Ref = recipe.NPM, f.npm
	case given("server"):
		origin.Source, origin.Ref = recipe.Server, f.server
	case origin.Ref == "":
		return snapshot.Change{}, badinput.Errorf("--git needs --ref: a tag, a branch or a commit")
	default:
		origin.Source = recipe.Git
	}
	return a.project().Init(cmd.Context(), origin, tolerances)
}
