//go:build unix

package seal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// patience ends the wait for a supervisor that has been stopped or is stuck.
const patience = time.Minute

// supervised is the calling side of a supervisor.
type supervised struct {
	plan    plan
	root    string
	cmd     *exec.Cmd
	control *net.UnixConn
	reports *json.Decoder
}

// open takes the strongest isolation that the system grants.
func open(ctx context.Context, temp string, isolate bool, confinedTo []string) (*Seal, error) {
	var denied error
	if isolate {
		denied = errors.New("only Linux has network namespaces")
		for _, p := range isolatedPlans(temp, confinedTo) {
			s, err := supervise(ctx, p)
			if err == nil || ctx.Err() != nil {
				return s, err
			}
			denied = fmt.Errorf("the system grants no network namespace (%w)", err)
		}
	}
	s, err := supervise(ctx, plan{Temp: temp})
	if err != nil {
		return nil, err
	}
	s.denied = denied
	return s, nil
}

func supervise(ctx context.Context, p plan) (*Seal, error) {
	k, err := startSupervisor(p)
	if err != nil {
		return nil, err
	}
	_ = k.control.SetReadDeadline(time.Now().Add(patience))
	var ready report
	if err = k.reports.Decode(&ready); err != nil {
		err = fmt.Errorf("the supervisor did not report: %w", err)
	} else if ready.Error != "" {
		err = errors.New(ready.Error)
	} else {
		err = ctx.Err()
	}
	if err != nil {
		_, _ = k.close()
		return nil, err
	}
	k.root = ready.Root
	return &Seal{keeper: k, root: k.root, isolation: p.Isolation}, nil
}

func startSupervisor(p plan) (*supervised, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer closeFiles(theirs)
	cmd := &exec.Cmd{
		Path:        program,
		Args:        []string{supervisorName},
		Env:         []string{planVariable + "=" + string(encoded)},
		Dir:         "/",
		ExtraFiles:  []*os.File{theirs},
		SysProcAttr: supervisorAttributes(p),
	}
	if err := cmd.Start(); err != nil {
		_ = control.Close()
		return nil, err
	}
	return &supervised{plan: p, cmd: cmd, control: control, reports: json.NewDecoder(control)}, nil
}

func (k *supervised) close() (time.Duration, error) {
	_ = k.control.CloseWrite()
	_ = k.control.SetReadDeadline(time.Now().Add(patience))
	var last report
	err := k.reports.Decode(&last)
	if err != nil {
		_ = k.cmd.Process.Kill()
	}
	ended := k.cmd.Wait()
	_ = k.control.Close()
	switch {
	case err != nil:
		removeDaemonSockets(k.root, k.plan)
		return 0, fmt.Errorf("the seal's supervisor ended before it had cleaned up: %w", errors.Join(ended, err))
	case last.Error != "":
		return 0, errors.New(last.Error)
	}
	return k.cmd.ProcessState.UserTime() + k.cmd.ProcessState.SystemTime(), nil
}

// call is one request whose answers are still to be read.
type call struct {
	conn    *net.UnixConn
	answers *json.Decoder
	// first is the first answer, and files is what came with it.
	first answer
	files []*os.File
}

// call returns once the first answer has come and is no failure.
func (k *supervised) call(ctx context.Context, r request, files ...*os.File) (*call, error) {
	conn, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	err = sendFiles(k.control, append([]*os.File{theirs}, files...)...)
	closeFiles(theirs)
	c := &call{conn: conn, answers: json.NewDecoder(conn)}
	if err == nil {
		err = c.exchange(r)
	}
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case err != nil:
		err = ErrClosed
	default:
		err = c.first.err()
	}
	if err != nil {
		c.end()
		return nil, err
	}
	return c, nil
}

func (c *call) exchange(r request) (err error) {
	if err := json.NewEncoder(c.conn).Encode(r); err != nil {
		return err
	}
	if c.files, err = receiveFiles(c.conn); err != nil {
		return err
	}
	return c.answers.Decode(&c.first)
}

func (c *call) end() {
	closeFiles(c.files...)
	_ = c.conn.Close()
}

// ask is call for a request with one answer.
func (k *supervised) ask(r request) (answer, error) {
	c, err := k.call(context.Background(), r)
	if err != nil {
		return answer{}, err
	}
	c.end()
	return c.first, nil
}

func (k *supervised) start(command Command) (*Process, error) {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	defer closeFiles(null)
	streams := []*os.File{command.Stdin, command.Stdout, command.Stderr}
	for i, stream := range streams {
		if stream == nil {
			streams[i] = null
		}
	}
	c, err := k.call(context.Background(), request{Start: &startRequest{
		Argv: convert[[]byte](append([]string{command.Path}, command.Args...)),
		Env:  convert[[]byte](pairs(command.Env)),
		Dir:  []byte(command.Dir),
	}}, streams...)
	if err != nil {
		return nil, err
	}
	return k.follow(c), nil
}

// follow returns the process that a call started.
func (k *supervised) follow(c *call) *Process {
	p := &Process{PID: c.first.PID, done: make(chan struct{})}
	p.signal = func(signal syscall.Signal) error {
		_, err := k.ask(request{Signal: &signalRequest{Serial: c.first.Serial, Signal: signal}})
		return err
	}
	go func() {
		defer close(p.done)
		defer c.end()
		var last answer
		if err := c.answers.Decode(&last); err != nil || last.Exit == nil {
			p.exit = Exit{Code: -1, Signal: syscall.SIGKILL} // it went with its supervisor
			return
		}
		p.exit = *last.Exit
	}()
	return p
}

func (k *supervised) dial(ctx context.Context, address string) (net.Conn, error) {
	return borrow(ctx, k, request{Dial: address}, net.FileConn)
}

func (k *supervised) listen(address string) (net.Listener, error) {
	return borrow(context.Background(), k, request{Listen: address}, net.FileListener)
}

// borrow has the supervisor make a socket, which stays in the network
// namespace where it was made, whoever holds it.
func borrow[T any](ctx context.Context, k *supervised, r request, adopt func(*os.File) (T, error)) (T, error) {
	var none T
	c, err := k.call(ctx, r)
	if err != nil {
		return none, err
	}
	defer c.end()
	if len(c.files) != 1 {
		return none, errors.New("no socket came from the seal; too many files may be open")
	}
	return adopt(c.files[0])
}

func ours(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Getuid()
}
