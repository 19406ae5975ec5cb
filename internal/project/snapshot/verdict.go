package snapshot

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
	"github.com/ocsnap/ocsnap/receipt"
)

const (
	// runsFolder holds what the gate found of each candidate, whose own folder never changes.
	runsFolder = "runs"
	// CandidateRun is the candidate's saved run there.
	CandidateRun = "candidate.json"
)

var verdictKind = userfile.Kind{Name: "verdict", Version: 1}

// A Verdict is all that review and apply need of a candidate's gate. It is
// small, so that a pull request can carry it to another machine.
type Verdict struct {
	// Candidate fixes the document, the release and the scope.
	Candidate string `json:"candidate"`
	// Judge is what Snapshot.Judge gave for the server that ran.
	Judge       string              `json:"judge,omitempty"`
	Runtime     string              `json:"runtime,omitempty"`
	Conformance receipt.Conformance `json:"conformance"`
	// Stages holds those that did not pass.
	Stages []StageOutcome `json:"stages,omitempty"`

	// New holds the mismatches without a tolerance, and Fixed the tolerances
	// without a mismatch. Stale counts those of them that failed the gate.
	New   []tolerance.Key `json:"new,omitempty"`
	Fixed []tolerance.Key `json:"fixed,omitempty"`
	Stale int             `json:"stale,omitempty"`
	// Unreached holds the tolerances that a new mismatch hides, and that go when it is tolerated.
	Unreached []tolerance.Key `json:"unreached,omitempty"`
	// Verbatim holds the carried mismatches that still name the baseline's version.
	Verbatim []tolerance.Key `json:"verbatim,omitempty"`
}

// A StageOutcome is how a stage of the gate ended, with the first reason.
type StageOutcome struct {
	Name    string         `json:"name"`
	Outcome checks.Outcome `json:"outcome"`
	Why     string         `json:"why,omitempty"`
}

// Whole reports whether every case in scope ran on the candidate's server, to a decision.
func (v *Verdict) Whole() bool { return v.Conformance.Incomplete == "" }

// Write writes verdict.json.
func (v *Verdict) Write(w io.Writer) error {
	data, err := verdictKind.Marshal(v)
	if err == nil {
		_, err = w.Write(data)
	}
	return err
}

// Judge returns a digest of the case files and tolerances that a server is judged by. The tolerances'
// reasons, and those of other releases, do not count.
func (s *Snapshot) Judge(version, runtime string) (string, error) {
	set, err := s.Tolerances()
	baseline := set.Baseline(version, runtime)
	var lines []string
	for _, t := range baseline.Tolerances {
		lines = append(lines, fmt.Sprintf("%q %q\n", t.Case, t.Mismatch))
	}
	for name, data := range s.CaseFiles() {
		// A verdict travels with a proposal, to checkouts with other line endings.
		lines = append(lines, fmt.Sprintf("%q %s\n", name, project.Sum(bytes.ReplaceAll(data, []byte("\r"), nil))))
	}
	slices.Sort(lines)
	return project.Sum([]byte(baseline.Release + "\n" + strings.Join(lines, ""))), err
}

// RunsOf returns the path of a file that the gate keeps about a candidate.
func (p Project) RunsOf(c *Candidate, name string) string { return p.Work(runsFolder, c.ID, name) }

// VerdictOf returns the verdict of a candidate's gate on this machine, else the
// one that a proposal put in spec, else nil. It is current if the tolerances
// that judged it are still the project's.
func (p Project) VerdictOf(c *Candidate, accepted *Snapshot) (v *Verdict, current bool, err error) {
	v = new(Verdict)
	if _, err = verdictKind.Read(p.RunsOf(c, project.Verdict), v); isMissing(err) {
		if err = nil; accepted.files.Has(project.Verdict) {
			_, err = verdictKind.Parse(project.Shown(project.Verdict), accepted.files[project.Verdict], v)
		}
	}
	switch {
	case err != nil:
		return nil, false, fmt.Errorf("%w; delete it, and run `ocsnap gate --candidate %s`", err, c.ID)
	case v.Candidate != c.ID:
		return p.verdictOfRun(c), false, nil
	case v.Judge == "":
		return v, true, nil
	}
	judge, err := accepted.Judge(v.Conformance.Server, v.Runtime)
	return v, judge == v.Judge, err
}

// verdictOfRun keeps the failure of a run that an earlier release saved without
// a verdict. That release carried no tolerances, so no more of the run counts.
func (p Project) verdictOfRun(c *Candidate) *Verdict {
	var run struct {
		Server   struct{ Version string }
		Document struct{ SHA256 string }
		Gate     *struct{}
		Summary  struct{ Fail int }
	}
	data, err := limit.Run.ReadFile(p.RunsOf(c, CandidateRun))
	if err != nil || json.Unmarshal(data, &run) != nil || run.Gate != nil || run.Summary.Fail == 0 ||
		run.Document.SHA256 != c.Receipt.NormalizedDocumentSHA256 {
		return nil
	}
	return &Verdict{
		Candidate: c.ID, Conformance: receipt.Conformance{Outcome: receipt.Fail, Server: run.Server.Version},
		Stages: []StageOutcome{{Name: ConformanceStage, Outcome: checks.Fail}},
	}
}
