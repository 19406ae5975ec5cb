package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// resultFormats are those of gate, conform and report.
func resultFormats() map[string]string {
	return formats("markdown", "html", "junit", "sarif", "github")
}

const outUsage = "write run.json, report.html, report.md, junit.xml and report.sarif to `DIR`"

// makeOut is called before a run, so that a minute's work is not lost to a bad path.
func (a *app) makeOut(dir string) error {
	if dir == "" {
		return nil
	}
	if err := os.MkdirAll(a.path(dir), 0o755); err != nil {
		return badinput.Errorf("--out: %w", err)
	}
	return nil
}

// showResult is show for a command with resultFormats. It also fills the
// folder out, if one is named.
func showResult[T any](a *app, result report.Result, out string, own T, text func(io.Writer, T) error) error {
	// The folder comes first, since a closed pipe ends the program.
	var saved, shown error
	if out != "" {
		saved = report.WriteFolder(a.path(out), result)
	}
	switch a.format {
	case "markdown":
		shown = report.ResultMarkdown(a.stdout, result)
	case "html":
		shown = report.ResultHTML(a.stdout, result)
	case "junit":
		shown = report.ResultJUnit(a.stdout, result)
	case "sarif":
		shown = report.ResultSARIF(a.stdout, result)
	case "github":
		shown = a.tellGitHub(result)
	default:
		shown = show(a, own, text)
	}
	return cmp.Or(saved, shown)
}

// tellGitHub writes annotations, and the step summary if there is one.
func (a *app) tellGitHub(result report.Result) error {
	dir, err := filepath.Rel(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), a.dir), a.dir)
	if err != nil {
		dir = "."
	}
	var commands strings.Builder
	if err := cmp.Or(report.ResultAnnotations(&commands, dir, result), a.stdout.Verbatim(commands.String())); err != nil {
		return err
	}
	return appendTo(os.Getenv("GITHUB_STEP_SUMMARY"), func(w io.Writer) error { return report.ResultMarkdown(w, result) })
}

// appendTo adds to one of the files that GitHub names; an empty path is none.
func appendTo(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	before, err := f.Stat()
	if err == nil {
		text := plain.NewWriter(f)
		if err = cmp.Or(write(text), text.Flush()); err != nil {
			_ = f.Truncate(before.Size()) // half a summary would pass for a whole one
		}
	}
	return cmp.Or(err, f.Close())
}
