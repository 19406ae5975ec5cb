package snapshot

import (
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/receipt"
)

// ConformanceStage is the name of the gate's last stage.
const ConformanceStage = "conformance"

// A standing is what prepare and the gate together ask about a candidate. A
// stage that failed always leaves an item or a refusal in it.
type standing struct {
	conformance receipt.Conformance
	// verdict is nil unless it counts.
	verdict  *Verdict
	items    []Item
	refusals []checks.Finding
	// undecided is set if a stage other than conformance could not finish.
	undecided bool
}

func (p Project) standing(c *Candidate, accepted *Snapshot) (standing, error) {
	s := standing{conformance: *notRun()}
	v, current, err := p.VerdictOf(c, accepted)
	if err != nil {
		return s, err
	}
	if v != nil {
		s.judge(c, v, current || c.isAccepted(accepted))
	}
	s.items = append(append([]Item{}, s.items...), c.record.Dossier.Acknowledge...)
	s.refusals = slices.Concat(c.record.Dossier.Refusals, s.refusals)
	return s, nil
}

func notRun() *receipt.Conformance { return &receipt.Conformance{Outcome: receipt.NotRun} }

func (s *standing) judge(c *Candidate, v *Verdict, current bool) {
	if current {
		s.verdict, s.conformance, s.items = v, v.Conformance, behaviourItems(v.New)
	} else {
		s.conformance.Incomplete = "the gate judged by other tolerances or case files than today's"
	}
	ask := func(stage, format string, args ...any) {
		s.items = append(s.items, Item{ID: "gate:" + stage, Kind: FailedGate, Summary: fmt.Sprintf(format, args...)})
	}
	for _, stage := range v.Stages {
		switch failed := stage.Outcome == checks.Fail; {
		case stage.Name != ConformanceStage && !failed:
			s.undecided = true
		case stage.Name == curationStage: // rows about the new document can be written only once it is accepted
			ask(stage.Name, "the gate's %s stage failed, and will until %s is edited", stage.Name, project.Shown(project.Curation))
		case stage.Name != ConformanceStage:
			s.refusals = append(s.refusals, checks.Finding{
				Rule: "gate-failed", Subject: "the gate's " + stage.Name + " stage", Message: stage.Why,
				Advice: "deal with that, and run `ocsnap gate --candidate " + c.ID + "` again",
			})
		case v.Conformance.Server == "": // no server of the candidate's ran, so it is as good as ungated
		case !failed:
			ask(stage.Name, "opencode %s ran, but the gate could not decide", v.Conformance.Server)
		case !current:
			ask(stage.Name, "the gate failed, and has not run again with today's tolerances and case files")
		case v.Stale > 0 || len(v.New) == 0:
			ask(stage.Name, "opencode %s does not need %s recorded for it, which apply retires", v.Conformance.Server, count(v.Stale, "tolerance"))
		}
	}
}

// behaviourItems has one item for each mismatch, however many cases met it.
func behaviourItems(keys []tolerance.Key) (items []Item) {
	index := map[string]int{}
	for _, key := range keys {
		i, seen := index[key.Mismatch]
		if !seen {
			i, index[key.Mismatch] = len(items), len(items)
			id := fmt.Sprintf("%s:%s:%.8s", NewBehaviour, key.Case, project.Sum([]byte(key.Mismatch)))
			items = append(items, Item{ID: id, Kind: NewBehaviour, Summary: key.Mismatch})
		}
		items[i].Cases = append(items[i].Cases, key.Case)
	}
	return items
}

func (s standing) status(c *Candidate) Status {
	switch {
	case len(s.refusals) > 0:
		return Refused
	case len(s.items) > 0:
		return NeedsAcknowledgement
	case c.record.Unchanged:
		return Unchanged
	case s.conformance.Outcome != receipt.Pass || s.undecided:
		return NotRun
	}
	return Ready
}
