package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ocsnap/ocsnap/internal/report"
)

// formatTable has each value of --format.
var formatTable = map[string]struct {
	write func(report.Report, io.Writer) error
	// file is the format's name in an --out folder.
	file string
	// acts is set where colours or annotations must get past stdout's filter.
	acts bool
}{
	"text":     {write: report.Report.Text, acts: true},
	"json":     {write: report.Report.JSON},
	"markdown": {write: report.Report.Markdown, file: "report.md"},
	"html":     {write: report.Report.HTML, file: "report.html"},
	"junit":    {write: report.Report.JUnit, file: "junit.xml"},
	"sarif":    {write: report.Report.SARIF, file: "report.sarif"},
	"github":   {write: tellGitHub, acts: true},
}

// runFormats are those of gate, conform and report, beyond text and json.
var runFormats = []string{"markdown", "html", "junit", "sarif", "github"}

const formatsAnnotation = "formats"

// formats returns the annotations of a command that has formats beyond text
// and json.
func formats(extra ...string) map[string]string {
	return map[string]string{formatsAnnotation: strings.Join(extra, " ")}
}

func formatsOf(cmd *cobra.Command) []string {
	return append([]string{"text", "json"}, strings.Fields(cmd.Annotations[formatsAnnotation])...)
}

func checkFormat(cmd *cobra.Command, format string) error {
	if known := formatsOf(cmd); !slices.Contains(known, format) {
		return fmt.Errorf("--format %s: %s writes %s", format, cmd.CommandPath(), strings.Join(known, ", "))
	}
	return nil
}

// show writes a command's result to stdout.
func show[T report.Result](a *app, result T) error { return a.print(report.Of(result)) }

func (a *app) print(r report.Report) error {
	r.Verbose, r.Dir, r.Root = r.Verbose || a.verbose, a.dir, a.workspace()
	r.Colour = term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	format := formatTable[a.format]
	if !format.acts {
		return format.write(r, a.stdout)
	}
	var out strings.Builder
	err := format.write(r, &out)
	return cmp.Or(a.stdout.Verbatim(out.String()), err)
}

// workspace returns the folder from which CI tools name files: the first of
// GitHub's workspace, the repository and the working folder that holds -C.
func (a *app) workspace() string {
	repository := a.dir
	for ; repository != filepath.Dir(repository); repository = filepath.Dir(repository) {
		if _, err := os.Lstat(filepath.Join(repository, ".git")); err == nil {
			break
		}
	}
	working, _ := os.Getwd()
	for _, root := range []string{os.Getenv("GITHUB_WORKSPACE"), repository, working} {
		if way, err := filepath.Rel(root, a.dir); err == nil && filepath.IsLocal(way) && root != filepath.Dir(root) {
			return root
		}
	}
	return a.dir
}

// tellGitHub writes annotations, and the step summary if there is one.
func tellGitHub(r report.Report, w io.Writer) error {
	return cmp.Or(r.Annotations(w), appendTo(os.Getenv("GITHUB_STEP_SUMMARY"), r.Markdown))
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
		if err = write(f); err != nil {
			_ = f.Truncate(before.Size()) // half a summary would pass for a whole one
		}
	}
	return cmp.Or(err, f.Close())
}

// verdict is what a command returns after it has shown its result.
func verdict(holds bool) error {
	if holds {
		return nil
	}
	return errFindings
}
