package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/changes/ignore"
	"github.com/ocsnap/ocsnap/internal/document/locate"
	"github.com/ocsnap/ocsnap/internal/report"
)

type diffFlags struct {
	failOn, ignore, root string
	rules                bool
	changes.Selection
}

func (a *app) diffCommand() *cobra.Command {
	var f diffFlags
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what the change between two OpenAPI files means",
		Long: `Say what the change between two OpenAPI files means.

It compares the values that each document allows, not its text, and reports one
finding for each root cause. A breaking change of a schema comes with a witness:
a value that one document allows and the other refuses.

OLD and NEW are each a file, REV:PATH in git, or - for stdin, and hold OpenAPI
3.0 to 3.2 as JSON or YAML. Each level of --fail-on includes those before it:

  breaking  an existing client can stop working
  strict    only a client that refuses or sends the unknown can
  source    a generated SDK loses or renames a public name
  none      never exit 1`,
		Example: `  ocsnap diff spec/openapi.json next.yaml
  ocsnap diff old.json new.json --fail-on source --format markdown
  ocsnap diff origin/main:api.yaml api.yaml --ignore accepted.json --format github
  ocsnap diff --rules`,
		Annotations: formats("markdown", "junit", "sarif", "github"),
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case f.rules && len(args) > 0:
				return errors.New("--rules takes no files")
			case !f.rules && len(args) != 2:
				return fmt.Errorf("diff takes two files, OLD and NEW, and got %d", len(args))
			case !f.rules && args[0] == locate.Stdin && args[1] == locate.Stdin:
				return errors.New("only one of OLD and NEW can be stdin")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			level, err := changes.ParseLevel(f.failOn)
			if err != nil {
				return badinput.Errorf("--fail-on: %w", err)
			}
			if f.rules {
				return a.showRules()
			}
			return a.diff(cmd, args, f, level)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.failOn, "fail-on", string(changes.LevelBreaking), "exit 1 from this `LEVEL`: breaking, strict, source or none")
	flags.StringArrayVar(&f.Paths, "path", nil, "compare only operations at or below this `PATH`, in which * is any text in a segment; repeatable")
	flags.StringArrayVar(&f.Tags, "tag", nil, "compare only operations with this `TAG`; repeatable")
	flags.StringVar(&f.ignore, "ignore", "", "accept the findings that this `FILE` lists, and fail if one of them is not found")
	flags.StringVar(&f.root, "root", "", "follow references within this `DIR` (default: the document's repository, else its folder)")
	flags.BoolVar(&f.rules, "rules", false, "list the rules and compare nothing")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "list every place and operation in text output")
	return cmd
}

func (a *app) showRules() error {
	if a.format != "text" && a.format != "json" && a.format != "markdown" {
		return badinput.Errorf("--format %s: --rules writes text, json, markdown", a.format)
	}
	return show(a, report.Rules{Rules: changes.Rules()})
}

func (a *app) diff(cmd *cobra.Command, args []string, f diffFlags, level changes.Level) (err error) {
	// Nearly all that a diff allocates lives to its end, so collecting a small heap
	// frees little. These pages are never touched; they only put off the collector.
	defer runtime.KeepAlive(make([]byte, 24<<20))
	var entries []ignore.Entry
	if f.ignore != "" {
		if entries, err = ignore.Read(a.path(f.ignore)); err != nil {
			return err
		}
	}
	loader := locate.Loader{Dir: a.dir, Root: a.path(f.root), Stdin: cmd.InOrStdin()}
	d := report.Diff{FailOn: level}
	if d.Old, err = loader.Load(cmd.Context(), args[0]); err != nil {
		return err
	}
	if d.New, err = loader.Load(cmd.Context(), args[1]); err != nil {
		return err
	}
	result, err := f.Compare(d.Old.Document, d.New.Document)
	if err != nil {
		return err
	}
	// An entry for what the filter leaves out is not stale.
	if d.Outcome = ignore.Apply(entries, result); len(d.Stale) > 0 && !f.All() {
		if result, err = changes.Compare(d.Old.Document, d.New.Document); err != nil {
			return err
		}
		d.Stale = ignore.Apply(d.Stale, result).Stale
	}
	if err := show(a, d); err != nil {
		return err
	}
	return verdict(d.Passes(level))
}
