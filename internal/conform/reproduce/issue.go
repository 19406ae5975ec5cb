package reproduce

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

var (
	wanted   = regexp.MustCompile(`^(.*?)(?::? got .*)?, want (.*)$`)
	declared = regexp.MustCompile(`[,;] the document declares (.*)$`)
)

// expected says what would have been right.
func expected(run *runfile.Run, claim string, m runfile.Mismatch) string {
	want, declares := wanted.FindStringSubmatch(m.Message), declared.FindStringSubmatch(m.Message)
	switch {
	case m.In == traffic.InStatus && want != nil:
		return "status " + want[2]
	case m.In == traffic.InStatus:
		for _, op := range run.Operations {
			if op.Method+" "+op.Path == m.Operation {
				return "a status that the document declares: " + strings.Join(op.Declared, ", ")
			}
		}
	case m.In == traffic.InContent && declares != nil:
		return "a body as the document declares: " + declares[1]
	case m.Rule == traffic.RuleSchema && want != nil:
		return want[2] + " at " + cmp.Or(m.Pointer, "the top")
	case m.Rule == traffic.RuleSchema:
		return "a value that keeps the document's schema at " + cmp.Or(m.Pointer, "the top")
	case want != nil:
		return want[1] + ": " + want[2]
	}
	return claim
}

var backticks = regexp.MustCompile("`+")

// fenced keeps text as it is in markdown.
func fenced(language, text string) string {
	fence := "```"
	for _, run := range backticks.FindAllString(text, -1) {
		if len(run) >= len(fence) {
			fence = run + "`"
		}
	}
	return fence + language + "\n" + strings.TrimSuffix(plain.Text(text), "\n") + "\n" + fence + "\n"
}

// shownAnswer bounds the body that an issue quotes.
const shownAnswer = 1000

// Issue returns markdown that tells opencode's maintainers of a mismatch. It
// names no folder of the user's, so it holds a command only if that is portable.
func Issue(run *runfile.Run, claim string, m runfile.Mismatch) string {
	facts := []string{"version:  opencode " + run.Server.Version}
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, fmt.Sprintf("%-9s %s", label+":", plain.Line(value)))
		}
	}
	add("where", m.Operation)
	add("expected", expected(run, claim, m))
	add("actual", m.Message)
	if t := m.Tolerance; t != nil {
		add("summary", t.Reason)
		add("basis", t.Basis)
	}
	text := "### What happens\n\n" + fenced("", strings.Join(facts, "\n"))
	if m.Script != "" {
		return text + "\n### How to see it\n\n" + fenced("sh", m.Script)
	}
	if x := m.Exchange; x != nil && x.Response != nil {
		answer := fmt.Sprintf("%s\nstatus %d\n%s", x.Operation, x.Response.Status, traffic.Abridge(x.Response.Body.Content(), shownAnswer))
		text += "\n### The last answer before it\n\n" + fenced("", sealFolder.ReplaceAllString(answer, "/tmp/test"))
	}
	if m.Reproduce != "" && run.Server.URL == "" && !namesPath.MatchString(m.Reproduce) {
		text += "\n### How to see it\n\nWith ocsnap, which downloads that release and runs it apart from your own set-up:\n\n" + fenced("sh", m.Reproduce)
	}
	return text
}

var (
	namesPath  = regexp.MustCompile(`--cases |--(server|spec) \S*[/\\']`)
	sealFolder = regexp.MustCompile(`[^\s"'=]*ocsnap-seal-\d+`)
)
