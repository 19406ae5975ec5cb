package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// Process is a sealed process whose stdin stays open and whose output is kept.
type Process struct {
	*seal.Process

	root           string
	env            map[string]string
	stdin          *os.File
	stdout, stderr *seal.Output
	// drained is closed when the process has ended and its output is complete.
	drained chan struct{}
}

// outputLimit is how much of each stream is kept.
const outputLimit = 64 << 10

// Spawn starts a command, such as one from Command, and waits for nothing.
func Spawn(s *seal.Seal, command seal.Command) (_ *Process, err error) {
	p := &Process{root: s.Root(), env: command.Env, drained: make(chan struct{})}
	defer func() {
		if err != nil {
			p.release()
		}
	}()
	if command.Stdin, p.stdin, err = os.Pipe(); err != nil {
		return nil, err
	}
	defer func() { _ = command.Stdin.Close() }()
	if p.stdout, err = seal.NewOutput(outputLimit); err != nil {
		return nil, err
	}
	if p.stderr, err = seal.NewOutput(outputLimit); err != nil {
		return nil, err
	}
	command.Stdout, command.Stderr = p.stdout.File, p.stderr.File
	if p.Process, err = s.Start(command); err != nil {
		return nil, err
	}
	go func() {
		defer close(p.drained)
		<-p.Done()
		p.stdout.Drain()
		p.stderr.Drain()
		p.release()
	}()
	return p, nil
}

func (p *Process) release() {
	_ = p.stdin.Close()
	for _, output := range []*seal.Output{p.stdout, p.stderr} {
		if output != nil {
			output.Close()
		}
	}
}

// WriteStdin writes to the process's stdin.
func (p *Process) WriteStdin(text string) error {
	_, err := p.stdin.WriteString(text)
	return err
}

// CloseStdin tells a 2.x server that its owner has gone.
func (p *Process) CloseStdin() error {
	if err := p.stdin.Close(); !errors.Is(err, os.ErrClosed) {
		return err
	}
	return nil
}

// Output is what the process has written so far, up to 64 KiB of each stream.
// Once the process has ended it is complete.
func (p *Process) Output() (stdout, stderr string) {
	select {
	case <-p.Done():
		<-p.drained
	default:
	}
	return string(p.stdout.Bytes()), string(p.stderr.Bytes())
}

// AwaitStdout waits until enough is true of all that was written to stdout,
// and returns that. It fails if the process ends first.
func (p *Process) AwaitStdout(ctx context.Context, enough func(stdout string) bool) (string, error) {
	for ended := false; ; {
		stdout := string(p.stdout.Bytes())
		if enough(stdout) {
			return stdout, nil
		}
		if ended {
			exit, _ := p.Wait(ctx)
			return stdout, fmt.Errorf("ended with %s", exit)
		}
		select {
		case <-p.stdout.Changed():
		case <-p.drained:
			ended = true
		case <-ctx.Done():
			return stdout, context.Cause(ctx)
		}
	}
}

// LogTail is the last lines of stdout, stderr and opencode's log file.
func (p *Process) LogTail() string {
	stdout, stderr := p.Output()
	return logTail(p.root, p.env, []byte(stdout), []byte(stderr))
}
