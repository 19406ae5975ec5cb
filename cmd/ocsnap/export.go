package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/export"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

type exportFlags struct {
	server, spec, tolerances, out string
	selected, overlay, list       bool
}

func (a *app) exportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write a document that is true, and that generators can use",
		Long: `Write the snapshot with two kinds of edit: corrections, which say what the server
was seen to do, and respellings, which change nothing on the wire. Where the server
is at fault, the operation's description says what a client should do.

In a project, the document, server version and tolerances are those in spec/, and
your own corrections in spec/corrections.json apply too. Elsewhere they are the ones
built into ocsnap. The snapshot is never changed.

Exits 1 if one of your corrections has lost its evidence or its target; the rest is
still written.`,
		Example: `  ocsnap export > opencode.json
  ocsnap export --selected --out opencode.json
  ocsnap export --overlay
  ocsnap export --server 2.2.5 --spec served
  ocsnap export --list`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.export(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&f.selected, "selected", false, "keep only the selected operations and what they reach")
	flags.BoolVar(&f.overlay, "overlay", false, "write the edits as an OpenAPI Overlay, in place of the document")
	flags.BoolVar(&f.list, "list", false, "print each edit with its reason and evidence, in place of the document")
	flags.StringVar(&f.out, "out", "", "write to `FILE`, and print a summary")
	flags.StringVar(&f.server, "server", "", "correct for this `VERSION|PATH` (default: the snapshot's server)")
	flags.StringVar(&f.spec, "spec", "", "start from this `FILE|served|builtin` (default: the project's snapshot, or else that of the server)")
	flags.StringVar(&f.tolerances, "tolerances", "", "take the evidence from `FILE|builtin|none` (default: spec/tolerances.json)")
	return cmd
}

func (a *app) export(ctx context.Context, f exportFlags) error {
	if err := a.checkExportPath(ctx, f); err != nil {
		return err
	}
	from, err := suite.In(ctx, a.dir)
	if err != nil {
		return err
	}
	if from.Spec, from.Tolerances = f.spec, f.tolerances; f.server != "" && filepath.Base(f.server) != f.server {
		f.server = a.path(f.server)
	}
	made, err := from.Export(ctx, f.server, f.selected)
	if err != nil {
		return err
	}
	if made.Warning != "" {
		_, _ = fmt.Fprintln(a.stderr, made.Warning)
	}
	if err := a.writeExport(made, f); err != nil {
		return err
	}
	return verdict(len(made.Findings) == 0)
}

func (a *app) writeExport(made *export.Export, f exportFlags) error {
	render := made.Document
	if f.overlay {
		render = made.Overlay
	}
	data, err := render()
	switch {
	case err != nil:
		return err
	case f.out != "":
		// The file has the bytes that stdout would.
		if err := userfile.Write(a.path(f.out), []byte(plain.Output(string(data)))); err != nil {
			return err
		}
	case !f.list:
		for _, finding := range made.Findings {
			_, _ = fmt.Fprintf(a.stderr, "%s:%d: %s\n", finding.File, finding.Line, finding)
		}
		_, err := a.stdout.Write(data)
		return err
	}
	return show(a, report.Edits{Export: made, File: f.out, Listed: f.list})
}

// checkExportPath keeps --out off the files that the export is made from.
func (a *app) checkExportPath(ctx context.Context, f exportFlags) error {
	out, err := os.Stat(a.path(f.out))
	if f.out == "" || err != nil {
		return nil
	}
	files, err := a.project().Read(ctx)
	if err != nil {
		return err
	}
	inputs := []string{f.spec, f.tolerances}
	for _, name := range files.Names() {
		inputs = append(inputs, project.Shown(name))
	}
	for _, name := range inputs {
		if input, err := os.Stat(a.path(name)); err == nil && os.SameFile(input, out) {
			return badinput.Errorf("--out would overwrite %s, which an export never changes; name another file", name)
		}
	}
	return nil
}
