package client

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
)

// grace is how long a command may take to end after a signal.
const grace = 10 * time.Second

// Command is the user's test command. It is not sealed.
type Command struct {
	Args                  []string
	Dir                   string // absolute
	Stdin, Stdout, Stderr *os.File
}

// ending is how a command ended.
type ending struct {
	code        int // as a shell gives it: 128 and the number for a signal
	interrupted bool
}

// Find returns the program's path, so that a slip is known before a server starts.
func (c Command) Find() (string, error) {
	name := c.Args[0]
	if filepath.Base(name) != name && !filepath.IsAbs(name) {
		name = filepath.Join(c.Dir, name)
	}
	path, err := exec.LookPath(name)
	if err != nil && strings.Contains(c.Args[0], " ") {
		return "", badinput.Errorf("%w; no shell reads the command, so leave out the quotes or use sh -c", err)
	}
	return path, badinput.Mark(err)
}

// run returns when the command has ended, and all that it started. It is asked
// to end with the context or the server.
func (c Command) run(ctx context.Context, path string, server serve.Address, serverEnded <-chan struct{}) (ended ending, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}
	defer signal.Stop(signals)

	tether, err := seal.OpenTether(ctx)
	if err != nil {
		return ended, err
	}
	defer func() { err = errors.Join(err, tether.Close()) }()
	process, err := tether.Start(seal.Command{
		Path: path, Args: c.Args[1:], Dir: c.Dir, Env: c.environment(server), Stdin: c.Stdin, Stdout: c.Stdout, Stderr: c.Stderr,
	})
	if err != nil {
		return ended, badinput.Mark(err)
	}

	// overdue brings the next step: SIGTERM if no signal was passed on, and then SIGKILL.
	var overdue <-chan time.Time
	pass := func(s syscall.Signal) {
		if tether.Signal(process, s); !ended.interrupted {
			ended.interrupted, overdue = true, time.After(grace)
		}
	}
	for cancelled := ctx.Done(); ; {
		select {
		case s := <-signals:
			if number, ok := s.(syscall.Signal); ok {
				pass(number)
			}
		case <-cancelled:
			// The signal that ended the context may still be on its way here.
			if cancelled = nil; !ended.interrupted {
				overdue = time.After(100 * time.Millisecond)
			}
		case <-serverEnded:
			serverEnded = nil
			pass(syscall.SIGTERM)
		case <-overdue:
			if ended.interrupted {
				pass(syscall.SIGKILL)
			} else {
				pass(syscall.SIGTERM)
			}
		case <-process.Done():
			exit, err := process.Wait(ctx)
			if ended.code = exit.Code; exit.Signal != 0 {
				ended.code = 128 + int(exit.Signal)
			}
			return ended, err
		}
	}
}

func (c Command) environment(server serve.Address) map[string]string {
	env := c.Environ()
	env["OPENCODE_URL"], env["OPENCODE_PASSWORD"] = server.URL, server.Password
	env["OCSNAP_DIRECTORY"], env["OCSNAP_MODEL_URL"] = server.Directory, server.ModelURL
	return env
}

// Environ returns the user's environment, fitted to a command that talks to loopback.
func (c Command) Environ() map[string]string {
	env := map[string]string{}
	for _, pair := range os.Environ() {
		if name, value, _ := strings.Cut(pair, "="); name != "" {
			env[name] = value
		}
	}
	env["PWD"] = c.Dir
	// Most HTTP libraries would send even loopback traffic, password and all, to the user's proxy.
	if cmp.Or(env["http_proxy"], env["HTTP_PROXY"], env["all_proxy"], env["ALL_PROXY"]) != "" {
		for name, direct := range map[string]string{"no_proxy": cmp.Or(env["no_proxy"], env["NO_PROXY"]), "NO_PROXY": cmp.Or(env["NO_PROXY"], env["no_proxy"])} {
			if env[name] = direct; direct != "*" {
				env[name] = strings.TrimPrefix(direct+",127.0.0.1", ",")
			}
		}
	}
	return env
}
