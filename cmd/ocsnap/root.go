package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// app is what every command shares.
type app struct {
	// Whatever a command prints goes through these, and so stays text.
	stdout, stderr *plain.Writer

	dir    string // -C, absolute once started
	format string
	// verbose is set by the flag, if a command has one, that unfolds its text.
	verbose bool
	// started is set once flags and arguments were accepted; an error before
	// that is bad usage.
	started bool
}

func (a *app) commands() []*cobra.Command {
	return []*cobra.Command{
		a.applyCommand(),
		a.bisectCommand(),
		a.cacheCommand(),
		a.clientCommand(),
		a.conformCommand(),
		a.crosscheckCommand(),
		a.diffCommand(),
		a.doctorCommand(),
		a.exploreCommand(),
		a.exportCommand(),
		a.gateCommand(),
		a.initCommand(),
		a.inventoryCommand(),
		a.mockModelCommand(),
		a.patchCommand(),
		a.pinsCommand(),
		a.prepareCommand(),
		a.proposeCommand(),
		a.receiptCommand(),
		a.reportCommand(),
		a.reviewCommand(),
		a.serveCommand(),
		a.tolerancesCommand(),
		a.verifyCommand(),
		a.watchCommand(),
	}
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "ocsnap",
		Short: "Govern a snapshot of opencode's API contract and prove it against the real server",
		Long: `Govern a snapshot of opencode's API contract and prove it against the real server.

Exit codes: 0 holds, 1 findings, 2 bad usage or input, 3 could not decide.`,
		Version:           toolVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.start,
	}
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.PersistentFlags().StringVarP(&a.dir, "directory", "C", ".", "run as if started in `DIR`")
	root.PersistentFlags().StringVar(&a.format, "format", "text", "output `FORMAT`: text or json; some commands have more")
	root.AddCommand(a.commands()...)
	root.InitDefaultCompletionCmd()
	refuseUnknownSubcommands(root)
	return root
}

func (a *app) start(cmd *cobra.Command, _ []string) error {
	// cobra checks these only after this hook, too late to count as bad usage.
	if err := cmd.ValidateRequiredFlags(); err != nil {
		return err
	}
	if err := cmd.ValidateFlagGroups(); err != nil {
		return err
	}
	if err := checkFormat(cmd, a.format); err != nil {
		return err
	}
	if info, err := os.Stat(a.dir); err != nil || !info.IsDir() {
		return fmt.Errorf("-C %s: no such folder", a.dir)
	}
	dir, err := filepath.Abs(a.dir)
	if err != nil {
		return err
	}
	a.dir, a.started = dir, true
	return nil
}

// path resolves a path from the command line against -C.
func (a *app) path(p string) string {
	if p == "" || filepath.IsAbs(p) {
		return p
	}
	return filepath.Join(a.dir, p)
}

// refuseUnknownSubcommands undoes cobra's habit of answering a mistyped
// subcommand with help and exit 0, which would pass a CI gate.
func refuseUnknownSubcommands(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		return
	}
	cmd.SuggestionsMinimumDistance = 2
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		hint := ""
		if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
			hint = "; did you mean " + strings.Join(near, " or ") + "?"
		}
		return fmt.Errorf("unknown command %q for %q%s", args[0], cmd.CommandPath(), hint)
	}
	if !cmd.Runnable() {
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		refuseUnknownSubcommands(sub)
	}
}
