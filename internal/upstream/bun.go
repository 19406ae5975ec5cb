package upstream

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
)

// ErrStaleLockfile is wrapped by the error of an install whose lockfile does
// not fit the manifests.
var ErrStaleLockfile = errors.New("the lockfile does not fit the package manifests")

// Bun is the path of a bun program.
type Bun string

// FetchBun returns an exact version of bun for this machine, from npm.
func FetchBun(ctx context.Context, version string) (Bun, error) {
	arch, known := map[string]string{"amd64": "x64", "arm64": "aarch64"}[runtime.GOARCH]
	if !known {
		return "", fmt.Errorf("bun is not published for %s/%s", runtime.GOOS, runtime.GOARCH)
	}
	name := "@oven/bun-" + runtime.GOOS + "-" + arch
	musl, _ := filepath.Glob("/lib/ld-musl-*")
	if glibc, _ := filepath.Glob("/lib*/ld-linux-*"); len(musl) > 0 && len(glibc) == 0 {
		name += "-musl"
	}
	if arch == "x64" && !cpu.X86.HasAVX2 {
		name += "-baseline"
	}
	release, err := FetchPackage(ctx, name, version)
	if err != nil {
		return "", err
	}
	for _, program := range []string{"bun", "bun.exe"} {
		path := filepath.Join(release.Dir, "bin", program)
		if info, err := os.Stat(path); err == nil {
			if info.Mode()&0o100 == 0 {
				err = os.Chmod(path, 0o755)
			}
			return Bun(path), err
		}
	}
	return "", fmt.Errorf("%s@%s has no bin/bun; if the cached copy is damaged, delete %s", name, version, filepath.Dir(release.Dir))
}

// Install runs bun install in a tree, with scripts off and the flags given.
// Files are copied from the cache, so the tree may be edited freely.
//
// This step has the network, so the tree must not steer it. Its .npmrc can send
// any variable to any host, so bun sees only those it takes to reach the user's
// registry. Its bunfig.toml can name a program to run, so only the linker is
// taken from there.
func (b Bun) Install(ctx context.Context, tree string, flags ...string) error {
	defer progress.Step(ctx, "installing upstream's dependencies with bun")()
	downloads, err := cache.Get(ctx, "bun", "downloads", func(string) error { return nil })
	if err != nil {
		return err
	}
	// Beside the tree, so that whatever cleans up after a kill takes both.
	home, err := os.MkdirTemp(filepath.Dir(tree), "bun-home-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(home) }()
	if err := copyNPMSettings(ctx, home); err != nil {
		return err
	}
	bunfig := filepath.Join(home, "bunfig.toml")
	if err := os.WriteFile(bunfig, linkerOf(tree), 0o644); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, npmDeadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(b), append([]string{
		"install", "--ignore-scripts", "--no-progress", "--backend=copyfile", "--cache-dir=" + downloads, "--config=" + bunfig,
	}, flags...)...)
	cmd.Dir = tree
	cmd.Env = append(networkEnvironment(), "HOME="+home, "USERPROFILE="+home, "TMPDIR="+home,
		"BUN_INSTALL_CACHE_DIR="+downloads, "DO_NOT_TRACK=1", "NO_COLOR=1")
	cmd.WaitDelay = time.Second
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	switch err := runTethered(cmd); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("bun install did not finish: %w", ctx.Err())
	case strings.Contains(out.String(), "lockfile is frozen"):
		return fmt.Errorf("%w; bun says: %s", ErrStaleLockfile, LastLines(out.String()))
	default:
		return fmt.Errorf("bun install failed (%w); what is not in the cache needs the npm registry. bun says: %s", err, LastLines(out.String()))
	}
}

var linkerSetting = regexp.MustCompile(`(?m)^\s*linker\s*=\s*["'](hoisted|isolated)["']`)

// linkerOf returns a bunfig.toml that lays node_modules out as the tree's does.
func linkerOf(tree string) []byte {
	bunfig, _ := os.ReadFile(filepath.Join(tree, "bunfig.toml")) // it is optional
	if match := linkerSetting.FindSubmatch(bunfig); match != nil {
		return fmt.Appendf(nil, "[install]\nlinker = %q\n", match[1])
	}
	return nil
}

func networkEnvironment() []string {
	kept := []string{"PATH", "SYSTEMROOT", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "SSL_CERT_DIR"}
	return slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(kept, strings.ToUpper(name))
	})
}

var npmrcVariable = regexp.MustCompile(`\$\{(\w+)\??\}`)

// copyNPMSettings gives a home folder the user's .npmrc with its variables
// filled in, and the registry that npm would use. Told of that registry in a
// variable instead, bun would not send it the file's token.
func copyNPMSettings(ctx context.Context, home string) error {
	settings, err := npmSettings(ctx, home)
	if err != nil {
		return err
	}
	npmrc, _ := os.ReadFile(settings["userconfig"]) // most users have none
	npmrc = npmrcVariable.ReplaceAllFunc(npmrc, func(variable []byte) []byte {
		return []byte(os.Getenv(string(npmrcVariable.FindSubmatch(variable)[1])))
	})
	npmrc = fmt.Appendf(npmrc, "\nregistry=%s\n", settings["registry"])
	return os.WriteFile(filepath.Join(home, ".npmrc"), npmrc, 0o600)
}

// knownSettings holds npm's answer by environment; asking costs more than a warm install.
var knownSettings sync.Map

func npmSettings(ctx context.Context, scratch string) (map[string]string, error) {
	environment := strings.Join(os.Environ(), "\x00")
	if known, ok := knownSettings.Load(environment); ok {
		return known.(map[string]string), nil
	}
	// Alone, or npm would take the settings of a project in some parent folder.
	out, err := npmAlone(ctx, scratch, "config", "get", "registry", "userconfig")
	if err != nil {
		return nil, fmt.Errorf("cannot read npm's settings: %w", err)
	}
	settings := map[string]string{}
	for line := range strings.Lines(string(out)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		settings[key] = value
	}
	if settings["registry"] == "" {
		return nil, fmt.Errorf("`npm config get registry userconfig` names no registry; it printed: %s", LastLines(string(out)))
	}
	knownSettings.Store(environment, settings)
	return settings, nil
}
