//go:build unix

package seal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// killPatience ends the wait for a process that even SIGKILL does not end.
const killPatience = 30 * time.Second

// family is the supervisor's descendants. Children are reaped and signalled
// under one lock: the system gives an id to nobody else until its process has
// been reaped, so a signal never reaches a stranger.
type family struct {
	mu       sync.Mutex
	children map[uint64]*child // by serial number, ended ones too
	running  map[int]*child    // by PID
	closed   bool
	confined bool
	// strays finds the descendants that this process did not start itself.
	strays *strays
}

type child struct {
	serial uint64
	pid    int
	done   chan struct{}
	exit   Exit // set before done is closed
}

func newFamily(confined bool) *family {
	f := &family{children: map[uint64]*child{}, running: map[int]*child{}, confined: confined, strays: watchStrays()}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			f.mu.Lock()
			f.reap()
			f.mu.Unlock()
		}
	}()
	return f
}

func (f *family) start(r *startRequest, streams []*os.File) (*child, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closed {
		return nil, ErrClosed
	}
	attributes := &syscall.ProcAttr{Dir: string(r.Dir), Env: convert[string](r.Env), Sys: &syscall.SysProcAttr{Setsid: true}}
	if f.confined {
		// A working folder that was only inherited would lie outside the view.
		attributes.Sys.Chroot, attributes.Dir = view, cmp.Or(attributes.Dir, "/")
	}
	for _, stream := range streams {
		attributes.Files = append(attributes.Files, stream.Fd())
	}
	pid, err := spawn(convert[string](r.Argv), attributes)
	if err != nil {
		return nil, err
	}
	c := &child{serial: uint64(len(f.children) + 1), pid: pid, done: make(chan struct{})}
	f.children[c.serial], f.running[pid] = c, c
	return c, nil
}

// reap collects every child that has ended, and reports whether any is left.
func (f *family) reap() (left bool) {
	for {
		var status syscall.WaitStatus
		var usage syscall.Rusage
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, &usage)
		if errors.Is(err, syscall.EINTR) {
			continue
		}
		if err != nil || pid == 0 {
			return err == nil
		}
		c := f.running[pid]
		if c == nil {
			continue // an orphan that came to us
		}
		c.exit = Exit{Code: status.ExitStatus(), CPU: time.Duration(usage.Utime.Nano() + usage.Stime.Nano())}
		if status.Signaled() {
			c.exit.Signal = status.Signal()
		}
		delete(f.running, pid)
		close(c.done)
	}
}

func (f *family) signal(serial uint64, signal syscall.Signal) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	c := f.children[serial]
	if c == nil || f.running[c.pid] != c {
		return nil
	}
	if signal == syscall.SIGKILL {
		return syscall.Kill(-c.pid, signal) // it leads a session, so it cannot leave its group
	}
	return syscall.Kill(c.pid, signal)
}

// killAll returns when no descendant is left. Each round orphans the next
// generation, which the next round finds.
func (f *family) killAll() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for deadline := time.Now().Add(killPatience); ; time.Sleep(2 * time.Millisecond) {
		victims := f.strays.list()
		for pid := range f.running {
			victims = append(victims, pid)
		}
		for _, pid := range victims {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
		if !f.reap() && len(victims) == 0 {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("sealed processes %v outlived SIGKILL by %s", victims, killPatience)
		}
	}
}
