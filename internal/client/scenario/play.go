package scenario

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// mostHangs is how many scenarios in a row may time out before the rest are given up.
const mostHangs = 3

// Options says whom to score.
type Options struct {
	Adapter client.Command
	// Name labels the client. The default is the adapter's program, without its arguments.
	Name string
	// Select picks among the scenarios' ids. If it is nil, all are played.
	Select func(ids []string) ([]string, error)
	// Timeout bounds the time to an adapter's first request, and that from there to its last line.
	Timeout time.Duration
}

// Run plays the scenarios one after another, each to a new process of the adapter.
func Run(ctx context.Context, o Options) (*Score, error) {
	path, err := o.Adapter.Find()
	if err != nil {
		return nil, err
	}
	if o.Name == "" {
		o.Name = filepath.Base(path)
	}
	return run(ctx, o, program(o.Adapter, path))
}

func run(ctx context.Context, o Options, start starter) (*Score, error) {
	l, err := load()
	if err != nil {
		return nil, err
	}
	var ids []string
	byID := map[string]*scenario{}
	for _, s := range l.scenarios {
		ids, byID[s.ID] = append(ids, s.ID), s
	}
	score := newScore()
	score.Client, score.Offered = o.Name, len(ids)
	if o.Select != nil {
		if ids, err = o.Select(ids); err != nil {
			return nil, err
		}
	}
	defer progress.Step(ctx, "playing the scenarios")()
	hangs := 0
	for _, id := range ids {
		s := byID[id]
		if hangs == mostHangs {
			score.Scenarios = append(score.Scenarios, s.entry(Error, fmt.Sprintf("not played, since the adapter hung %d times in a row", hangs)))
			continue
		}
		seen, err := l.play(ctx, s, start, o.Timeout)
		if err != nil {
			return nil, fmt.Errorf("scenario %s: %w", id, err)
		}
		if hangs++; !errors.Is(seen.broken, errHung) {
			hangs = 0
		}
		score.Scenarios = append(score.Scenarios, l.judge(s, seen))
	}
	score.conclude()
	return score, nil
}

var errHung = errors.New("hung")

// An observation is all that one play showed.
type observation struct {
	sight
	events []event
	ending ending
	last   reply
	// broken is how the adapter, and not its client, went wrong.
	broken error
	log    string
}

func (l *library) play(ctx context.Context, s *scenario, start starter, timeout time.Duration) (o observation, err error) {
	playing, end := context.WithCancel(ctx)
	defer end()
	server := &server{scenario: s, texts: l.texts, password: rand.Text(), patience: timeout / 2}
	url, err := server.listen(playing)
	if err != nil {
		return o, err
	}
	a, err := start(playing)
	if err != nil {
		return o, err
	}
	// The line fits a pipe's buffer. If the adapter is gone already, its exit says more than this error.
	_ = json.NewEncoder(a.stdin).Encode(call{
		Protocol: 1, Scenario: s.ID, URL: url, Password: server.password,
		Operation: s.Operation, Method: s.op.Method, Route: s.op.Path, Input: s.Input, AllPages: s.AllPages,
	})
	_ = a.stdin.Close()
	o = server.follow(playing, a, timeout)
	o.sight = server.saw()
	o.log, err = a.stop()
	return o, errors.Join(ctx.Err(), err)
}

// follow reads the adapter's lines until the outcome is settled.
func (s *server) follow(ctx context.Context, a *adapter, timeout time.Duration) (o observation) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	deadline := time.AfterFunc(timeout, cancel)
	defer deadline.Stop()
	replies := make(chan reply)
	go readReplies(ctx, a.stdout, replies)

	again, expected := s.texts.events("again")[0], len(s.texts.events(s.Expect.Events...))
	streams := s.op.Transport == api.SSE
	for asked := s.asked; ; {
		var open bool
		select {
		case <-asked:
			asked = nil
			deadline.Reset(timeout)
			continue
		case <-s.over:
			o.ending = retries
			return o
		case <-ctx.Done():
			return s.overdue(o, timeout)
		case o.last, open = <-replies:
		}
		switch r := o.last; {
		case !open:
			exit, err := a.exit(ctx)
			if err != nil {
				return s.overdue(o, timeout)
			}
			o.broken = fmt.Errorf("ended with %s before its last line", exit)
		case r.broken != nil:
			o.broken = r.broken
		case r.Unsupported != nil:
		case r.Error != nil:
			o.ending = fails
		case streams && r.Result != nil:
			o.broken = errors.New("printed a result for a stream, which has events and an end")
		case r.Result != nil:
			o.ending = returns
		case !streams:
			o.broken = errors.New("printed an event or an end for a call, which has a result")
		case r.End:
			o.ending = ends
		default:
			e := eventOf(r.Event)
			if e == again {
				o.ending = reconnects
				break
			}
			// A client may keep the greeting to itself.
			if e.Type != "server.connected" {
				if o.events = append(o.events, e); len(o.events) == 1 {
					close(s.first)
				}
				if len(o.events) == expected {
					close(s.all)
				}
			}
			continue
		}
		return o
	}
}

// overdue tells a client that keeps asking from an adapter that hangs.
func (s *server) overdue(o observation, timeout time.Duration) observation {
	switch requests := s.saw().requests; {
	case requests > len(s.Answers):
		o.ending = retries
	case requests == 0:
		o.broken = fmt.Errorf("%w: no request within %s", errHung, timeout)
	default:
		o.broken = fmt.Errorf("%w: no last line within %s of its request", errHung, timeout)
	}
	return o
}
