package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/gate"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

func (a *app) proposeCommand() *cobra.Command {
	var out string
	var options gate.Options
	cmd := &cobra.Command{
		Use:   "propose [REF] --out DIR",
		Short: "Prepare and gate a newer release, and write the pull request for it",
		Long: `Run prepare, gate --candidate and review for REF, by default latest, and write a pull request's
title.txt and body.md, with review.html and the gate's reports. It accepts nothing. With its
verdict.json copied to spec/, another checkout can prepare and apply without running the gate.
For a release that has no server, the nearest stands in.

If the release is no newer than the accepted one, it writes nothing. Where GITHUB_OUTPUT is set,
it adds proposed=true or proposed=false there.

It exits 0 even if the recipe is refused or the gate fails, since the pull request says so.`,
		Example: "  ocsnap propose --out proposal",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.makeOut(out); err != nil {
				return err
			}
			proposal, err := gate.Propose(cmd.Context(), a.project(), cmp.Or(strings.Join(args, ""), "latest"), options)
			if err != nil {
				return err
			}
			if proposal.Proposed {
				if err := a.proposalFiles(cmp.Or(out, "."), proposal).Write(); err != nil {
					return err
				}
			}
			return cmp.Or(show(a, proposal), appendTo(os.Getenv("GITHUB_OUTPUT"), func(w io.Writer) error {
				_, err := fmt.Fprintf(w, "proposed=%t\n", proposal.Proposed)
				return err
			}))
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "write the files to `DIR`")
	cmd.Flags().StringSliceVar(&options.Run, "run", nil, "run only the cases that match `PATTERN`; repeatable")
	_ = cmd.MarkFlagRequired("out") // it fails only for a flag that does not exist
	return cmd
}

// proposalFiles are a pull request's title and body, and a candidate's review and gate.
func (a *app) proposalFiles(out string, p gate.Proposal) report.Files {
	at := func(name string) string { return filepath.Join(a.path(out), name) }
	files := a.runFiles(out, report.Report{}, nil)
	for path := range files {
		files[path] = nil
	}
	if files[at("review.html")], files[at(project.Verdict)] = nil, nil; p.Review != nil {
		files = a.runFiles(out, report.Of(*p.Gate), p.Gate.Run)
		files[at("review.html")] = report.Of(*p.Review).HTML
		files[at(project.Verdict)] = p.Gate.Kept.Write
	}
	files[at("body.md")] = report.Of(p).Markdown
	files.AddLine(at("title.txt"), plain.Line(p.Title))
	return files
}
