package runner

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/reproduce"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/project/caseid"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// turnCases are the cases whose scenarios every run keeps.
var turnCases = []string{"turn", "v1/prompt"}

// keepsScenario keeps a whole run's file in proportion: other scenarios have to be asked for.
func (r *run) keepsScenario(c *Case) bool {
	matches := func(pattern string) bool { return caseid.Matches(pattern, c.ID) }
	switch {
	case r.withholds():
		return false
	case r.options.Transcripts, c.File != "":
		return true
	}
	return !strings.HasPrefix(c.ID, derivedFamily) && (len(r.options.Run) > 0 || slices.ContainsFunc(turnCases, matches))
}

func (r *run) arguments() *runfile.Arguments {
	given := &runfile.Arguments{Server: r.options.Server, Spec: reproduce.Served}
	if given.Server != "" && !upstream.IsVersion(given.Server) {
		given.Server = r.program.Path
	}
	if doc := r.options.Document; doc != nil {
		given.Spec = reproduce.Spec(doc.Identity, doc.Path)
	}
	if r.patience != defaultPatience {
		given.Timeout = r.patience.String()
	}
	return given
}

// addReproductions says how to see each mismatch again, and keeps the scenarios.
// It comes after values are withheld, and adds none.
func (r *run) addReproductions(result *runfile.Run, attempts []*attempt) {
	result.Arguments = r.arguments()
	byID := map[string]*attempt{}
	for _, a := range attempts {
		byID[a.c.ID] = a
	}
	type likeness struct{ message, reason string }
	scripted := map[likeness]string{}
	for i := range result.Cases {
		c, a := &result.Cases[i], byID[result.Cases[i].ID]
		if a == nil {
			continue
		}
		a.mu.Lock()
		if r.keepsScenario(a.c) && c.Outcome != runfile.Skipped && c.Outcome != runfile.Error {
			c.Scenario = scenario.Of(slices.Concat(a.journal.opening, a.journal.steps), r.redactor)
		}
		for j := range c.Mismatches {
			saved := &c.Mismatches[j]
			var m mismatch // stays empty if its message is withheld
			if k := slices.IndexFunc(a.mismatches, func(m mismatch) bool { return m.message == saved.Message }); k >= 0 {
				m = a.mismatches[k]
			}
			if need, ok := r.need(a, m); ok {
				saved.Reproduce = reproduce.Command(result, *saved, need)
			}
			// Hundreds of derived cases can meet one difference.
			like := likeness{saved.Message, cmp.Or(saved.Tolerance, new(tolerance.Tolerance)).Reason}
			if first := scripted[like]; first != "" {
				saved.NoScript = fmt.Sprintf("that of case %s shows the same", first)
			} else if script, err := r.script(result, a, m, *saved); err != nil {
				saved.NoScript = err.Error()
			} else {
				saved.Script, scripted[like] = script, c.ID
			}
		}
		a.mu.Unlock()
	}
}

// need says what must run for a mismatch, or that no command can run that.
func (r *run) need(a *attempt, m mismatch) (reproduce.Need, bool) {
	need := reproduce.Need{Case: a.c.ID, Seeded: strings.HasPrefix(a.c.ID, derivedFamily), Slow: a.c.Slow}
	need.Company = IsRunWide(a.c.ID) || r.inAnothersItem(a, m)
	cases := []Case{*a.c}
	if need.Company {
		cases = r.selected
	}
	for _, c := range cases {
		if c.Compiled {
			return need, false
		}
	}
	if need.Company {
		cases = r.all // a pattern has to match
	}
	for _, c := range cases {
		if c.Path != "" && !slices.Contains(need.Files, c.Path) {
			need.Files = append(need.Files, c.Path)
		}
	}
	return need, true
}

// inAnothersItem reports whether a mismatch may be in what another case added to a list.
func (r *run) inAnothersItem(a *attempt, m mismatch) bool {
	if r.attached() || a.pool == nil || m.record == nil || m.rule != traffic.RuleSchema && m.rule != traffic.RuleAgreement || !strings.Contains(m.pointer, "/*") {
		return false
	}
	res := m.record.Verbatim().Response
	return res != nil && scenario.Borrows(a.journal.steps, res.Body.Content())
}

func (r *run) script(result *runfile.Run, a *attempt, m mismatch, saved runfile.Mismatch) (string, error) {
	j, profile := a.journal, cmp.Or(a.c.Profile, &Profile{})
	ofTheSeal := func(value string) bool { return value == "" || strings.Contains(value, "${") }
	switch {
	case r.attached():
		return "", errors.New("a script is made from values, which a run with --url withholds; a run with --server gives one")
	case runtime.GOOS == "windows":
		return "", errors.New("the run was on Windows, whose paths a POSIX shell would not find")
	case IsRunWide(a.c.ID), r.inAnothersItem(a, m):
		return "", errors.New("it is in what the run's other cases left or raised")
	case m.rule == RuleRelied:
		return "", errors.New("it is in the document, and nothing was sent")
	case a.c.Compiled:
		return "", errors.New("the case is Go code, which may do more than its requests show")
	case profile.Config != "" || len(profile.Files) > 0 || slices.ContainsFunc(slices.Collect(maps.Values(profile.Env)), ofTheSeal):
		return "", errors.New("the server has to be started with other settings")
	case j.url == "":
		return "", errors.New("the case starts its own processes")
	case m.record == nil && slices.ContainsFunc(j.steps, func(s scenario.Step) bool { return s.Kind == scenario.Exchange }) && m.in != traffic.InEvent:
		return "", errors.New("the run kept no exchange for it")
	}
	trail := reproduce.Trail{
		Case: a.c.ID, Claim: a.c.Claim, Mismatch: saved, Steps: j.steps[:min(m.steps, len(j.steps))], At: m.at, Record: m.record,
		Judged: m.rule != ruleClaim && m.in != traffic.InEvent && m.in != traffic.InFrame, Asked: j.asked, Env: profile.Env,
		Root: j.root, URL: j.url, Password: j.password, ModelURL: j.modelURL, Redact: r.redactor.Text,
		Live: strings.TrimPrefix(r.liveOperation(), "GET "), Document: "/openapi.json",
	}
	if r.runtime == V1 {
		trail.Document = "/doc"
	}
	trail.Prompted = slices.ContainsFunc(trail.Steps, func(s scenario.Step) bool {
		if s.Kind != scenario.Exchange {
			return false
		}
		x := s.Record.Verbatim()
		return drivesModel.MatchString(x.Operation) && x.Response != nil && x.Response.Status/100 == 2
	})
	return reproduce.Script(result, trail)
}
