package runner

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

const (
	caseTimeout     = 2 * time.Minute
	slowCaseTimeout = 10 * time.Minute
	// slowWorkers is generous because slow cases mostly sleep.
	slowWorkers = 8
	// progressEvery is how often the count of finished cases is reported.
	progressEvery = 10 * time.Second
)

// Reasons to skip.
const (
	needsLaunch      = "needs a server that ocsnap launches"
	needsWrites      = "changes the server's state; allow that with --allow-writes"
	needsLocalServer = "needs a folder that the server can open, so a server on this machine and --allow-writes"
)

// pool is a shared server. It starts with its first case and ends with its last.
type pool struct {
	open  func() (*site, error)
	cases atomic.Int64 // still to finish
}

// schedule runs the selected cases, and closes first. The first server has one
// thread and most of the work, so its cases have a lane from the start, beside one
// for all other servers.
func (r *run) schedule(first *site) []*attempt {
	var attempts, onFirst, profiled, own, slow []*attempt
	pools := map[string]*pool{}
	for i := range r.selected {
		c := &r.selected[i]
		if IsRunWide(c.ID) {
			continue
		}
		a := &attempt{run: r, c: c, skipped: r.whyNot(c)}
		attempts = append(attempts, a)
		if a.skipped != "" {
			continue
		}
		if c.Server == SharedServer {
			a.pool = r.poolFor(pools, c.Profile, first)
			a.pool.cases.Add(1)
		}
		switch {
		case c.Slow:
			slow = append(slow, a)
		case c.Server != SharedServer:
			own = append(own, a)
		case c.Profile != nil:
			profiled = append(profiled, a)
		default:
			onFirst = append(onFirst, a)
		}
	}
	// One profile after another keeps few servers alive at once. They go last,
	// because their many quick cases fill the end well.
	slices.SortStableFunc(profiled, func(a, b *attempt) int { return cmp.Compare(a.c.Profile.Name, b.c.Profile.Name) })
	others := slices.Concat(own, profiled)

	// This share keeps the first server until the end, for the frames of a run that selects nothing else.
	main := r.poolFor(pools, nil, first)
	main.cases.Add(1)
	_, _ = main.open()
	defer r.release(main)

	var finished atomic.Int64
	defer r.reportProgress(&finished, len(onFirst)+len(others)+len(slow))()
	var wg sync.WaitGroup
	work := func(workers int, lanes ...chan *attempt) {
		for range workers {
			wg.Go(func() {
				for _, lane := range lanes {
					for a := range lane {
						r.perform(a)
						finished.Add(1)
					}
				}
			})
		}
	}
	firstLane, otherLane := lane(onFirst), lane(others)
	work(r.options.Parallel, firstLane, otherLane)
	// Few, so that the first server ends first: what is left then can use every core.
	work((r.options.Parallel+3)/4, otherLane, firstLane)
	work(slowWorkers, lane(slow))
	wg.Wait()
	return attempts
}

func lane(attempts []*attempt) chan *attempt {
	queue := make(chan *attempt, len(attempts))
	for _, a := range attempts {
		queue <- a
	}
	close(queue)
	return queue
}

func profileName(p *Profile) string { return cmp.Or(p, &Profile{}).Name }

func (r *run) poolFor(pools map[string]*pool, profile *Profile, first *site) *pool {
	name := profileName(profile)
	if pools[name] == nil {
		pools[name] = &pool{open: sync.OnceValues(func() (s *site, err error) {
			if s = first; profile != nil {
				s, err = r.openSite(r.ctx, profile, SharedServer)
			}
			if err == nil {
				s.subscribe(r.ctx)
			}
			return s, err
		})}
	}
	return pools[name]
}

func (r *run) release(p *pool) {
	if p.cases.Add(-1) > 0 {
		return
	}
	if s, err := p.open(); err == nil {
		r.judgeLive(s)
		s.close()
	}
}

// whyNot says why a case does not apply, or returns "".
func (r *run) whyNot(c *Case) string {
	switch {
	case c.Runtime != AnyRuntime && c.Runtime != r.runtime:
		return fmt.Sprintf("is for opencode %s, and the server is %s", c.Runtime, r.runtime)
	case c.Unix && runtime.GOOS == "windows":
		return "cannot run on Windows"
	case r.attached() && c.Reach != "":
		return c.Reach + ", so it " + needsLaunch
	case r.attached() && (c.Server != SharedServer || c.Profile != nil):
		return needsLaunch
	case r.readOnly() && !c.ReadOnly:
		return needsWrites
	}
	for _, operation := range c.Needs {
		if reason := r.lacks(operation); reason != "" {
			return reason
		}
	}
	for _, tool := range c.Tools {
		if reason := missingTool(tool); reason != "" {
			return reason
		}
	}
	if c.Slow && !r.options.Slow {
		return "is slow; run it with --slow"
	}
	return ""
}

func (r *run) reportProgress(finished *atomic.Int64, total int) (stop func()) {
	progress.Printf(r.ctx, "running %d cases against opencode %s", total, r.version)
	ctx, cancel := context.WithCancel(r.ctx)
	var wg sync.WaitGroup
	wg.Go(func() {
		for {
			select {
			case <-time.After(progressEvery):
				progress.Printf(ctx, "%d of %d cases done", finished.Load(), total)
			case <-ctx.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		wg.Wait()
	}
}
