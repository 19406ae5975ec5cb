package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/changes"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// A problem is one finding as CI tools show it: at a place in a file.
type problem struct {
	rule
	Level   level
	Message string
	// File is relative to the project, or absolute.
	File         string
	Line, Column int
	// Key stays the same from run to run, so that a tool can track the problem.
	Key    string
	Change *changes.Finding
}

// A rule is a kind of problem.
type rule struct{ ID, Summary, Help string }

// A level is a SARIF result level.
type level string

const (
	levelError   level = "error"
	levelWarning level = "warning"
	levelNote    level = "note"
)

// stageRules says what each stage checks, and where a finding that names no file is shown.
var stageRules = map[string]struct{ file, summary, help string }{
	"reproduce":    {project.Recipe, "The recipe gives the accepted snapshot again.", "`ocsnap verify --reproduce` shows it."},
	"receipt":      {project.Receipt, "The snapshot's files match its receipt.", "`ocsnap verify` shows it."},
	"fingerprints": {project.Curation, "The pins and rows fit the document.", "`ocsnap pins` and `ocsnap inventory` show it."},
	"sourcewatch":  {project.Watches, "The watched upstream files are as pinned.", "`ocsnap watch` shows it, with a diff."},
	"conformance":  {project.Document, "The server keeps its document and the claims made about it.", "Its message has the command that shows it, where one can."},
}

// invariantRules says what each rule of the invariants holds, which is more than the document does.
var invariantRules = map[string]string{
	"conformance/agreement":   "The ids and the location of an answer are those of its request.",
	"conformance/reference":   "Every id names something that was announced, under the right session.",
	"conformance/lifecycle":   "What starts ends once, in order.",
	"conformance/read-back":   "Deltas add up, and events agree with what is then read.",
	"conformance/unannounced": "A write that succeeded is announced by its event.",
}

func stageRule(stage, kind string) rule {
	return rule{stage + "/" + kind, cmp.Or(invariantRules[stage+"/"+kind], stageRules[stage].summary), stageRules[stage].help}
}

func (p proof) problems() (problems []problem) {
	for _, stage := range p.stages {
		add := func(at level, findings ...checks.Finding) {
			for _, f := range findings {
				problems = append(problems, problem{
					rule: stageRule(stage.Name, cmp.Or(f.Rule, "finding")), Level: at, Message: f.String(),
					File: cmp.Or(f.File, project.Shown(stageRules[stage.Name].file)), Line: f.Line, Key: f.File + "\n" + cmp.Or(f.Operation, f.Message),
				})
			}
		}
		add(levelError, stage.Findings...)
		if stage.Error != "" {
			add(levelError, checks.Finding{Rule: "undecided", Subject: "could not decide", Message: stage.Error})
		}
		add(levelWarning, stage.Warnings...)
	}
	if p.run != nil {
		problems = append(problems, p.run.problems()...)
	}
	return problems
}

func (v *runView) problems() (problems []problem) {
	document := project.Shown(project.Document)
	if name := v.Document.Name; slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(name)) && filepath.IsLocal(name) {
		document = name
	}
	if v.StandIn != nil {
		problems = append(problems, problem{rule: stageRule("conformance", "stand-in"), Level: levelWarning, Message: standInWords(v.Run), File: document})
	}
	if v.BorrowedFrom != nil {
		problems = append(problems, problem{rule: stageRule("conformance", "borrowed"), Level: levelNote, Message: v.borrowing(), File: document})
	}
	if v.GateUnrecorded() {
		problems = append(problems, problem{rule: stageRule("conformance", "gate-unrecorded"), Level: levelWarning, Message: gateUnrecorded, File: document})
	}
	if v.Verdict() == runfile.Error || len(v.Errors) > 0 {
		message := v.headline()
		if v.Aborted == "" && len(v.Errors) > 0 {
			message = fmt.Sprintf("%s The first is %s: %s", v.whyUndecided(), v.Errors[0].ID, v.Errors[0].Reason)
		}
		problems = append(problems, problem{rule: stageRule("conformance", "undecided"), Level: levelError, Message: message, File: document})
	}
	for _, d := range v.Differences {
		p := problem{
			rule: stageRule("conformance", cmp.Or(d.Rule, "mismatch")), Level: levelError, File: document, Line: d.Line, Key: d.ID,
			Message: strings.TrimSpace(fmt.Sprintf("%s\nIn %s.\n%s", d.Title, firstFew(d.Cases, 3), d.Advice)),
		}
		if !d.fails() {
			p.Level = levelNote
		}
		if d.Kind == retired {
			p.File = cmp.Or(v.Selection.Tolerances, project.Shown(project.Tolerances))
			p.Summary, p.Help = "Every tolerance is still needed.", retireAdvice
		} else if v.Document.Name == "served" {
			p.Line = 0 // it is of no file
		}
		if d.Shown.Reproduce != "" {
			p.Message += "\n" + d.Shown.Reproduce
		}
		if d.fails() {
			p.Message = withLog(p.Message, d.Shown.Exchange)
		}
		problems = append(problems, p)
	}
	return problems
}

// place returns a problem's file as CI tools name it.
func (r Report) place(p problem) string {
	if !filepath.IsAbs(p.File) {
		p.File = filepath.Join(r.Dir, p.File)
	}
	if relative, err := filepath.Rel(r.Root, p.File); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return p.File
}

var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// Annotations writes a GitHub workflow command for each problem that needs attention.
func (r Report) Annotations(w io.Writer) error {
	property := func(s string) string { return commandProperty.Replace(plain.Output(s)) }
	for _, p := range where(r.problems, func(p problem) bool { return p.Level != levelNote }) {
		at := "file=" + property(filepath.ToSlash(r.place(p)))
		if p.Line > 0 {
			at += fmt.Sprint(",line=", p.Line)
		}
		if _, err := fmt.Fprintf(w, "::%s %s,title=%s::%s\n", p.Level, at, property("ocsnap "+p.ID), commandData.Replace(plain.Output(p.Message))); err != nil {
			return err
		}
	}
	return nil
}
