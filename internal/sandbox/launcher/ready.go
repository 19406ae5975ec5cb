package launcher

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// TimeoutVariable replaces the time that a server may take to start.
const TimeoutVariable = "OCSNAP_START_TIMEOUT"

// On a busy machine 2.x has needed 2 s, and 1.x 8 s.
var startTimeouts = map[Runtime]time.Duration{V2: 40 * time.Second, V1: 90 * time.Second}

const (
	legacyReadiness = "opencode server listening on "
	// rubbishLimit is more than any server writes before its readiness line.
	rubbishLimit = 4 << 10
	// exitGrace lets the exit of a server explain why it does not answer.
	exitGrace = time.Second
)

func startTimeout(usual time.Duration) (time.Duration, error) {
	value := os.Getenv(TimeoutVariable)
	if value == "" {
		return usual, nil
	}
	timeout, err := time.ParseDuration(value)
	if err != nil || timeout <= 0 {
		return 0, badinput.Errorf("%s=%s: use a duration such as 90s", TimeoutVariable, value)
	}
	return timeout, nil
}

// awaitReady sets the URL. Its error reads on from the program's name.
func (s *Server) awaitReady(ctx context.Context) error {
	runtime := s.Program.Runtime()
	timeout, err := startTimeout(startTimeouts[runtime])
	if err != nil {
		return err
	}
	late := fmt.Errorf("was not ready after %s (%s allows more)", timeout, TimeoutVariable)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()
	stdout, err := s.Process.AwaitStdout(ctx, func(stdout string) bool {
		address, err := readiness(runtime, stdout)
		return address != "" || err != nil
	})
	if err != nil {
		return err
	}
	if s.URL, err = readiness(runtime, stdout); err == nil {
		err = s.knock(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	grace, cancel := context.WithTimeout(ctx, exitGrace)
	defer cancel()
	if exit, running := s.Process.Wait(grace); running == nil {
		return fmt.Errorf("%w, and ended with %s", err, exit)
	}
	return err
}

// readiness returns the announced address, or nothing while it may yet come.
// It is the first line of 2.x, whereas 1.x may print notices before it.
func readiness(runtime Runtime, stdout string) (string, error) {
	for line := range strings.Lines(stdout) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		if runtime == V2 {
			var announced struct {
				URL string `json:"url"`
			}
			if json.Unmarshal([]byte(line), &announced) != nil || announced.URL == "" {
				return "", errors.New(`printed something other than its readiness line {"url":...}`)
			}
			return loopbackURL(announced.URL)
		}
		if address, ok := strings.CutPrefix(line, legacyReadiness); ok {
			return loopbackURL(strings.TrimSpace(address))
		}
	}
	if len(stdout) > rubbishLimit {
		return "", errors.New("printed much, but no readiness line")
	}
	return "", nil
}

// loopbackURL keeps the password from going anywhere else.
func loopbackURL(address string) (string, error) {
	if u, err := url.Parse(address); err == nil && u.Scheme == "http" && u.Port() != "" {
		if ip, _ := netip.ParseAddr(u.Hostname()); ip.IsLoopback() || u.Hostname() == "localhost" {
			return strings.TrimSuffix(address, "/"), nil
		}
	}
	return "", fmt.Errorf("announced %.80q, which is not an http address with a port on the loopback", address)
}

// knock requires an answer, but leaves judging it to the conformance cases.
func (s *Server) knock(ctx context.Context) error {
	transport := s.Seal.Transport()
	defer transport.CloseIdleConnections()
	_, err := get(ctx, &http.Client{Transport: transport}, s.URL, identityPaths[s.Program.Runtime()], s.Password)
	if err != nil {
		return fmt.Errorf("announced an address where it does not answer (%w)", err)
	}
	return nil
}
