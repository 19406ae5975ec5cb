package seal

import (
	"context"
	"io"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

const (
	// runLimit is how much of each stream Run keeps.
	runLimit = 64 << 20
	// A pipe stays open after a process has ended if a descendant holds it.
	drainGrace = 2 * time.Second
)

// Result is what a finished command wrote, and how it ended.
type Result struct {
	Stdout, Stderr []byte
	Exit           Exit
}

// Run runs a command to its end, and keeps the last 64 MiB of each output.
// An exit code other than 0 is no error. When the context ends the command is
// killed, and Run returns what it wrote until then beside the error.
func (s *Seal) Run(ctx context.Context, c Command) (Result, error) {
	stdout, err := NewOutput(runLimit)
	if err != nil {
		return Result{}, err
	}
	defer stdout.Close()
	stderr, err := NewOutput(runLimit)
	if err != nil {
		return Result{}, err
	}
	defer stderr.Close()
	c.Stdout, c.Stderr = stdout.File, stderr.File
	p, err := s.Start(c)
	if err != nil {
		return Result{}, err
	}
	exit, err := p.Wait(ctx)
	if err != nil {
		_ = p.Signal(syscall.SIGKILL) // failing that, closing the seal ends it
	}
	stdout.Drain()
	stderr.Drain()
	return Result{Stdout: stdout.Bytes(), Stderr: stderr.Bytes(), Exit: exit}, err
}

// Output collects what a process writes, so that the process never blocks on
// it, and keeps only the end.
type Output struct {
	// File is the end of the pipe to give to a Command.
	File *os.File

	reader  *os.File
	limit   int
	ended   chan struct{}
	changed chan struct{}

	mu   sync.Mutex
	data []byte
}

// NewOutput returns an Output that keeps the last limit bytes.
func NewOutput(limit int) (*Output, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	o := &Output{File: writer, reader: reader, limit: limit, ended: make(chan struct{}), changed: make(chan struct{}, 1)}
	go func() {
		defer close(o.ended)
		_, _ = io.Copy(o, reader)
	}()
	return o, nil
}

func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.data = append(o.data, p...)
	if len(o.data) > 2*o.limit {
		o.data = append(o.data[:0], o.data[len(o.data)-o.limit:]...)
	}
	select {
	case o.changed <- struct{}{}:
	default:
	}
	return len(p), nil
}

// Bytes returns a copy of what was kept so far.
func (o *Output) Bytes() []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.data[max(0, len(o.data)-o.limit):])
}

// Changed tells one receiver that more has been written.
func (o *Output) Changed() <-chan struct{} { return o.changed }

// Drain waits for the rest of what an ended process wrote.
func (o *Output) Drain() {
	_ = o.File.Close()
	select {
	case <-o.ended:
	case <-time.After(drainGrace):
	}
}

// Close stops collecting. Bytes still works.
func (o *Output) Close() {
	_ = o.File.Close()
	_ = o.reader.Close()
}
