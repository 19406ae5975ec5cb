package gate

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/conform/draft"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
)

// verdictOf sums up a candidate's gate. Its conformance goes into the receipt,
// so that holds our own words only, and nothing of this machine.
func verdictOf(r Result, accepted *snapshot.Snapshot) (v *snapshot.Verdict, err error) {
	v = &snapshot.Verdict{Candidate: r.Candidate, Conformance: receipt.Conformance{Outcome: receipt.NotRun}}
	for _, stage := range r.Stages {
		why := stage.Error
		if len(stage.Findings) > 0 {
			why = stage.Findings[0].String()
		}
		if stage.Outcome != checks.Pass {
			v.Stages = append(v.Stages, snapshot.StageOutcome{Name: stage.Name, Outcome: stage.Outcome, Why: why})
		}
	}
	run, c := r.Run, &v.Conformance
	switch {
	case run == nil:
		c.Incomplete = "the gate had no server to run"
		return v, nil
	case r.foreign:
		c.Incomplete = "the gate ran another server than the candidate's"
		return v, nil
	}
	c.Server, c.StandIn, c.Seal, c.Baseline = run.Server.Version, run.StandIn != nil, run.Seal, run.Baseline
	c.Incomplete, c.LeftOut, v.Runtime = incomplete(run), run.Summary.LeftOut, run.Server.Runtime
	switch {
	case run.Verdict() == runfile.Fail:
		c.Outcome = receipt.Fail
	case v.Whole():
		c.Outcome = receipt.Pass
	}
	if run.Verdict() != runfile.Error {
		noteBehaviour(v, run)
	}
	v.Judge, err = accepted.Judge(c.Server, v.Runtime)
	return v, err
}

func incomplete(run *runfile.Run) string {
	switch s := run.Selection; {
	case run.Aborted != "":
		return "the run was aborted"
	case run.Summary.Error > 0:
		return "some cases could not be set up"
	case len(s.Run)+len(s.Skip) > 0:
		return "only some of the cases were asked for"
	case run.Verdict() == runfile.Error:
		return "every case was skipped"
	}
	return ""
}

func noteBehaviour(v *snapshot.Verdict, run *runfile.Run) {
	keys := func(tolerances []tolerance.Tolerance) (keys []tolerance.Key) {
		for _, t := range tolerances {
			if !slices.Contains(keys, t.Key()) {
				keys = append(keys, t.Key())
			}
		}
		return keys
	}
	r := draft.Refresh(run)
	v.New, v.Fixed, v.Unreached = keys(r.New), keys(run.Fixed), keys(r.Fixed[len(run.Fixed):])
	v.Verbatim = keys(slices.DeleteFunc(r.Carried, func(t tolerance.Tolerance) bool { return !strings.Contains(t.Mismatch, run.Baseline) }))
	for _, c := range run.Cases {
		v.Fixed, v.Stale = append(v.Fixed, keys(c.Stale)...), v.Stale+len(c.Stale)
	}
}

// supersedes lets a person look into some cases without losing the whole run,
// unless that look finds something more.
func supersedes(v, earlier *snapshot.Verdict) bool {
	known := func(key tolerance.Key) bool { return slices.Contains(earlier.New, key) }
	sameStage := func(a, b snapshot.StageOutcome) bool { return a.Name == b.Name && a.Outcome == b.Outcome }
	others := func(v *snapshot.Verdict) []snapshot.StageOutcome {
		return slices.DeleteFunc(slices.Clone(v.Stages), func(s snapshot.StageOutcome) bool { return s.Name == snapshot.ConformanceStage })
	}
	return v.Whole() || !earlier.Whole() || cmp.Or(v.Conformance.Server, earlier.Conformance.Server) != earlier.Conformance.Server ||
		slices.ContainsFunc(v.New, func(key tolerance.Key) bool { return !known(key) }) || v.Stale > earlier.Stale ||
		!slices.EqualFunc(others(v), others(earlier), sameStage)
}

// save replaces an earlier verdict and its runs, all or none. Either run may be nil.
func save(p snapshot.Project, c *snapshot.Candidate, v *snapshot.Verdict, ofAccepted, ofCandidate *runfile.Run) error {
	path := p.RunsOf(c, project.Verdict)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	var verdict bytes.Buffer
	if err := v.Write(&verdict); err != nil {
		return err
	}
	files := map[string][]byte{path: verdict.Bytes()}
	for name, run := range map[string]*runfile.Run{acceptedRunFile: ofAccepted, snapshot.CandidateRun: ofCandidate} {
		var data bytes.Buffer
		if run != nil {
			if err := runfile.Write(&data, run); err != nil {
				return err
			}
		}
		files[p.RunsOf(c, name)] = data.Bytes() // nil removes the file
	}
	return userfile.WriteAll(files)
}
