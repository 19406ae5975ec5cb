package main

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/report"
)

func (a *app) reportCommand() *cobra.Command {
	var out, fixtures string
	cmd := &cobra.Command{
		Use:   "report RUN.json...",
		Short: "Render saved runs; several make a version matrix",
		Long: `Render the runs that gate and conform save with --out. A folder stands for the run.json in it.
It also renders one client.json that client saved, as text, json, markdown, html or junit,
and likewise the score.json of client --scenarios. Several scores make a matrix of clients.

Several runs make a matrix of cases, operations and event types by server version, changes first,
as text, json, markdown or html.

--fixtures exports the recorded HTTP, SSE and WebSocket exchanges as exchanges.har, one event of
each type as events/TYPE.json, and whole cases, to be replayed, as scenarios/CASE.json. Ids, times,
folders and ports are replaced. With several runs, each gets a folder named for its version.

It exits 0 whatever the runs found.`,
		Example: `  ocsnap report report/run.json --format html > report.html
  ocsnap report old/run.json new/run.json --out matrix
  ocsnap report report/run.json --fixtures testdata/opencode`,
		Annotations: formats(runFormats...),
		Args:        cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			runs, err := a.readRuns(args)
			if err != nil && slices.ContainsFunc(args, func(path string) bool { return client.IsSaved(a.resultPath(path)) }) {
				return a.reportClient(args, out, fixtures)
			}
			if err != nil && slices.ContainsFunc(args, a.isScore) {
				return a.reportScores(args, out, fixtures)
			}
			if err != nil {
				return err
			}
			return a.report(runs, args, out, fixtures)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", outUsage+"; for a matrix, report.html and report.md")
	cmd.Flags().StringVar(&fixtures, "fixtures", "", "export exchanges, events and scenarios to `DIR`")
	cmd.Flags().BoolVarP(&a.verbose, "verbose", "v", false, "in text, show all that is folded")
	return cmd
}

func (a *app) readRuns(paths []string) ([]*runfile.Run, error) {
	var runs []*runfile.Run
	for _, path := range paths {
		path = a.path(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, "run.json")
		}
		run, err := runfile.Read(path)
		if err == nil {
			err = suite.AddCommands(run)
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (a *app) report(runs []*runfile.Run, labels []string, out, fixtures string) error {
	if err := a.makeOut(out); err != nil {
		return err
	}
	r := report.Of(runs[0])
	files := a.runFiles(out, r, runs[0])
	if len(runs) > 1 {
		r = report.Of(report.NewMatrix(runs, labels))
		files = a.outFiles(out, r, "markdown", "html")
	}
	if fixtures != "" {
		exported, err := files.AddFixtures(a.path(fixtures), toolVersion(), runs)
		if err == nil {
			err = os.MkdirAll(a.path(fixtures), 0o755)
		}
		if err != nil {
			return badinput.Errorf("--fixtures: %w", err)
		}
		if out == "" {
			if a.format != "json" {
				a.format = "text"
			}
			r = report.Of(exported)
		}
	}
	if len(runs) > 1 && !slices.Contains([]string{"text", "json", "markdown", "html"}, a.format) {
		return badinput.Errorf("--format %s takes one run; a matrix is text, json, markdown or html", a.format)
	}
	if err := files.Write(); err != nil {
		return err
	}
	return a.print(r)
}

func (a *app) reportClient(paths []string, out, fixtures string) error {
	if len(paths) > 1 || fixtures != "" {
		return badinput.Errorf("a client's result is rendered by itself, and has no fixtures")
	}
	if !slices.Contains(append([]string{"text", "json"}, clientFormats...), a.format) {
		return badinput.Errorf("--format %s: a client's result is text, json, markdown, html or junit", a.format)
	}
	result, err := client.Read(a.resultPath(paths[0]))
	if err == nil {
		err = a.makeOut(out)
	}
	if err != nil {
		return err
	}
	return a.showClient(result, out)
}
