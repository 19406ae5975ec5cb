package upstream

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// gitDeadline ends a hang; a server that ignores filters sends about 100 MB.
const gitDeadline = 20 * time.Minute

// repositoryVariables point git at the caller's repository, as inside a hook.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE",
}

// Git runs the git program in a folder, with the user's configuration, and
// returns what it prints.
func Git(ctx context.Context, dir string, args ...string) (string, error) {
	return runGit(ctx, dir, "", args...)
}

func runGit(ctx context.Context, dir, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitDeadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = dir
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(repositoryVariables, name)
	})
	patience := []string{"GIT_TERMINAL_PROMPT=0", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120"}
	cmd.Env = slices.Concat(patience, inherited, []string{"LC_ALL=C"})
	cmd.WaitDelay = time.Second
	var stdout, stderr bytes.Buffer
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	run := runTethered
	if hasTerminal() {
		// ssh can ask for a passphrase only from the terminal's own process group,
		// which Ctrl-C ends as a whole.
		run = (*exec.Cmd).Run
	}
	switch err := run(cmd); {
	case err == nil:
		return strings.TrimSuffix(stdout.String(), "\n"), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", errors.New("git is not on PATH; install it")
	case ctx.Err() != nil:
		return "", fmt.Errorf("git did not finish: %w", ctx.Err())
	default:
		return "", &gitError{cmp.Or(LastLines(stderr.String()), err.Error()), cmd.ProcessState.ExitCode()}
	}
}

type gitError struct {
	said string
	code int
}

func (e *gitError) Error() string { return "git says: " + e.said }

// lookUp is Git for `config KEY` and `rev-parse --verify --quiet`, which exit 1
// for what does not exist. That gives "", and any other failure is an error.
func lookUp(ctx context.Context, dir string, args ...string) (string, error) {
	out, err := Git(ctx, dir, args...)
	if failure, ok := errors.AsType[*gitError](err); ok && failure.code == 1 {
		return "", nil
	}
	return out, err
}

// LastLines returns as much of a program's output as belongs in an error.
func LastLines(output string) string {
	const keep, width = 15, 400
	lines := strings.Split(strings.TrimSpace(output), "\n")
	lines = lines[max(0, len(lines)-keep):]
	for i, line := range lines {
		if len(line) > width {
			lines[i] = strings.ToValidUTF8(line[:width], "") + "..."
		}
	}
	return strings.Join(lines, "\n")
}

// A single letter before the colon is a Windows drive.
var remoteURL = regexp.MustCompile(`^[^/\\:]{2,}:`)

// IsRemoteURL reports whether git takes a location for a URL, not for a path.
func IsRemoteURL(location string) bool { return remoteURL.MatchString(location) }

// CheckGitURL refuses a location that must not be run or committed.
func CheckGitURL(location string) error {
	if location == "" || strings.HasPrefix(location, "-") || strings.ContainsAny(location, "\x00\r\n") {
		return badinput.Errorf("%q is not the URL or path of a git repository", location)
	}
	if helper, _, found := strings.Cut(location, "::"); found && !strings.ContainsAny(helper, "/[") {
		return badinput.Errorf("the git transport %q runs a program; use an https, ssh or file URL, or a path", helper)
	}
	parsed, err := url.Parse(location)
	if err != nil || parsed.User == nil {
		return nil
	}
	if _, password := parsed.User.Password(); password || strings.HasPrefix(parsed.Scheme, "http") {
		parsed.User = nil
		return badinput.Errorf("the git URL holds a credential, which would be committed with recipe.json; "+
			"use %s and a git credential helper", parsed)
	}
	return nil
}
