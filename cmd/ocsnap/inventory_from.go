package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

func (a *app) inventoryFromCommand() *cobra.Command {
	var write bool
	cmd := &cobra.Command{
		Use:   "from RESULT...",
		Short: "Select what your client's tests call, and decline the rest",
		Long: `Select the operations that your client's tests call, and decline the rest. It shows
what would change, and changes it only with --write.

A RESULT is a client.json that "ocsnap client --out" saved, or its folder. Name
several if your tests are in several suites.`,
		Example: "  ocsnap inventory from report\n  ocsnap inventory from unit/client.json e2e/client.json --write",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			selection, err := a.selectFrom(cmd.Context(), args, write)
			if err != nil {
				return err
			}
			shown := report.Selection{Selection: selection}
			if !write && len(selection.Changes) > 0 {
				shown.Write = "ocsnap inventory from --write"
				for _, path := range args {
					shown.Write += " " + plain.Word(path)
				}
				if cmd.Flags().Changed("directory") {
					shown.Write += " -C " + plain.Word(a.dir)
				}
			}
			return show(a, shown)
		},
	}
	cmd.Flags().BoolVar(&write, "write", false, "make the changes")
	return cmd
}

func (a *app) selectFrom(ctx context.Context, paths []string, write bool) (selection client.Selection, err error) {
	results := make([]*client.Result, len(paths))
	for i, path := range paths {
		if results[i], err = a.wholeResult(path); err != nil {
			return selection, err
		}
	}
	choose := func(s *snapshot.Snapshot, ed *curation.Editor) error {
		rows, doc, err := s.Curation()
		if err == nil {
			selection, err = client.Select(results, doc, rows, ed)
		}
		return err
	}
	if write {
		_, err = a.project().EditCuration(ctx, choose)
		selection.Written = true
		return selection, err
	}
	accepted, err := a.project().Accepted(ctx)
	if err != nil {
		return selection, err
	}
	rows, doc, err := accepted.Curation()
	if err == nil {
		_, _, err = rows.Edit(doc, func(ed *curation.Editor) error { return choose(accepted, ed) })
	}
	return selection, err
}

// resultPath lets a folder stand for the client's result in it.
func (a *app) resultPath(path string) string {
	if info, err := os.Stat(a.path(path)); err == nil && info.IsDir() {
		path = filepath.Join(path, client.FileName)
	}
	return a.path(path)
}

// wholeResult reads a result from which it follows what the client does not use.
func (a *app) wholeResult(path string) (*client.Result, error) {
	result, err := client.Read(a.resultPath(path))
	if err != nil {
		return nil, err
	}
	if err := result.Whole(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
