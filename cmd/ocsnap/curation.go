package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// curated is the accepted document with the project's curation.
type curated struct {
	*snapshot.Snapshot
	doc  *contract.Document
	rows *curation.File
}

func (a *app) curated(ctx context.Context) (curated, error) {
	accepted, err := a.project().Accepted(ctx)
	if err != nil {
		return curated{}, err
	}
	return curatedOf(accepted)
}

func curatedOf(s *snapshot.Snapshot) (c curated, err error) {
	const name = "spec/" + curation.FileName
	c.Snapshot = s
	data, err := os.ReadFile(s.Path(curation.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return c, badinput.Errorf("%s is missing; restore it from version control, or `ocsnap prepare` and `ocsnap apply` start a new one", name)
	}
	if err != nil {
		return c, badinput.Mark(err)
	}
	if c.rows, err = curation.Parse(name, data); err != nil {
		return c, err
	}
	c.doc, err = s.Document()
	return c, err
}

func (c curated) edit(change func(*curation.Editor) error) (curation.Edited, error) {
	edited, data, err := c.rows.Edit(c.doc, change)
	if err != nil || len(edited.Done) == 0 {
		return edited, err
	}
	return edited, userfile.Write(c.Path(curation.FileName), data)
}

// editing returns the body of a command that edits curation.json.
func (a *app) editing(change func(ed *curation.Editor, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if reason := cmd.Flags().Lookup("reason"); reason != nil && reason.Changed && strings.TrimSpace(reason.Value.String()) == "" {
			return badinput.Errorf("--reason must not be blank")
		}
		return a.project().Edit(cmd.Context(), func(s *snapshot.Snapshot) error {
			c, err := curatedOf(s)
			if err != nil {
				return err
			}
			edited, err := c.edit(func(ed *curation.Editor) error { return change(ed, args) })
			if err != nil {
				return err
			}
			return show(a, edited, report.EditedText)
		})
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
