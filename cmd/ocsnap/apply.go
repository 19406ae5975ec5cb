package main

import (
	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

func (a *app) applyCommand() *cobra.Command {
	var acks snapshot.Acknowledgements
	cmd := &cobra.Command{
		Use:   "apply [CANDIDATE]",
		Short: "Make a reviewed candidate the accepted snapshot",
		Long: `Make a reviewed candidate the accepted snapshot, all at once or not at all. It never stages or commits.

CANDIDATE is an id, the start of one, or a release; the default is the one prepared last.

It refuses, with exit 1, a candidate that was edited or is stale, a tag that has moved, a commit with
no release tag, a lost anchor, and any item of the review that is not acknowledged. The receipt
records what was acknowledged, and how the candidate's gate ended: pass, fail or not-run.

A new behaviour of the server needs a reason, which becomes its tolerance's: give one for all with
--reason, or each its own with --ack 'ITEM=REASON'. The tolerances are written with the document.`,
		Example: `  ocsnap apply
  ocsnap apply 2.1.4 --ack pin:pty.connect
  ocsnap apply --ack 'watch:*'
  ocsnap apply --ack-all --reason 'Sharing gives a 500; we hide the button.'`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			candidate, err := a.candidate(args)
			if err != nil {
				return err
			}
			change, err := gate.Apply(cmd.Context(), a.project(), candidate, acks)
			if err != nil {
				return err
			}
			return a.showChange(change)
		},
	}
	cmd.Flags().StringArrayVar(&acks.Items, "ack", nil, "acknowledge `ITEM` of the review, in which * stands for any text; may be repeated")
	cmd.Flags().BoolVar(&acks.All, "ack-all", false, "acknowledge every item of the review")
	cmd.Flags().StringVar(&acks.Reason, "reason", "", "tolerate the acknowledged behaviours for the reason `TEXT`")
	return cmd
}
