package runner

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/conform/scenario"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

// keptSteps bounds a transcript, whose oldest steps are dropped.
const keptSteps = 60

// T is a running case, aimed at one server. As with testing.T, a method that
// ends the case must be called from the case's goroutine or from Parallel.
type T struct {
	*attempt
	site     *site
	client   *traffic.Client // nil for NoServer
	patience time.Duration
	about    string // the operation that checks are charged to
}

// attempt is what all the Ts of one case share.
type attempt struct {
	run  *run
	c    *Case
	pool *pool // nil unless the server is shared

	mu         sync.Mutex
	ctx        context.Context
	elapsed    time.Duration
	mismatches []mismatch
	steps      []step
	dropped    int // steps
	journal    journal
	last       *traffic.Record
	cited      string // the operation of last, if the case chose it
	operations []string
	variations map[*api.Operation]*variation
	readings   readings
	cleanups   []func()
	dirs       map[*grounds]string
	events     map[*site]*Stream
	settingUp  int
	finished   bool // only cleanups are left

	skipped, errored string
	// cutShort is the mismatch that ended the case.
	cutShort string
	// unanswered is set once a request got no answer, so the server may be gone.
	unanswered bool
}

type step struct {
	note   string
	record *traffic.Record
}

// Context ends when the case does, or runs out of time. Cleanups get a fresh one.
func (t *T) Context() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ctx
}

// Within returns the same case with another bound for each request and wait.
func (t *T) Within(d time.Duration) *T {
	view := *t
	view.patience = d
	return &view
}

// Bounded returns a context for one wait, bounded like a request.
func (t *T) Bounded() (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(t.Context(), t.patience, fmt.Errorf("waited %s", t.patience))
}

// Logf adds a note to the transcript.
func (t *T) Logf(format string, args ...any) {
	t.addStep(step{note: fmt.Sprintf(format, args...)})
}

// Errorf records a mismatch and goes on. The line is the mismatch's key, so it
// should hold nothing that varies between runs but paths and ids, which are masked.
func (t *T) Errorf(format string, args ...any) {
	t.mismatch(mismatch{message: fmt.Sprintf(format, args...)})
}

// Fatalf records a mismatch and ends the case.
func (t *T) Fatalf(format string, args ...any) {
	t.stop(mismatch{message: fmt.Sprintf(format, args...)})
}

// Skipf ends a case that does not apply, with the reason.
func (t *T) Skipf(format string, args ...any) {
	t.mu.Lock()
	if !t.finished {
		t.skipped = cmp.Or(t.skipped, fmt.Sprintf(format, args...))
	}
	t.mu.Unlock()
	runtime.Goexit()
}

// Must ends the case as an error, not a failure, unless err is nil.
func (t *T) Must(err error) {
	if err != nil {
		t.giveUp(err.Error())
	}
}

// Setup runs steps that only prepare the case: whatever ends the case in them
// makes it an error, not a failure.
func (t *T) Setup(steps func()) {
	change := func(by int) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.settingUp += by
	}
	change(1)
	defer change(-1)
	steps()
}

// Cleanup registers f to run when the case has ended, last first.
func (t *T) Cleanup(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, f)
}

// Secret has a value redacted wherever the run would show it.
func (t *T) Secret(value string) {
	t.run.redactor.Add(value)
}

// Parallel runs f(0) to f(n-1) at once and waits for them. If one of them ends
// the case, it ends here.
func (t *T) Parallel(n int, f func(i int)) {
	t.noteUse(scenario.Raced)
	returned := make([]bool, n)
	var wg sync.WaitGroup
	for i := range n {
		wg.Go(func() {
			defer t.recoverPanic()
			f(i)
			returned[i] = true
		})
	}
	wg.Wait()
	if slices.Contains(returned, false) {
		runtime.Goexit()
	}
}

// Eventually polls until done is true, and ends the case if that takes too long.
func (t *T) Eventually(what string, done func() bool) {
	ctx, cancel := t.Bounded()
	defer cancel()
	t.note(scenario.Step{Kind: scenario.Pause, Pause: pollPause})
	first := t.journalled()
	for pause := 10 * time.Millisecond; !done(); pause = min(2*pause, 250*time.Millisecond) {
		select {
		case <-time.After(pause):
			t.supersede(first)
		case <-ctx.Done():
			t.stop(mismatch{message: "waited in vain: " + what, detail: context.Cause(ctx).Error()})
		}
	}
}

// Sleep waits out a timer of the server's.
func (t *T) Sleep(d time.Duration) {
	t.note(scenario.Step{Kind: scenario.Pause, Pause: d})
	select {
	case <-time.After(d):
	case <-t.Context().Done():
		t.Must(context.Cause(t.Context()))
	}
}

func (t *T) addStep(s step) {
	if s.record != nil {
		t.note(scenario.Step{Kind: scenario.Exchange, Record: s.record})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if len(t.steps) == keptSteps {
		t.steps, t.dropped = slices.Delete(t.steps, 0, 1), t.dropped+1
	}
	t.steps = append(t.steps, s)
	if s.record != nil {
		t.last, t.cited = s.record, ""
	}
}

func (t *T) giveUp(reason string) {
	t.setError(reason)
	runtime.Goexit()
}

func (t *T) setError(reason string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.errored = cmp.Or(t.errored, reason)
}

func (t *T) recoverPanic() {
	if p := recover(); p != nil {
		t.derailed(fmt.Sprintf("the case panicked: %v", p))
	}
}

// derailed notes a mistake of the case's own. After a new mismatch that is only
// a consequence, such as an index into a list that came back empty, and must not
// turn the failure into an error.
func (t *T) derailed(reason string) {
	t.mu.Lock()
	cause := slices.IndexFunc(t.mismatches, func(m mismatch) bool { return t.run.toleranceFor(t.c.ID, m.message) == nil })
	if cause >= 0 {
		t.cutShort = t.mismatches[cause].message
	}
	t.mu.Unlock()
	if cause < 0 {
		t.setError(reason)
	}
	t.Logf("%s", reason)
}

func withDetail(message, detail string) string {
	if detail == "" {
		return message
	}
	return message + " (" + detail + ")"
}
