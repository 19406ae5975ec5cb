package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
)

// curated is the accepted document with the project's curation.
type curated struct {
	doc  *contract.Document
	rows *curation.File
}

func (a *app) curated(ctx context.Context) (c curated, err error) {
	accepted, err := a.project().Accepted(ctx)
	if err == nil {
		c.rows, c.doc, err = accepted.Curation()
	}
	return c, err
}

// editing returns the body of a command that edits curation.json.
func (a *app) editing(change func(ed *curation.Editor, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if reason := cmd.Flags().Lookup("reason"); reason != nil && reason.Changed && strings.TrimSpace(reason.Value.String()) == "" {
			return badinput.Errorf("--reason must not be blank")
		}
		edited, err := a.project().EditCuration(cmd.Context(), func(_ *snapshot.Snapshot, ed *curation.Editor) error { return change(ed, args) })
		if err != nil {
			return err
		}
		return show(a, edited)
	}
}

// withReason gives a command the --reason that its row must have.
func withReason(reason *string, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(reason, "reason", "", "why, as `TEXT` for the next reader (required)")
	_ = cmd.MarkFlagRequired("reason") // fails only for a flag that is not defined
	return cmd
}

// documentOrAccepted loads the file that a flag names, or else the accepted document.
func (a *app) documentOrAccepted(ctx context.Context, file string) (*contract.Document, error) {
	if file != "" {
		doc, err := contract.Load(a.path(file))
		return doc, badinput.Mark(err)
	}
	accepted, err := a.project().Accepted(ctx)
	if err != nil {
		return nil, err
	}
	return accepted.Document()
}
