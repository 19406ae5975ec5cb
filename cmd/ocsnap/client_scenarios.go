package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/client/scenario"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/report"
)

type scenarioFlags struct {
	scenarios bool
	name      string
	run       []string
	timeout   time.Duration
}

func (s *scenarioFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&s.scenarios, "scenarios", false, "score the client that the adapter COMMAND drives")
	flags.StringVar(&s.name, "name", "", "with --scenarios, call the client `NAME` in reports")
	flags.StringSliceVar(&s.run, "run", nil, "with --scenarios, play only those that match `PATTERN`; repeatable")
	flags.DurationVar(&s.timeout, "timeout", 10*time.Second, "with --scenarios, the adapter's `TIME` to its first request, and again to its last line")
}

// check refuses a flag that would have no effect.
func (s *scenarioFlags) check(cmd *cobra.Command) (err error) {
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		own := slices.Contains([]string{"name", "run", "timeout"}, f.Name)
		switch {
		case !f.Changed || slices.Contains([]string{"scenarios", "out", "verbose"}, f.Name):
		case own && !s.scenarios:
			err = badinput.Errorf("--%s needs --scenarios", f.Name)
		case !own && s.scenarios:
			err = badinput.Errorf("--%s does not go with --scenarios, which plays recorded traffic and starts no server", f.Name)
		}
	})
	if s.timeout <= 0 {
		return badinput.Errorf("--timeout %s: give a time above zero, such as 30s", s.timeout)
	}
	return err
}

func (s *scenarioFlags) selected(ids []string) ([]string, error) {
	for _, pattern := range s.run {
		if !slices.ContainsFunc(ids, func(id string) bool { return caseid.Matches(pattern, id) }) {
			return nil, badinput.Errorf("--run %q matches no scenario. They are:\n  %s", pattern, strings.Join(ids, "\n  "))
		}
	}
	return slices.DeleteFunc(ids, func(id string) bool {
		return len(s.run) > 0 && !slices.ContainsFunc(s.run, func(pattern string) bool { return caseid.Matches(pattern, id) })
	}), nil
}

func (a *app) score(ctx context.Context, s scenarioFlags, out string, args []string) error {
	if err := a.makeOut(out); err != nil {
		return err
	}
	score, err := scenario.Run(ctx, scenario.Options{Adapter: client.Command{Args: args, Dir: a.dir}, Name: s.name, Select: s.selected, Timeout: s.timeout})
	if err != nil {
		return err
	}
	if err := a.showScore(score, out); err != nil {
		return err
	}
	if score.Outcome == checks.Error {
		return errUndecided
	}
	return verdict(score.Outcome == checks.Pass)
}

func (a *app) showScore(score *scenario.Score, out string) error {
	r := report.Of(score)
	files := a.outFiles(out, r, clientFormats...)
	if out != "" {
		files[filepath.Join(a.path(out), scenario.FileName)] = r.JSON
	}
	return a.saveAndPrint(files, r)
}

// scorePath takes a folder for the score in it.
func (a *app) scorePath(path string) string {
	if info, err := os.Stat(a.path(path)); err == nil && info.IsDir() {
		path = filepath.Join(path, scenario.FileName)
	}
	return a.path(path)
}

func (a *app) isScore(path string) bool { return scenario.IsSaved(a.scorePath(path)) }

func (a *app) reportScores(paths []string, out, fixtures string) error {
	known := []string{"text", "json", "markdown", "html"}
	if len(paths) == 1 {
		known = append(known, "junit")
	}
	if !slices.Contains(known, a.format) {
		return badinput.Errorf("--format %s: these scores are written as %s", a.format, strings.Join(known, ", "))
	}
	if fixtures != "" {
		return badinput.Errorf("--fixtures: a score has none")
	}
	var scores []*scenario.Score
	for _, path := range paths {
		score, err := scenario.Read(a.scorePath(path))
		if err != nil {
			return err
		}
		scores = append(scores, score)
	}
	if err := a.makeOut(out); err != nil {
		return err
	}
	if len(scores) == 1 {
		return a.showScore(scores[0], out)
	}
	r := report.Of(report.NewClientMatrix(scores, paths))
	return a.saveAndPrint(a.outFiles(out, r, "markdown", "html"), r)
}
