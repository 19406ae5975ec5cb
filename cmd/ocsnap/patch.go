package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) patchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "patch",
		Short: "List, write and retire Restore patches",
		Long: `A Restore patch edits upstream's tree before the generator runs, to recover what the document lost.

These commands change spec/patches/ only. Run prepare and apply afterwards to get the change
into the snapshot; until then verify fails.`,
		Example: `  ocsnap patch list
  ocsnap patch retire sse-payloads`,
	}
	cmd.AddCommand(a.patchListCommand(), a.patchAddCommand(), a.patchEditCommand(), a.patchNewCommand(), a.patchRetireCommand())
	return cmd
}

func (a *app) patchListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the Restore patches in order, and the built-in ones not taken",
		Long: `List the Restore patches in the order in which they apply, and the built-in ones that the project
has not taken. It exits 1 if a patch does not match its manifest.`,
		Example: "  ocsnap patch list --format json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := a.acceptedRecipe(cmd.Context())
			if err != nil {
				return err
			}
			list := report.PatchList{Patches: r.Patches(), Builtins: []recipe.Patch{}, Refusals: append([]recipe.Refusal{}, r.Check(nil)...)}
			for _, builtin := range recipe.Builtins() {
				if _, err := r.WithBuiltin(builtin.Name); err == nil {
					list.Builtins = append(list.Builtins, builtin)
				}
			}
			if err := show(a, list); err != nil {
				return err
			}
			return verdict(len(list.Refusals) == 0)
		},
	}
}

func (a *app) patchRetireCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "retire NAME",
		Short: "Take a Restore patch out of the recipe",
		Long: `Move a patch and its manifest from spec/patches/ to .ocsnap/retired/.
NAME is the patch's name, or that of either file.`,
		Example: "  ocsnap patch retire sse-payloads",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			retired, err := a.project().RetirePatch(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return a.showPatchChange(report.PatchChange{Action: report.PatchRetired, Folder: snapshot.RetiredFolder, Patch: retired})
		},
	}
}

func (a *app) acceptedRecipe(ctx context.Context) (*recipe.Recipe, error) {
	s, err := a.project().Accepted(ctx)
	if err != nil {
		return nil, err
	}
	return s.Recipe()
}

func (a *app) showPatchChange(change report.PatchChange) error {
	if len(change.Refusals) > 0 {
		change.Action = report.PatchRefused
	}
	if err := show(a, change); err != nil {
		return err
	}
	return verdict(len(change.Refusals) == 0)
}
