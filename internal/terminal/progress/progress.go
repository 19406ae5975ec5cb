// Package progress tells a person what a long step is doing. The writer
// travels in the context, so a library caller who sets none hears nothing.
package progress

import (
	"context"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// reminder is how long a step may stay silent before it says it is alive.
const reminder = 15 * time.Second

type key struct{}

type sink struct {
	mu sync.Mutex
	w  io.Writer
}

// To returns a context whose progress goes to w.
func To(ctx context.Context, w io.Writer) context.Context {
	return context.WithValue(ctx, key{}, &sink{w: w})
}

// Printf reports one line.
func Printf(ctx context.Context, format string, args ...any) {
	s, ok := ctx.Value(key{}).(*sink)
	if !ok {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, _ = fmt.Fprintln(s.w, plain.Line(fmt.Sprintf(format, args...)))
}

// Step reports one line, and repeats it now and then until done is called.
func Step(ctx context.Context, format string, args ...any) (done func()) {
	line := fmt.Sprintf(format, args...)
	Printf(ctx, "%s", line)
	start := time.Now()
	stop := make(chan struct{})
	var wg sync.WaitGroup
	wg.Go(func() {
		tick := time.NewTicker(reminder)
		defer tick.Stop()
		for {
			select {
			case <-tick.C:
				Printf(ctx, "%s (%s so far)", line, time.Since(start).Round(time.Second))
			case <-stop:
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stop)
		wg.Wait()
	})
}
