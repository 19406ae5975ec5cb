package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/report"
)

const defaultWorkTree = project.WorkName + "/work"

func (a *app) patchAddCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "add NAME",
		Short: "Take a built-in Restore patch",
		Long: `Copy a built-in patch and its manifest into spec/patches/. The built-in patches fit the npm source;
patch list names them. prepare refuses a patch whose defect the release does not have.`,
		Example: "  ocsnap patch add artifact-location-style",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.acceptedRecipe(cmd.Context())
			if err != nil {
				return err
			}
			next, err := r.WithBuiltin(args[0])
			if err != nil {
				return err
			}
			return a.storePatch(cmd.Context(), r, next, args[0])
		},
	}
}

func (a *app) patchEditCommand() *cobra.Command {
	var tree string
	cmd := &cobra.Command{
		Use:   "edit [REF]",
		Short: "Make a work tree in which to write a Restore patch",
		Long: `Copy the tree that the generator runs in, with the project's patches applied, to a folder.
Edit it there, then run patch new. REF is a version or git ref; the default is the accepted revision.`,
		Example: `  ocsnap patch edit
  ocsnap patch edit 2.3.0 --tree ../upstream-work`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.acceptedRecipe(cmd.Context())
			if err == nil && len(args) > 0 {
				r, err = r.Retarget(cmd.Context(), args[0], "")
			}
			if err != nil {
				return err
			}
			refusals, err := r.Checkout(cmd.Context(), a.path(tree))
			if err != nil {
				return err
			}
			return a.showPatchChange(report.PatchChange{Action: report.PatchCheckedOut, Folder: tree, Refusals: refusals})
		},
	}
	cmd.Flags().StringVar(&tree, "tree", defaultWorkTree, "make the work tree in `DIR`, which must be empty or absent")
	return cmd
}

func (a *app) patchNewCommand() *cobra.Command {
	var tree, predicate string
	var draft recipe.Draft
	cmd := &cobra.Command{
		Use:   "new NAME --report URL",
		Short: "Make a Restore patch and its manifest from an edited work tree",
		Long: `Make a patch of the edits in a work tree, with a manifest that holds its hash, touched files,
preimages and repair predicate. The work tree is one that patch edit made or, for the git source, a
clone of upstream (the submodule too) with uncommitted edits.

Without --predicate, the predicate points at what the edits change in the document. The recipe is
run with the new patch first; if that is refused, nothing is written and the exit code is 1.`,
		Example: `  ocsnap patch new event-payloads --report https://github.com/anomalyco/opencode/issues/44911
  ocsnap patch new media --tree external/opencode --report https://github.com/anomalyco/opencode/issues/64246 \
    --predicate '{"type": "componentAbsent", "components": ["Prompt.MediaFileAttachment"]}'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			r, err := a.acceptedRecipe(cmd.Context())
			if err != nil {
				return err
			}
			draft.Name, draft.Predicate = args[0], []byte(predicate)
			next, result, err := r.WithEdits(cmd.Context(), a.path(tree), draft)
			if err != nil {
				return err
			}
			if len(result.Refusals) > 0 {
				return a.showPatchChange(report.PatchChange{Refusals: result.Refusals})
			}
			return a.storePatch(cmd.Context(), r, next, draft.Name)
		},
	}
	cmd.Flags().StringVar(&tree, "tree", defaultWorkTree, "the edited work tree, `DIR`")
	cmd.Flags().StringVar(&draft.UpstreamReport, "report", "", "the `URL` at which the defect was reported upstream (required)")
	cmd.Flags().StringVar(&draft.Retirement, "retirement", "Retire once upstream's own document satisfies the repair predicate.",
		"`TEXT` that says when the patch can go")
	cmd.Flags().StringVar(&predicate, "predicate", "", "the repair predicate, as `JSON`")
	_ = cmd.MarkFlagRequired("report")
	return cmd
}

func (a *app) storePatch(ctx context.Context, base, next *recipe.Recipe, name string) error {
	added, err := a.project().AddPatch(ctx, base, next, name)
	if err != nil {
		return err
	}
	return a.showPatchChange(report.PatchChange{Action: report.PatchAdded, Patch: added})
}
