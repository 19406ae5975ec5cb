package report

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
)

// Result is what gate or conform found. Gate is nil for conform; Run is nil
// for a gate whose server never ran.
type Result struct {
	Gate *checks.Verdict
	Run  *runfile.Run
}

// stages returns the gate's stages, but for the one that Run tells in full.
func (r Result) stages() []checks.Stage {
	if r.Gate == nil {
		return nil
	}
	var stages []checks.Stage
	for _, stage := range r.Gate.Stages {
		if stage.Name != "conformance" || r.Run == nil {
			stages = append(stages, stage)
		}
	}
	return stages
}

// ResultHTML writes report.html.
func ResultHTML(w io.Writer, r Result) error {
	page := struct {
		Gate *checks.Verdict
		Run  *runView
	}{Gate: r.Gate}
	if r.Run != nil {
		page.Run = newRunView(r.Run)
	}
	return writePage(w, "run.html", page)
}

// WriteFolder writes run.json, report.html, report.md, junit.xml and
// report.sarif into dir. Without a run it removes an earlier run.json, which
// would pass for this one's.
func WriteFolder(dir string, r Result) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	files := map[string]func(io.Writer, Result) error{
		"report.html": ResultHTML, "report.md": ResultMarkdown, "junit.xml": ResultJUnit, "report.sarif": ResultSARIF,
	}
	if r.Run != nil {
		files["run.json"] = func(w io.Writer, r Result) error { return runfile.Write(w, r.Run) }
	} else if err := os.RemoveAll(filepath.Join(dir, "run.json")); err != nil {
		return err
	}
	for name, render := range files {
		if err := writeFile(filepath.Join(dir, name), r, render); err != nil {
			return err
		}
	}
	return nil
}

func writeFile[T any](path string, v T, render func(io.Writer, T) error) error {
	var content bytes.Buffer
	if err := render(&content, v); err != nil {
		return fmt.Errorf("rendering %s: %w", path, err)
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}
