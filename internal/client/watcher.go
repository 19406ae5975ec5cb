package client

import (
	"bytes"
	"io"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/traffic"
)

const (
	// backlog is how many reads the judging of a connection may fall behind, before the traffic waits for it.
	backlog = 128
	// settling is how long the connections get to end by themselves once the command has.
	settling = time.Second
)

// A watcher judges copies of connections, and tallies what it finds.
type watcher struct {
	checker  *traffic.Checker
	declined map[string]string
	*tally

	opening  sync.Mutex
	finished bool
	judges   sync.WaitGroup
	cut      chan struct{} // closed to end every copy
}

func newWatcher(model *api.Model, known tolerance.Baseline, declined map[string]string, tolerances Tolerances) *watcher {
	checker := traffic.NewChecker(model, &traffic.Redactor{})
	return &watcher{checker: checker, declined: declined, tally: newTally(checker, known, tolerances), cut: make(chan struct{})}
}

// tap is a serve.Tap.
func (w *watcher) tap() (sent, answered io.WriteCloser) {
	requests, answers := newQueue(w.cut), newQueue(w.cut)
	w.opening.Lock()
	defer w.opening.Unlock()
	if !w.finished {
		open := make(chan *exchange, 16)
		w.judges.Go(func() {
			w.readRequests(requests, open)
			close(open)
			_, _ = io.Copy(io.Discard, requests)
		})
		w.judges.Go(func() {
			w.readAnswers(answers, open)
			w.judges.Go(func() { _, _ = io.Copy(io.Discard, answers) })
			for x := range open {
				close(x.upgraded)
			}
		})
	}
	return requests, answers
}

// finish judges what is still on its way, and returns the tally.
func (w *watcher) finish() *Result {
	w.opening.Lock()
	w.finished = true
	w.opening.Unlock()
	cut := sync.OnceFunc(func() { close(w.cut) })
	defer cut()
	defer time.AfterFunc(settling, cut).Stop()
	w.judges.Wait()
	return w.result()
}

// A queue is a pipe with a backlog, so that judging delays no traffic.
type queue struct {
	chunks chan []byte
	cut    <-chan struct{}
	rest   []byte
}

func newQueue(cut <-chan struct{}) *queue {
	return &queue{chunks: make(chan []byte, backlog), cut: cut}
}

func (q *queue) Write(p []byte) (int, error) {
	select {
	case <-q.cut:
		return len(p), nil
	default:
	}
	select {
	case q.chunks <- bytes.Clone(p):
	case <-q.cut:
	}
	return len(p), nil
}

func (q *queue) Close() error {
	close(q.chunks)
	return nil
}

// Read gives all that was written before the cut.
func (q *queue) Read(p []byte) (int, error) {
	for more := true; len(q.rest) == 0; {
		select {
		case q.rest, more = <-q.chunks:
		case <-q.cut:
			if len(q.chunks) == 0 {
				return 0, io.ErrUnexpectedEOF
			}
		}
		if !more {
			return 0, io.EOF
		}
	}
	n := copy(p, q.rest)
	q.rest = q.rest[n:]
	return n, nil
}
