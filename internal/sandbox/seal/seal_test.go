//go:build unix

package seal

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

func openSeal(t *testing.T) *Seal {
	t.Helper()
	s, err := Open(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(); err != nil {
			t.Error(err)
		}
	})
	return s
}

func inBothKinds(t *testing.T, test func(*testing.T, *Seal)) {
	for _, kind := range []string{"auto", "proxy"} {
		t.Run(kind, func(t *testing.T) {
			t.Setenv(Variable, kind)
			test(t, openSeal(t))
		})
	}
}

func script(text string) Command { return Command{Path: "/bin/sh", Args: []string{"-c", text}} }

func shell(t *testing.T, s *Seal, text string) string {
	t.Helper()
	result, err := s.Run(t.Context(), script(text))
	if err != nil || !result.Exit.Success() {
		t.Fatalf("%s: %v, %v: %s", text, err, result.Exit, result.Stderr)
	}
	return strings.TrimSpace(string(result.Stdout))
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

func age(t *testing.T, path string) {
	t.Helper()
	old := time.Now().Add(-time.Hour)
	if err := os.Chtimes(path, old, old); err != nil {
		t.Fatal(err)
	}
}

func TestRunReportsOutputAndExit(t *testing.T) {
	inBothKinds(t, func(t *testing.T, s *Seal) {
		result, err := s.Run(t.Context(), script("echo 'out\xff'; echo err >&2; exit 7"))
		if err != nil || string(result.Stdout) != "out\xff\n" || string(result.Stderr) != "err\n" || result.Exit.String() != "exit code 7" {
			t.Errorf("%q, %q, %v, %v", result.Stdout, result.Stderr, result.Exit, err)
		}
		if result, _ := s.Run(t.Context(), script("kill -TERM $$")); result.Exit.Signal != syscall.SIGTERM || result.Exit.Success() {
			t.Errorf("after SIGTERM: %v", result.Exit)
		}
		if _, err := s.Run(t.Context(), Command{Path: "/no/such/program"}); !errors.Is(err, os.ErrNotExist) {
			t.Errorf("a missing program: %v", err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := s.Run(ctx, script("trap '' TERM; sleep 600")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("a hanging program: %v", err)
		}
	})
}

func TestNothingIsInherited(t *testing.T) {
	t.Setenv("ANTHROPIC_API_KEY", "inherited")
	t.Setenv("XDG_DATA_HOME", "/inherited")
	t.Setenv("PATH", "/inherited:"+os.Getenv("PATH"))
	inBothKinds(t, func(t *testing.T, s *Seal) {
		env := shell(t, s, "env")
		if strings.Contains(env, "inherited") || strings.Contains(env, planVariable) || !strings.Contains(env, "HOME="+s.Root()) {
			t.Errorf("environment:\n%s", env)
		}
		if open := shell(t, s, `for fd in 3 4 5 6 7 8 9; do if (: <&$fd) 2>/dev/null; then echo $fd; fi; done`); open != "" {
			t.Errorf("open descriptors: %s", open)
		}
	})
}

func TestSocketsCrossTheSeal(t *testing.T) {
	inBothKinds(t, func(t *testing.T, s *Seal) {
		listener, err := s.Listen(0)
		if err != nil {
			t.Fatal(err)
		}
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) })}
		go func() { _ = server.Serve(listener) }()
		var wg sync.WaitGroup
		for i := range 50 {
			wg.Go(func() {
				path := "/" + strconv.Itoa(i)
				if status, body := fetch(t, s.Transport(), "http://"+listener.Addr().String()+path); status != 200 || body != path {
					t.Errorf("%s: %d %q", path, status, body)
				}
			})
		}
		wg.Wait()
		_ = server.Close()
		if _, err := s.DialContext(t.Context(), "tcp", listener.Addr().String()); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("a closed port: %v", err)
		}
	})
}

func fetch(t *testing.T, transport *http.Transport, address string) (int, string) {
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Error(err)
	}
	return response.StatusCode, string(body)
}

// Both requests end at the seal's own listener, which forwards nothing.
func TestProxyRefusesAndRecords(t *testing.T) {
	inBothKinds(t, func(t *testing.T, s *Seal) {
		proxy, err := url.Parse(s.Environ()["HTTPS_PROXY"])
		if err != nil {
			t.Fatal(err)
		}
		transport := s.Transport()
		transport.Proxy = http.ProxyURL(proxy)
		if status, _ := fetch(t, transport, "http://plain.invalid/"); status != http.StatusForbidden {
			t.Errorf("status %d", status)
		}
		if _, failure := fetch(t, transport, "https://tunnel.invalid/"); !strings.Contains(failure, "Forbidden") {
			t.Errorf("a tunnel: %s", failure)
		}
		if diff := cmp.Diff([]string{"plain.invalid", "tunnel.invalid:443"}, s.Refused()); diff != "" {
			t.Error(diff)
		}
	})
}

func TestAClosedSealEndsAndRefuses(t *testing.T) {
	inBothKinds(t, func(t *testing.T, s *Seal) {
		p, err := s.Start(script("exec sleep 600"))
		if err != nil {
			t.Fatal(err)
		}
		if err := s.Close(); err != nil {
			t.Fatal(err)
		}
		if exit, _ := p.Wait(t.Context()); exit.Signal != syscall.SIGKILL {
			t.Errorf("exit: %v", exit)
		}
		if err := p.Signal(syscall.SIGTERM); err != nil {
			t.Errorf("a signal after the end: %v", err)
		}
		if _, err := s.Start(script("true")); !errors.Is(err, ErrClosed) {
			t.Errorf("Start: %v", err)
		}
	})
}

func TestOpenExplainsBadSettings(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	if _, err := Open(t.Context()); err == nil || !strings.Contains(err.Error(), "set TMPDIR") {
		t.Errorf("a missing TMPDIR: %v", err)
	}
	t.Setenv(Variable, "none")
	if _, err := Open(t.Context()); !badinput.Is(err) {
		t.Errorf("an unknown kind: %v", err)
	}
}

func TestOutputKeepsOnlyTheEnd(t *testing.T) {
	output, err := NewOutput(4)
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	_, _ = output.File.WriteString(strings.Repeat("x", 1<<20) + "last")
	output.Drain()
	if got := string(output.Bytes()); got != "last" {
		t.Errorf("kept %q", got)
	}
}
