// Package launcher runs a real opencode server in a seal, as a standalone
// server: a private process with a random password, that announces its address
// in a readiness line on stdout. It knows both runtimes, 1.x and 2.x.
package launcher

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

// User is the user name that goes with a server's password.
const User = "opencode"

// stopPatience is how long each way of asking a server to stop may take. A
// quiet one needs under half a second, but 2.2.5 waits 30 s for a WebSocket
// that does not answer.
const stopPatience = 5 * time.Second

// Server is a running server. It ends with its seal at the latest.
type Server struct {
	URL      string // reachable only through Seal.DialContext
	Password string
	Program  Program
	Home     string
	Dir      string
	Seal     *seal.Seal
	Process  *Process
}

// Start returns a server that has answered a request. The context bounds the
// start, not the server's life. An error ends with the server's last output.
func Start(ctx context.Context, s *seal.Seal, o Options) (*Server, error) {
	args, err := serveArgs(s, o.Program.Runtime(), o.Port)
	if err != nil {
		return nil, err
	}
	command, err := Command(s, o, args...)
	if err != nil {
		return nil, err
	}
	// 1.x reads only the second name, and without it serves anyone.
	password := rand.Text()
	command.Env["OPENCODE_PASSWORD"], command.Env["OPENCODE_SERVER_PASSWORD"] = password, password
	warnOfExposedConfig(ctx, s)
	process, err := Spawn(s, command)
	if err != nil {
		return nil, fmt.Errorf("the server did not start: %w", err)
	}
	server := &Server{Password: password, Program: o.Program, Home: command.Env["HOME"], Dir: command.Dir, Seal: s, Process: process}
	if err := server.awaitReady(ctx); err != nil {
		_ = process.Signal(syscall.SIGKILL) // failing that, closing the seal ends it
		if ctx.Err() != nil {
			return nil, fmt.Errorf("the server did not start: %w\n%s", context.Cause(ctx), server.LogTail())
		}
		return nil, fmt.Errorf("the server did not start: %s %w\n%s", o.Program.Path, err, server.LogTail())
	}
	return server, nil
}

func serveArgs(s *seal.Seal, runtime Runtime, port int) ([]string, error) {
	if runtime == V2 {
		return []string{"serve", "--stdio", "--port", strconv.Itoa(port)}, nil
	}
	// To 1.x, port 0 means 4096 if that is free. On the host's network that is
	// where the user's own clients look for their server.
	if port == 0 && s.Kind() != seal.Namespace {
		var err error
		if port, err = s.FreePort(); err != nil {
			return nil, err
		}
	}
	return []string{"serve", "--hostname", "127.0.0.1", "--port", strconv.Itoa(port)}, nil
}

var warning sync.Once

func warnOfExposedConfig(ctx context.Context, s *seal.Seal) {
	if exposed := s.ExposedSystemConfig(); len(exposed) > 0 {
		warning.Do(func() {
			progress.Printf(ctx, "warning: this seal cannot hide %s from the server", strings.Join(exposed, ", "))
		})
	}
}

// Stop ends the server as its owner should, and kills it if that does not
// work. What the server has left running ends with the seal.
func (s *Server) Stop() (seal.Exit, error) {
	steps := []func() error{
		func() error { return s.Process.Signal(syscall.SIGTERM) },
		func() error { return s.Process.Signal(syscall.SIGKILL) },
	}
	if s.Program.Runtime() == V2 {
		steps = append([]func() error{s.Process.CloseStdin}, steps...)
	}
	for _, step := range steps {
		failed := step()
		ctx, cancel := context.WithTimeout(context.Background(), stopPatience)
		exit, err := s.Process.Wait(ctx)
		cancel()
		if err == nil {
			return exit, nil
		}
		if failed != nil {
			return seal.Exit{}, fmt.Errorf("stop the server: %w", failed)
		}
	}
	return seal.Exit{}, errors.New("stop the server: it outlived SIGKILL")
}

// Err is nil while the server runs. Afterwards it says how the server ended
// and what it last wrote.
func (s *Server) Err() error {
	select {
	case <-s.Process.Done():
		exit, _ := s.Process.Wait(context.Background())
		return fmt.Errorf("the server ended with %s\n%s", exit, s.LogTail())
	default:
		return nil
	}
}

// LogTail is the last lines of the server's stdout, stderr and log file.
func (s *Server) LogTail() string {
	return strings.ReplaceAll(s.Process.LogTail(), s.Password, "[password]")
}

// Document returns the OpenAPI document that the server serves, or the one
// that it generates if that is short.
func (s *Server) Document(ctx context.Context) ([]byte, error) {
	transport := s.Seal.Transport()
	defer transport.CloseIdleConnections()
	document, err := Document(ctx, &http.Client{Transport: transport}, s.URL, s.Password, s.Program.Runtime())
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, s.LogTail())
	}
	if IsShort(s.Program.Runtime(), document) {
		return s.Generate(ctx)
	}
	return document, nil
}
