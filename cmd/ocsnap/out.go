package main

import (
	"cmp"
	"io"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/report"
)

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

// outFiles returns the files of the folder out, if one is named: r in the given formats.
func (a *app) outFiles(out string, r report.Report, formats ...string) report.Files {
	files := report.Files{}
	if out == "" {
		return files
	}
	r.Dir, r.Root = a.dir, a.workspace()
	for _, name := range formats {
		if format := formatTable[name]; format.file != "" {
			files[filepath.Join(a.path(out), format.file)] = func(w io.Writer) error { return format.write(r, w) }
		}
	}
	return files
}

// runFiles is outFiles for a gate or a run. Without a run it removes an earlier one.
func (a *app) runFiles(out string, r report.Report, run *runfile.Run) report.Files {
	files := a.outFiles(out, r, runFormats...)
	if path := filepath.Join(a.path(out), "run.json"); out != "" {
		if files[path] = nil; run != nil {
			files[path] = report.Of(run).JSON
		}
	}
	return files
}

// saveAndPrint writes the files first, since a closed pipe ends the program.
func (a *app) saveAndPrint(files report.Files, r report.Report) error {
	return cmp.Or(files.Write(), a.print(r))
}
