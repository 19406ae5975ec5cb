package suite

import (
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/reproduce"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// AddCommands gives a run of the first release, which saved none, the commands
// that are sure to work. Its cases have changed since, so those are for the
// mismatches that today's cases are known to find, or that the document alone decides.
func AddCommands(run *runfile.Run) error {
	version := run.Server.Version
	if run.Arguments != nil || run.Server.URL != "" || !upstream.IsVersion(version) || strings.Contains(version, "-") {
		return nil
	}
	run.Arguments = &runfile.Arguments{Server: version, Spec: reproduce.Spec(run.Document, "")}
	known, err := builtin()
	if err != nil {
		return err
	}
	doc, err := embeddedDocument()
	if err != nil {
		return err
	}
	baseline, cases := known.Baseline(version, run.Server.Runtime), Cases(api.Of(doc.Document), DefaultSeed)
	for _, c := range run.Cases {
		derived := strings.HasPrefix(c.ID, "derived/")
		i := slices.IndexFunc(cases, func(today runner.Case) bool { return today.ID == c.ID })
		need := reproduce.Need{Case: c.ID, Company: c.ID == runner.FramesCase, Seeded: derived, Slow: i >= 0 && cases[i].Slow}
		if need.Company && len(run.Selection.Run)+len(run.Selection.Skip) > 0 {
			continue // a pattern may match nothing now
		}
		for j, m := range c.Mismatches {
			ofDocument := m.Tolerance == nil && (derived || i >= 0) && strings.Contains(m.Message, " body /")
			if ofDocument || baseline.For(c.ID, m.Message) != nil {
				c.Mismatches[j].Reproduce = reproduce.Command(run, m, need)
			}
		}
	}
	return nil
}
