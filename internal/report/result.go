package report

import (
	"fmt"
	"io"
	"strings"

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

// Saved returns the result that a saved run tells of.
func Saved(run *runfile.Run) Result { return Result{Gate: run.Gate, Run: run} }

const gateUnrecorded = "The gate's other stages were not recorded by the release that saved this run."

// verdict says how the whole ended, where the server's part is not the whole.
func (r Result) verdict() state {
	if r.Run == nil {
		return state{"The server was not run, so nothing is known of its conformance.", string(r.Gate.Outcome)}
	}
	server := state{newRunView(r.Run).Headline(), string(r.Run.Verdict())}
	aside := server.Label
	if r.Run.Verdict() == runfile.Pass {
		aside = "Only the server's part passed."
	}
	at := func(outcome checks.Outcome) string {
		var names []string
		for _, stage := range r.stages() {
			if stage.Outcome == outcome {
				names = append(names, stage.Name)
			}
		}
		return strings.Join(names, ", ")
	}
	switch {
	case at(checks.Fail) != "":
		return state{fmt.Sprintf("The gate fails at %s. %s", at(checks.Fail), aside), "fail"}
	case r.Run.Verdict() == runfile.Fail:
		return server
	case at(checks.Error) != "":
		return state{fmt.Sprintf("The gate could not decide at %s. %s", at(checks.Error), aside), "error"}
	case r.Run.GateUnrecorded():
		return state{gateUnrecorded + " " + aside, "partial"}
	}
	return server
}

// outcome is the gate's, if there was one.
func outcome(run *runfile.Run) runfile.Outcome {
	if run.Gate != nil {
		return runfile.Outcome(run.Gate.Outcome)
	}
	return run.Verdict()
}

// ResultHTML writes report.html.
func ResultHTML(w io.Writer, r Result) error {
	page := struct {
		Gate    *checks.Verdict
		Run     *runView
		Verdict state
	}{Gate: r.Gate, Verdict: r.verdict()}
	if r.Run != nil {
		page.Run = newRunView(r.Run)
	}
	return writePage(w, "run.html", page)
}

// WriteFolder writes run.json, report.html, report.md, junit.xml and
// report.sarif into dir.
func WriteFolder(dir string, r Result) error { return r.folder().write(dir) }

func (r Result) folder() folder {
	files := folder{
		"report.html": of(r, ResultHTML), "report.md": of(r, ResultMarkdown), "junit.xml": of(r, ResultJUnit), "report.sarif": of(r, ResultSARIF),
		"run.json": nil,
	}
	if r.Run != nil {
		saved := *r.Run
		saved.Gate = r.Gate
		files["run.json"] = of(&saved, runfile.Write)
	}
	return files
}
