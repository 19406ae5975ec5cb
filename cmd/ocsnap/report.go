package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

func (a *app) reportCommand() *cobra.Command {
	var out, fixtures string
	cmd := &cobra.Command{
		Use:   "report RUN.json...",
		Short: "Render saved runs; several make a version matrix",
		Long: `Render the runs that gate and conform save with --out. A folder stands for the run.json in it.

Several runs make a matrix of cases, operations and event types by server version, changes first,
as text, json, markdown or html.

--fixtures exports the recorded HTTP, SSE and WebSocket exchanges as exchanges.har, and one event
of each type as events/TYPE.json. With several runs, each gets a folder named for its version.

It exits 0 whatever the runs found.`,
		Example: `  ocsnap report report/run.json --format html > report.html
  ocsnap report old/run.json new/run.json --out matrix
  ocsnap report report/run.json --fixtures testdata/opencode`,
		Annotations: resultFormats(),
		Args:        cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			runs, err := a.readRuns(args)
			if err != nil {
				return err
			}
			if err := a.makeOut(out); err != nil {
				return err
			}
			if fixtures != "" {
				written, err := exportFixtures(runs, a.path(fixtures))
				if err != nil {
					return err
				}
				if out == "" {
					return show(a, written, exportedText)
				}
			}
			if len(runs) > 1 {
				return a.showMatrix(report.NewMatrix(runs, args), out)
			}
			return showResult(a, report.Saved(runs[0]), out, runs[0], report.RunText)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", outUsage+"; for a matrix, report.html and report.md")
	cmd.Flags().StringVar(&fixtures, "fixtures", "", "export exchanges and events to `DIR`")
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
		if err != nil {
			return nil, err
		}
		runs = append(runs, run)
	}
	return runs, nil
}

func (a *app) showMatrix(matrix report.Matrix, out string) error {
	render, ok := map[string]func(io.Writer, report.Matrix) error{
		"text": report.MatrixText, "json": nil, "markdown": report.MatrixMarkdown, "html": report.MatrixHTML,
	}[a.format]
	if !ok {
		return badinput.Errorf("--format %s takes one run; a matrix is text, json, markdown or html", a.format)
	}
	if out != "" {
		if err := report.WriteMatrixFolder(a.path(out), matrix); err != nil {
			return err
		}
	}
	return show(a, matrix, render)
}

type exported struct {
	Fixtures []report.Fixtures `json:"fixtures"`
}

func exportFixtures(runs []*runfile.Run, dir string) (result exported, _ error) {
	dirs, taken := make([]string, len(runs)), map[string]bool{}
	for i, run := range runs {
		if dirs[i] = dir; len(runs) > 1 {
			dirs[i] = filepath.Join(dir, report.FileName(run.Server.Version))
		}
		if taken[dirs[i]] {
			return result, badinput.Errorf("--fixtures: two runs are of opencode %s; export them one at a time", run.Server.Version)
		}
		taken[dirs[i]] = true
	}
	for i, run := range runs {
		if err := os.MkdirAll(dirs[i], 0o755); err != nil {
			return result, badinput.Errorf("--fixtures: %w", err)
		}
		written, err := report.WriteFixtures(dirs[i], toolVersion(), run)
		if err != nil {
			return result, err
		}
		result.Fixtures = append(result.Fixtures, written)
	}
	return result, nil
}

func exportedText(w io.Writer, result exported) error {
	for _, f := range result.Fixtures {
		fmt.Fprintf(w, "%s: %d exchanges in exchanges.har, %d event types in events\n", plain.Line(f.Dir), f.Exchanges, f.Events)
	}
	return nil
}
