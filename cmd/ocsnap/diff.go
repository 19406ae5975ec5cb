package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) diffCommand() *cobra.Command {
	var failOn string
	var rules bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what the change between two OpenAPI files means",
		Long: `Say what the change between two OpenAPI files means.

It compares the values that each document allows, not its text, and reports one
finding for each root cause. A breaking change of a schema comes with a witness:
a JSON value that one document allows and the other refuses.

The files may be OpenAPI 3.0 or 3.1, JSON or YAML. Each level of --fail-on
includes those before it:

  breaking  an existing client can stop working
  strict    only a client that refuses the unknown can
  source    a generated SDK loses or renames a public name
  none      never exit 1`,
		Example: `  ocsnap diff spec/openapi.json next.yaml
  ocsnap diff old.json new.json --fail-on source --format markdown
  ocsnap diff --rules`,
		Annotations: formats("markdown", "sarif"),
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case rules && len(args) > 0:
				return errors.New("--rules takes no files")
			case !rules && len(args) != 2:
				return fmt.Errorf("diff takes two files, OLD and NEW, and got %d", len(args))
			}
			return nil
		},
		RunE: func(_ *cobra.Command, args []string) error {
			level, err := changes.ParseLevel(failOn)
			if err != nil {
				return badinput.Errorf("--fail-on: %w", err)
			}
			if rules {
				return a.showRules()
			}
			return a.diff(args[0], args[1], level)
		},
	}
	cmd.Flags().StringVar(&failOn, "fail-on", string(changes.LevelBreaking), "exit 1 from this `LEVEL`: breaking, strict, source or none")
	cmd.Flags().BoolVar(&rules, "rules", false, "list the rules and compare nothing")
	cmd.Flags().BoolVarP(&a.verbose, "verbose", "v", false, "list every place and operation in text output")
	return cmd
}

func (a *app) showRules() error {
	if a.format == "sarif" {
		return badinput.Errorf("--format sarif: --rules writes text, json, markdown")
	}
	return show(a, report.Rules{Rules: changes.Rules()})
}

func (a *app) diff(oldPath, newPath string, level changes.Level) error {
	old, err := contract.Load(a.path(oldPath))
	if err != nil {
		return err
	}
	new, err := contract.Load(a.path(newPath))
	if err != nil {
		return err
	}
	result, err := changes.Compare(old, new)
	if err != nil {
		return err
	}
	if err := show(a, report.Diff{Report: result, Old: old, New: new}); err != nil {
		return err
	}
	return verdict(len(result.Failing(level)) == 0)
}
