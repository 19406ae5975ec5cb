package report

import (
	"bufio"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

const (
	documentFile   = "spec/openapi.json"
	tolerancesFile = "spec/tolerances.json"
)

// stageFiles is where a stage's finding is shown unless it names a file itself.
var stageFiles = map[string]string{
	"reproduce": "spec/recipe.json", "receipt": "spec/receipt.json", "fingerprints": "spec/curation.json",
	"sourcewatch": "spec/source-watch.json", "conformance": documentFile,
}

func (r Result) problems() []problem {
	var problems []problem
	for _, stage := range r.stages() {
		add := func(at level, f checks.Finding) {
			file := stageFiles[stage.Name]
			if strings.HasPrefix(f.Subject, "spec/") {
				file = f.Subject
			}
			problems = append(problems, problem{
				Rule: "gate/" + stage.Name, RuleText: "The gate's " + stage.Name + " stage holds.",
				Level: at, Message: f.Subject + ": " + f.Message, File: file,
			})
		}
		for _, f := range stage.Findings {
			add(levelError, f)
		}
		if stage.Error != "" {
			add(levelError, checks.Finding{Subject: "could not decide", Message: stage.Error})
		}
		for _, f := range stage.Warnings {
			add(levelWarning, f)
		}
	}
	if r.Run != nil {
		problems = append(problems, runProblems(newRunView(r.Run))...)
	}
	return problems
}

func runProblems(v *runView) []problem {
	document := documentFile
	if name := v.Document.Name; slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(name)) && filepath.IsLocal(name) {
		document = name
	}
	var problems []problem
	if v.GateUnrecorded() {
		problems = append(problems, problem{
			Rule: "gate/unrecorded", RuleText: "A gate's run has all its stages.", Level: levelWarning, Message: gateUnrecorded, File: document,
		})
	}
	if v.Verdict() == runfile.Error || len(v.Errors) > 0 {
		message := v.Headline()
		if v.Aborted == "" && len(v.Errors) > 0 {
			message = fmt.Sprintf("%s The first is %s: %s", v.whyUndecided(), v.Errors[0].ID, v.Errors[0].Reason)
		}
		problems = append(problems, problem{
			Rule: "conformance/undecided", RuleText: "Every case can be set up.", Level: levelError, Message: message, File: document,
		})
	}
	for _, d := range v.Differences {
		p := problem{
			Rule: "conformance/mismatch", RuleText: "The server keeps its document and the claims made about it.",
			Level: levelError, File: document, ID: d.ID,
			Message: fmt.Sprintf("%s\nIn %s.", d.Title, firstFew(d.Cases, 3, plain.Line)),
		}
		switch d.Kind {
		case retired:
			p.Rule, p.RuleText, p.File = "conformance/stale-tolerance", "Every tolerance is still needed.", tolerancesFile
		case prominent, known:
			p.Rule, p.RuleText, p.Level = "conformance/tolerated", "A recorded tolerance explains this difference.", levelNote
		}
		if d.Advice != "" {
			p.Message += "\n" + d.Advice
		}
		if d.Exchange != nil {
			p.Message += "\n" + d.Exchange.Curl
		}
		problems = append(problems, p)
	}
	return problems
}

// ResultSARIF writes report.sarif. Tolerated differences are notes.
func ResultSARIF(w io.Writer, r Result) error { return writeSARIF(w, r.problems()) }

var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// ResultAnnotations writes a GitHub workflow command for each problem that
// needs attention, with its file under dir, and nothing else: any other line
// of foreign text could itself be taken for a command.
func ResultAnnotations(w io.Writer, dir string, r Result) error {
	out := bufio.NewWriter(w)
	for _, p := range r.problems() {
		if p.Level != levelNote {
			file := filepath.ToSlash(filepath.Join(dir, p.File))
			fmt.Fprintf(out, "::%s file=%s,title=%s::%s\n", p.Level,
				commandProperty.Replace(plain.Output(plain.Line(file))), commandProperty.Replace(plain.Output(plain.Line("ocsnap "+p.Rule))), commandData.Replace(plain.Output(p.Message)))
		}
	}
	return out.Flush()
}
