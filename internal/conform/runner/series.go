package runner

import (
	"context"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runfile"
	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// A Series runs cases one at a time, on one launched server after another, for a
// caller that makes each case from the outcome of the last. It keeps none of them.
type Series struct {
	run     *run
	site    *site // nil if there is no server
	started time.Time
}

// Played is what one case of a Series met.
type Played struct {
	// Mismatches has those of the frames that came meanwhile, and of the invariants, too.
	Mismatches []runfile.Mismatch
	// Error says why the case could not be judged, and Lost why its server is of no more use.
	Error, Lost string
	Calls       int
}

// OpenSeries starts the first server, confined where the system and the program allow that.
func OpenSeries(ctx context.Context, o Options) (*Series, error) {
	o.Cases, o.Vet, o.Run, o.Skip = func(*api.Model, uint64) []Case { return nil }, nil, nil, nil
	s := &Series{run: newRun(ctx, o), started: time.Now()}
	s.run.firstProfile = confinedProfile
	first, err := s.run.start()
	if err != nil && ctx.Err() == nil && !badinput.Is(err) && !upstream.IsVersion(o.Server) {
		progress.Printf(ctx, "%s does not start in the confined seal, as a script does not; trying the ordinary one", o.Server)
		s.run = newRun(ctx, o)
		first, err = s.run.start()
	}
	if err != nil {
		return nil, s.run.redactError(err)
	}
	s.site = first
	return s, nil
}

// Spec returns what the server is checked against.
func (s *Series) Spec() *api.Model { return s.run.spec }

// Has reports whether both the document and the server have an operation.
func (s *Series) Has(operation string) bool { return s.run.lacks(operation) == "" }

// Runtime returns the server's.
func (s *Series) Runtime() Runtime { return s.run.runtime }

// Baseline returns the server's known behaviour.
func (s *Series) Baseline() tolerance.Baseline { return s.run.baseline }

// Confined reports whether a case with a Reach can run.
func (s *Series) Confined() bool { return s.site.seal.Isolation().Files }

// Renew replaces the server with a fresh one.
func (s *Series) Renew() (err error) {
	s.Close()
	if s.site, err = s.run.openSite(s.run.ctx, s.run.firstProfile, SharedServer); err != nil {
		return s.run.redactError(err)
	}
	return nil
}

// Close ends the server.
func (s *Series) Close() {
	if s.site != nil {
		s.site.close()
		s.site = nil
	}
}

// Play runs a case on the server, whatever it says of profiles and sharing.
func (s *Series) Play(c Case) Played {
	r := s.run
	r.aborted, r.liveProblems = "", nil
	r.checker.ForgetFrameFindings()
	s.site.subscribe(r.ctx)
	shared := &pool{open: func() (*site, error) { return s.site, nil }}
	shared.cases.Add(2) // so that the case is not its last
	a := &attempt{run: r, c: &c, pool: shared}
	r.perform(a)
	if r.aborted == "" {
		r.judgeLive(s.site)
	}
	var played Played
	for _, a := range []*attempt{a, r.judgeFrames(nil), r.judgeInvariants()} {
		if a != nil {
			played.add(a)
		}
	}
	if played.Lost = r.redactor.Log(r.aborted); played.Lost == "" && len(r.liveProblems) > 0 {
		played.Lost = r.liveProblems[0].message
	}
	return played
}

func (p *Played) add(a *attempt) {
	a.mu.Lock() // an abandoned case may still be running
	defer a.mu.Unlock()
	for _, m := range a.mismatches {
		p.Mismatches = append(p.Mismatches, a.run.saved(a.c.ID, m))
	}
	for _, step := range a.journal.steps {
		if step.Kind == scenario.Exchange {
			p.Calls++
		}
	}
	p.Error += a.run.redactor.Text(a.errored)
}

// Seen returns a run without cases: the server and the document, and what all cases so far saw of each operation and event.
func (s *Series) Seen() *runfile.Run {
	r := s.run
	return &runfile.Run{
		Seconds:  seconds(time.Since(s.started)),
		Server:   runfile.Server{Version: r.version, Runtime: r.runtime.String(), CPUSeconds: seconds(r.cpu)},
		Document: r.document, Seal: string(r.sealKind), Arguments: r.arguments(),
		Operations: r.checker.Operations(), Events: r.checker.Events(),
	}
}
