package seal

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"
	"unsafe"

	"github.com/gofrs/flock"
	"golang.org/x/sys/windows"
)

// job stands in for the supervisor: Windows ends the processes of a job object
// when its last handle closes. If this program is killed the root stays, until
// a later seal removes it.
type job struct {
	lock *flock.Flock

	mu     sync.Mutex
	handle windows.Handle // 0 once closed
}

// jobAccounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type jobAccounting struct {
	UserTime, KernelTime, _, _ int64 // in units of 100 ns
	_, _, Active, _            uint32
}

func open(_ context.Context, temp string, isolate bool, _ []string) (*Seal, error) {
	handle, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(handle, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	root, lock, err := makeRoot(temp)
	if err != nil {
		return nil, errors.Join(err, windows.CloseHandle(handle))
	}
	s := &Seal{keeper: &job{lock: lock, handle: handle}, root: root}
	if isolate {
		s.denied = errors.New("only Linux has network namespaces")
	}
	return s, nil
}

func (j *job) start(c Command) (*Process, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.handle == 0 {
		return nil, ErrClosed
	}
	cmd := exec.Command(c.Path, c.Args...)
	cmd.Dir, cmd.Env = c.Dir, pairs(c.Env)
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
	if c.Stdin != nil {
		cmd.Stdin = c.Stdin
	}
	if c.Stdout != nil {
		cmd.Stdout = c.Stdout
	}
	if c.Stderr != nil {
		cmd.Stderr = c.Stderr
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	if err := j.admit(cmd.Process); err != nil {
		return nil, errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	p := &Process{
		PID:    cmd.Process.Pid,
		done:   make(chan struct{}),
		signal: func(syscall.Signal) error { return cmd.Process.Kill() },
	}
	go func() {
		defer close(p.done)
		_ = cmd.Wait()
		p.exit = Exit{Code: -1}
		if state := cmd.ProcessState; state != nil {
			p.exit = Exit{Code: state.ExitCode(), CPU: state.UserTime() + state.SystemTime()}
		}
	}()
	return p, nil
}

func (j *job) admit(process *os.Process) error {
	var assigned error
	err := process.WithHandle(func(handle uintptr) {
		assigned = windows.AssignProcessToJobObject(j.handle, windows.Handle(handle))
	})
	return errors.Join(err, assigned)
}

func (*job) dial(context.Context, string) (net.Conn, error) { return nil, errors.ErrUnsupported }

func (*job) listen(string) (net.Listener, error) { return nil, errors.ErrUnsupported }

func (j *job) close() (time.Duration, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	err := windows.TerminateJobObject(j.handle, 1)
	// A file cannot be removed while a dying process still has it open.
	var used jobAccounting
	for deadline := time.Now().Add(30 * time.Second); err == nil && time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		err = windows.QueryInformationJobObject(j.handle, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&used)), uint32(unsafe.Sizeof(used)), nil)
		if used.Active == 0 {
			break
		}
	}
	err = errors.Join(err, windows.CloseHandle(j.handle), j.lock.Close())
	j.handle = 0
	return time.Duration(used.UserTime+used.KernelTime) * 100, err
}

// ours is true of everything, since each user has a temporary folder of their own.
func ours(fs.FileInfo) bool { return true }
