// Package conformance checks a real opencode server against its OpenAPI
// document, with the built-in suite or with cases of your own.
//
// A case checks one claim about the server. Each request that it makes, and each
// answer and event that it gets, is held against the document. A mismatch is one
// line that says how the server differed, and a tolerance excuses one such line
// on stated server versions. The server is launched in a seal: a temporary root,
// an empty environment, no network, and a mock in place of a model.
package conformance

import (
	"context"
	"io"
	"slices"

	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/report"
)

// Options says what to run. The zero value runs the built-in suite against the
// built-in snapshot and its server.
type Options struct {
	// Project is a folder whose spec/ has the snapshot and the tolerances to use.
	Project string
	// Spec is an OpenAPI file, or "served" for the server's own document.
	Spec string
	// Tolerances is a tolerances.json, or "none".
	Tolerances string

	// Server is the version or path of the opencode to launch. A version is
	// downloaded through npm. The default is the snapshot's.
	Server string
	// URL attaches to a running server instead. Only read-only cases run against
	// it, unless AllowWrites is set.
	URL, Password string
	AllowWrites   bool

	// Cases are added to the built-in ones.
	Cases []Case
	// Run selects cases by pattern, as "ocsnap conform --run" does. The default is all.
	Run []string
	// Slow also runs the cases that wait out real timers.
	Slow bool
}

// Case is one claim about a server of either runtime, and the steps that check
// it. Cases share a server and run in parallel.
type Case struct {
	// ID is a slash path such as "myclient/rename".
	ID string
	// Claim is one sentence.
	Claim string
	// Files, by slash path, give the case a Location of its own. Without them it
	// shares a git repository whose files it must leave alone.
	Files map[string]string
	// ReadOnly marks a case that changes nothing.
	ReadOnly bool
	Run      func(*T)
}

// Outcome is how a case ended.
type Outcome string

// A case is an Error, and not a Fail, when it could not be set up.
const (
	Pass      Outcome = "pass"
	Fail      Outcome = "fail"
	Tolerated Outcome = "tolerated"
	Skipped   Outcome = "skipped"
	Error     Outcome = "error"
)

// Result is what a run found.
type Result struct {
	// Outcome is Pass, Fail or Error, as the exit codes 0, 1 and 3 are.
	Outcome       Outcome
	ServerVersion string
	// Cases is sorted by id.
	Cases []CaseResult

	run *runfile.Run
}

// CaseResult is what one case found.
type CaseResult struct {
	ID      string
	Outcome Outcome
	// Reason says why the case was skipped, or what the error was.
	Reason     string
	Mismatches []string
}

// Run runs the selected cases. An error means that there is no result: the
// options were bad, the server did not start, or ctx ended.
func Run(ctx context.Context, o Options) (*Result, error) {
	from, err := suite.In(ctx, o.Project)
	if err != nil {
		return nil, err
	}
	from.Spec, from.Tolerances = o.Spec, o.Tolerances
	options, err := suite.Complete(runner.Options{
		Server: o.Server, URL: o.URL, Password: o.Password, Writes: o.AllowWrites,
		Run: o.Run, Slow: o.Slow, Seed: suite.DefaultSeed,
		Cases: func(spec *api.Model, seed uint64) []runner.Case {
			return slices.Concat(suite.Cases(spec, seed), adapt(o.Cases))
		},
	}, from)
	if err != nil {
		return nil, err
	}
	run, err := runner.Run(ctx, options)
	if err != nil {
		return nil, err
	}
	result := &Result{Outcome: Outcome(run.Verdict()), ServerVersion: run.Server.Version, run: run}
	for _, c := range run.Cases {
		found := CaseResult{ID: c.ID, Outcome: Outcome(c.Outcome), Reason: c.Reason}
		for _, m := range c.Mismatches {
			found.Mismatches = append(found.Mismatches, m.Message)
		}
		result.Cases = append(result.Cases, found)
	}
	return result, nil
}

func adapt(cases []Case) []runner.Case {
	adapted := make([]runner.Case, len(cases))
	for i, c := range cases {
		adapted[i] = runner.Case{ID: c.ID, Claim: c.Claim, ReadOnly: c.ReadOnly, Runtime: runner.AnyRuntime, Compiled: true}
		if c.Files != nil {
			adapted[i].Location = &runner.Location{Files: c.Files}
		}
		if c.Run != nil {
			adapted[i].Run = func(t *runner.T) { c.Run(&T{t}) }
		}
	}
	return adapted
}

// WriteText writes the result as "ocsnap conform" prints it.
func (r *Result) WriteText(w io.Writer) error { return report.Of(r.run).Text(w) }

// WriteJSON writes the result as run.json, which "ocsnap report" renders.
func (r *Result) WriteJSON(w io.Writer) error { return runfile.Write(w, r.run) }
