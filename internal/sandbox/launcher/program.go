package launcher

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

// Runtime is one of opencode's two incompatible servers.
type Runtime string

// The runtimes.
const (
	V1 Runtime = "1.x"
	V2 Runtime = "2.x"
)

// versionTimeout is far above the 2 s that 1.x needs on a busy machine.
const versionTimeout = 30 * time.Second

// Program is an opencode executable.
type Program struct {
	Path    string // absolute
	Version string

	// named is set if --version printed a name before the number, as only 2.x does.
	named bool
}

// Runtime goes by the major version, as the choice of a package does. Previews
// are all numbered 0.0.0, so a program that printed such a version as 2.x does is 2.x.
func (p Program) Runtime() Runtime {
	if !upstream.IsV1(p.Version) || p.named && strings.HasPrefix(p.Version, "0.") {
		return V2
	}
	return V1
}

// Resolve returns the release of an exact version, which it downloads unless
// it is cached, or else the program of that path or name.
func Resolve(ctx context.Context, versionOrPath string) (Program, error) {
	if upstream.IsVersion(versionOrPath) {
		server, err := upstream.FetchServer(ctx, versionOrPath)
		if err != nil {
			return Program{}, err
		}
		return Program{Path: server.Path, Version: versionOrPath}, nil
	}
	path, err := exec.LookPath(versionOrPath)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return Program{}, badinput.Errorf("server %s: neither an exact version such as 2.1.2 nor a program that exists", versionOrPath)
	}
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return Program{}, badinput.Errorf("server %s: %w; name opencode's executable file", versionOrPath, errors.Unwrap(err))
	}
	if path, err = filepath.Abs(path); err != nil {
		return Program{}, err
	}
	return Inspect(ctx, path)
}

var versionLine = regexp.MustCompile(`(?m)^(opencode\S* )?v?(\d+\.\d+\.\d+[0-9A-Za-z.+-]*)\s*$`)

// Inspect asks the program at an absolute path for its version. Even that
// makes opencode create its folders, so it happens in a seal.
func Inspect(ctx context.Context, path string) (_ Program, err error) {
	timeout, err := startTimeout(versionTimeout)
	if err != nil {
		return Program{}, err
	}
	s, err := seal.Open(ctx)
	if err != nil {
		return Program{}, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	command, err := Command(s, Options{Program: Program{Path: path}}, "--version")
	if err != nil {
		return Program{}, err
	}
	bounded, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := s.Run(bounded, command)
	tail := logTail(s.Root(), command.Env, result.Stdout, result.Stderr)
	match := versionLine.FindSubmatch(result.Stdout)
	switch {
	case ctx.Err() != nil:
		return Program{}, context.Cause(ctx)
	case errors.Is(err, context.DeadlineExceeded):
		return Program{}, fmt.Errorf("the server did not start: %s --version still ran after %s\n%s", path, timeout, tail)
	case err != nil:
		return Program{}, fmt.Errorf("the server did not start: %w", err)
	case !result.Exit.Success():
		return Program{}, fmt.Errorf("the server did not start: %s --version ended with %s\n%s", path, result.Exit, tail)
	case match == nil:
		return Program{}, fmt.Errorf("the server did not start: %s --version printed no version; is it opencode?\n%s", path, tail)
	}
	return Program{Path: path, Version: string(match[2]), named: len(match[1]) > 0}, nil
}
