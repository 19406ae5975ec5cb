package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
)

// abandonAfter is how long a case may outlive its context before it is left behind.
const abandonAfter = 5 * time.Second

// perform runs one case on its server.
func (r *run) perform(a *attempt) {
	var s *site
	var err error
	if a.pool != nil {
		defer r.release(a.pool)
		if s, err = a.pool.open(); err == nil {
			err = s.loss(r.ctx, false)
		}
	} else if s, err = r.openSite(r.ctx, a.c.Profile, a.c.Server); err == nil {
		defer s.close()
		if s.client != nil {
			s.subscribe(r.ctx)
			defer r.settle(s)
		}
	}
	if err = cmp.Or(context.Cause(r.ctx), err); err != nil {
		r.lose(a, err)
		return
	}

	started := time.Now()
	a.dirs, a.events = map[*grounds]string{}, map[*site]*Stream{}
	t := &T{attempt: a, site: s, client: s.client, patience: r.patience}
	timeout := caseTimeout
	if a.c.Slow {
		timeout = slowCaseTimeout
	}
	t.within(cmp.Or(a.c.Timeout, max(timeout, 2*r.patience)), func() {
		if a.pool != nil {
			t.watchLive()
		}
		t.requireConfinement()
		a.c.Run(t)
	})
	t.cleanUp()
	t.requireBacking()
	t.closeJournal()

	a.mu.Lock()
	a.elapsed = time.Since(started)
	suspect := a.unanswered
	a.mu.Unlock()
	switch {
	case a.pool != nil:
		if err := s.loss(r.ctx, suspect); err != nil {
			r.lose(a, err)
		}
	case suspect && s.server != nil:
		t.Logf("the server's log ends with:\n%s", s.server.LogTail())
	}
	if !r.options.Transcripts {
		a.dropCleanTranscript()
	}
}

// lose marks a case whose server did not start or is gone. The whole error,
// with the server's log, is said once for the run.
func (r *run) lose(a *attempt, why error) {
	r.abort(why)
	firstLine, _, _ := strings.Cut(why.Error(), "\n")
	a.mu.Lock()
	defer a.mu.Unlock()
	a.errored = strings.TrimSuffix(firstLine, ":")
}

// within runs part of a case in a goroutine of its own, which the case may end.
func (t *T) within(timeout time.Duration, part func()) {
	ctx, cancel := context.WithTimeoutCause(t.run.ctx, timeout, fmt.Errorf("the case has used its %s", timeout))
	defer cancel()
	t.mu.Lock()
	t.ctx = ctx
	t.mu.Unlock()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer t.recoverPanic()
		part()
	}()
	select {
	case <-done:
		return
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(abandonAfter):
		t.setError(fmt.Sprintf("the case hangs: %v", context.Cause(ctx)))
	}
}

func (t *T) cleanUp() {
	for {
		t.mu.Lock()
		t.finished = true
		last := len(t.cleanups) - 1
		if last < 0 {
			t.mu.Unlock()
			return
		}
		cleanup := t.cleanups[last]
		t.cleanups = slices.Delete(t.cleanups, last, last+1)
		t.mu.Unlock()
		t.within(2*t.run.patience, cleanup)
	}
}

// dropCleanTranscript frees what no report will show.
func (a *attempt) dropCleanTranscript() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.events = map[*site]*Stream{}
	if len(a.mismatches) == 0 && a.errored == "" && !a.run.hasTolerance(a.c.ID) {
		a.steps, a.dropped, a.last = nil, 0, nil
	}
}
