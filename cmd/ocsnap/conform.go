package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/standin"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/report"
)

type conformFlags struct {
	runner.Options
	spec, tolerances, out string
	cases                 []string
	list                  bool
}

func (a *app) conformCommand() *cobra.Command {
	var f conformFlags
	cmd := &cobra.Command{
		Use:   "conform",
		Short: "Check a real server against the document",
		Long: `Launch opencode in a seal and run the conformance cases against it. Every
request, status, media type, body and event is checked against the document.

In a project, the document, server version and tolerances are those in spec/.
Elsewhere they are the ones built into ocsnap. Your own cases, in
spec/cases/*.yaml, run beside the built-in ones.

A pattern is a slash path in which * matches within a segment and ** across
segments. It also selects everything below what it matches.

With --url the password comes from OPENCODE_PASSWORD or OPENCODE_SERVER_PASSWORD,
and the result holds the shapes of the server's answers but none of their values.
Only cases that change nothing run. --allow-writes adds those that make things,
removes these afterwards, and names the projects, which the API cannot remove.

Exits 1 on a mismatch without a tolerance or a tolerance without its mismatch,
and 3 if the server did not start or died, or a case could not be set up.`,
		Example: `  ocsnap conform --out report
  ocsnap conform --server 2.2.5 --spec served
  ocsnap conform --run 'session/**' --run auth -v
  ocsnap conform --cases rename.yaml
  ocsnap conform --url http://127.0.0.1:4096 --spec served`,
		Annotations: formats(runFormats...),
		Args:        cobra.NoArgs,
		RunE:        func(cmd *cobra.Command, _ []string) error { return a.conform(cmd.Context(), f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Server, "server", "", "launch this `VERSION|PATH` (default: the snapshot's server)")
	flags.StringVar(&f.URL, "url", "", "attach to the running server at `URL`, which may have a base path")
	flags.BoolVar(&f.Writes, "allow-writes", false, "with --url, also run cases that make things on the server")
	flags.StringVar(&f.spec, "spec", "", "check against this `FILE|served|builtin` (default: the accepted snapshot)")
	flags.StringVar(&f.tolerances, "tolerances", "", "take tolerances from `FILE|builtin|none` (default: spec/tolerances.json)")
	flags.StringArrayVar(&f.cases, "cases", nil, "run the cases in `FILE|DIR`, and only those unless --run is given; repeatable")
	flags.StringSliceVar(&f.Run, "run", nil, "run only the cases that match `PATTERN`; repeatable")
	flags.StringSliceVar(&f.Skip, "skip", nil, "leave out the cases that match `PATTERN`; repeatable")
	flags.BoolVar(&f.list, "list", false, "list the cases and their claims, and run none")
	flags.BoolVar(&f.Slow, "slow", false, "also run the cases that wait out real timers")
	flags.StringVar(&f.out, "out", "", outUsage)
	flags.Uint64Var(&f.Seed, "seed", suite.DefaultSeed, "seed the values of derived cases with `N`")
	flags.IntVar(&f.Parallel, "parallel", 0, "run `N` cases at once on shared servers (default: by processors)")
	flags.DurationVar(&f.Patience, "timeout", 30*time.Second, "wait this long for each answer or event")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "list every case, and show whole transcripts of failures")
	flags.BoolVar(&f.Transcripts, "transcripts", false, "keep the transcript and scenario of every case")
	cmd.MarkFlagsMutuallyExclusive("server", "url")
	cmd.MarkFlagsMutuallyExclusive("list", "out")
	return cmd
}

func (a *app) conform(ctx context.Context, f conformFlags) error {
	options, err := a.conformOptions(ctx, f)
	if err != nil {
		return err
	}
	if f.list {
		return a.listCases(ctx, options)
	}
	if err := a.makeOut(f.out); err != nil {
		return err
	}
	run, err := a.runCases(ctx, f, options)
	if err != nil {
		return err
	}
	r := report.Of(run)
	r.Verbose = f.Transcripts
	if err := a.saveAndPrint(a.runFiles(f.out, r, run), r); err != nil {
		return err
	}
	if run.Verdict() == runfile.Error {
		return errUndecided
	}
	return verdict(run.Verdict() == runfile.Pass)
}

// runCases lets a stand-in run for a project whose release has no server.
func (a *app) runCases(ctx context.Context, f conformFlags, options runner.Options) (*runfile.Run, error) {
	accepted, err := a.project().Accepted(ctx)
	if err != nil || f.Server != "" || f.URL != "" {
		return runner.Run(ctx, options)
	}
	server, err := standin.Stored(ctx, accepted)
	if err != nil {
		return nil, err
	}
	if options.Server = server.Server; f.spec != "" {
		return runner.Run(ctx, options)
	}
	return server.Run(ctx, options)
}

func (a *app) conformOptions(ctx context.Context, f conformFlags) (runner.Options, error) {
	o := f.Options
	switch {
	case f.list && a.format != "text" && a.format != "json":
		return o, badinput.Errorf("--list writes text or json, not %s", a.format)
	case o.Writes && o.URL == "":
		return o, badinput.Errorf("--allow-writes goes with --url; a server that ocsnap launches is always written to")
	case o.Parallel < 0 || o.Parallel > 256:
		return o, badinput.Errorf("--parallel %d: must be from 1 to 256", o.Parallel)
	case o.Patience <= 0:
		return o, badinput.Errorf("--timeout %s: must be positive", o.Patience)
	}
	if o.URL != "" {
		o.Password = cmp.Or(os.Getenv("OPENCODE_PASSWORD"), os.Getenv("OPENCODE_SERVER_PASSWORD"))
	}
	// A version or a program's bare name is left for the launcher to resolve.
	if o.Server != "" && filepath.Base(o.Server) != o.Server {
		o.Server = a.path(o.Server)
	}
	from, err := suite.In(ctx, a.dir)
	if err != nil {
		return o, err
	}
	from.Spec, from.Tolerances, from.Cases = f.spec, f.tolerances, f.cases
	return suite.Complete(o, from)
}

func (a *app) listCases(ctx context.Context, options runner.Options) error {
	cases, err := runner.List(ctx, options)
	if err != nil {
		return err
	}
	var list report.Cases
	for _, c := range cases {
		list.Cases = append(list.Cases, report.ListedCase{ID: c.ID, Claim: c.Claim, Runtime: c.Runtime.String(), Slow: c.Slow, ReadOnly: c.ReadOnly})
	}
	return show(a, list)
}
