package seal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// Command is a program to run in a seal, in a session of its own.
type Command struct {
	Path string // absolute
	Args []string
	Dir  string            // default: the HOME of Environ
	Env  map[string]string // all of it; nil means Environ
	// nil is the null device. The caller closes its own copies after Start.
	Stdin, Stdout, Stderr *os.File
}

// Exit is how a process ended.
type Exit struct {
	Code   int            // -1 if a signal ended it
	Signal syscall.Signal // 0 if it exited
	CPU    time.Duration  // its own and that of the children it waited for
}

// Success reports whether the process exited with code 0.
func (e Exit) Success() bool { return e.Code == 0 }

func (e Exit) String() string {
	if e.Signal != 0 {
		return fmt.Sprintf("signal %d (%s)", int(e.Signal), e.Signal)
	}
	return fmt.Sprintf("exit code %d", e.Code)
}

// Process is a process that a seal started.
type Process struct {
	// PID is the id as sealed processes see it. Outside the seal it may name
	// another process, so use only Signal to send signals.
	PID int

	signal func(syscall.Signal) error
	done   chan struct{}
	exit   Exit // set before done is closed
}

// Start starts a process, which runs until it ends or the seal closes.
func (s *Seal) Start(c Command) (*Process, error) {
	if !filepath.IsAbs(c.Path) {
		return nil, fmt.Errorf("start %s: not an absolute path", c.Path)
	}
	if c.Env == nil {
		c.Env = s.Environ()
	}
	if c.Dir == "" {
		c.Dir = filepath.Join(s.root, "home")
	}
	p, err := s.keeper.start(c)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", c.Path, err)
	}
	return p, nil
}

// Signal sends a signal, and does nothing once the process has ended, so it
// never reaches a stranger that was given the same id. SIGKILL goes to the
// whole process group.
func (p *Process) Signal(signal syscall.Signal) error {
	if err := p.signal(signal); err != nil && !p.ended() {
		return err
	}
	return nil
}

// Done is closed when the process has ended.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait waits for the process to end. The context ends only the waiting.
func (p *Process) Wait(ctx context.Context) (Exit, error) {
	if p.ended() {
		return p.exit, nil
	}
	select {
	case <-p.done:
		return p.exit, nil
	case <-ctx.Done():
		return Exit{}, context.Cause(ctx)
	}
}

func (p *Process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}
