// Package upstream fetches what opencode publishes. It goes through the npm
// and git programs, so the user's mirrors, proxies and credentials apply, and
// keeps the results in the download cache.
package upstream

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// ErrNotPublished is wrapped by the error for a package or version that the
// registry does not have. That error is bad input.
var ErrNotPublished = errors.New("not in the npm registry")

// npmDeadline ends a hang; the largest download is under 100 MB.
const npmDeadline = 15 * time.Minute

// npmPatience replaces npm's defaults, which wait over a minute for a registry
// that refuses connections and a quarter of an hour for one that is silent.
// The caller's environment overrides it.
var npmPatience = []string{
	"npm_config_fetch_retries=1",
	"npm_config_fetch_retry_mintimeout=500",
	"npm_config_fetch_retry_maxtimeout=2000",
	"npm_config_fetch_timeout=30000",
}

var packageName = regexp.MustCompile(`^(@[a-z0-9][a-z0-9._-]*/)?[a-z0-9][a-z0-9._-]*$`)

// IsVersion reports whether s is an exact npm version, not a range or a tag.
func IsVersion(s string) bool {
	release, _, _ := strings.Cut(s, "+")
	return semver.Canonical("v"+s) == "v"+release
}

func checkPackage(name string) error {
	if !packageName.MatchString(name) {
		return badinput.Errorf("%q is not the name of an npm package", name)
	}
	return nil
}

// Latest asks the registry for the version of a package that is tagged latest.
func Latest(ctx context.Context, name string) (string, error) {
	versions, err := view(ctx, name, "dist-tags.latest", "look up the newest version of")
	if err != nil {
		return "", err
	}
	if len(versions) != 1 || !IsVersion(versions[0]) {
		return "", fmt.Errorf("the npm registry names no latest version of %s; give a version", name)
	}
	return versions[0], nil
}

// view returns the values of one field of a package's entry in the registry.
func view(ctx context.Context, name, field, action string) ([]string, error) {
	if err := checkPackage(name); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "ocsnap-npm-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	out, err := npmAlone(ctx, dir, "view", name, field)
	if err != nil {
		return nil, explainNPM(err, action, name)
	}
	// Before npm 12, a single value is printed without its list, and none as nothing.
	if out = bytes.TrimSpace(out); !bytes.HasPrefix(out, []byte("[")) {
		out = fmt.Appendf(nil, "[%s]", out)
	}
	var values []string
	if err := json.Unmarshal(out, &values); err != nil {
		return nil, fmt.Errorf("cannot %s %s: `npm view` printed %s", action, name, LastLines(string(out)))
	}
	return values, nil
}

// npmAlone runs npm in a scratch folder, which also takes npm's own cache.
func npmAlone(ctx context.Context, dir string, args ...string) ([]byte, error) {
	// Without a manifest npm would adopt the project of some parent folder.
	if err := os.WriteFile(filepath.Join(dir, "package.json"), []byte("{}\n"), 0o644); err != nil {
		return nil, err
	}
	return runNPM(ctx, dir, filepath.Join(dir, "npm-cache"), args...)
}

func runNPM(ctx context.Context, dir, npmCache string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, npmDeadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, "npm", slices.Concat(args, []string{
		"--json", "--ignore-scripts", "--cache=" + npmCache, "--logs-max=0", "--workspaces=false",
		"--global=false", "--dry-run=false", "--no-audit", "--no-fund", "--no-update-notifier",
	})...)
	cmd.Dir = dir
	cmd.Env = slices.Concat(npmPatience, os.Environ())
	cmd.WaitDelay = time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	switch err := runTethered(cmd); {
	case err == nil:
		return stdout.Bytes(), nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("npm is not on PATH; install Node.js with npm")
	case ctx.Err() != nil:
		return nil, fmt.Errorf("npm did not finish: %w", ctx.Err())
	default:
		return nil, parseNPMError(stdout.Bytes(), cmp.Or(strings.TrimSpace(stderr.String()), err.Error()))
	}
}

// npmError is what npm prints under --json when it fails.
type npmError struct {
	Code    string `json:"code"`
	Summary string `json:"summary"`
}

func (e *npmError) Error() string { return "npm says: " + strings.TrimSpace(e.Summary) }

func parseNPMError(stdout []byte, fallback string) *npmError {
	var printed struct {
		Error npmError `json:"error"`
	}
	if json.Unmarshal(stdout, &printed) != nil || printed.Error.Summary == "" {
		lines := strings.Split(fallback, "\n")
		printed.Error.Summary = strings.Join(lines[max(0, len(lines)-10):], "\n")
	}
	return &printed.Error
}

var networkCode = regexp.MustCompile(`CONN|TIMEOUT|TIMEDOUT|UNREACH|NOTFOUND|NOTCACHED|EAI_|PROXY|CERT|FETCH_ERROR|^E5\d\d$`)

func explainNPM(err error, action, subject string) error {
	var failure *npmError
	if errors.As(err, &failure) {
		switch code := failure.Code; {
		case code == "E404" || code == "ETARGET":
			return badinput.Errorf("%s: %w (%v); `npm view PACKAGE versions` lists what is published", subject, ErrNotPublished, err)
		case networkCode.MatchString(code):
			return fmt.Errorf("cannot %s %s: it is not in the cache and the npm registry is unreachable (%w); "+
				"check the network and `npm config get registry`", action, subject, err)
		}
	}
	return fmt.Errorf("cannot %s %s: %w", action, subject, err)
}
