package upstream

import (
	"context"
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

	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// ErrStaleLockfile is wrapped by the error of an install whose lockfile does
// not fit the manifests.
var ErrStaleLockfile = errors.New("the lockfile does not fit the package manifests")

// Bun is the path of a bun program.
type Bun string

// FetchBun returns an exact version of bun for this machine, from npm.
func FetchBun(ctx context.Context, version string) (Bun, error) {
	name, err := bunPackageFor(version, thisMachine())
	if err != nil {
		return "", err
	}
	release, err := FetchPackage(ctx, name, version)
	if err != nil {
		return "", err
	}
	path, err := release.program("bun")
	return Bun(path), err
}

func bunPackageFor(version string, m machine) (string, error) {
	arch, known := map[string]string{"amd64": "x64", "arm64": "aarch64"}[m.arch]
	if !known {
		return "", fmt.Errorf("bun is not published for %s/%s", m.os, m.arch)
	}
	name := "@oven/bun-" + m.os + "-" + arch
	if m.musl {
		name += "-musl"
	}
	// From 1.4 there is one x64 build, which runs without AVX2.
	if arch == "x64" && !m.avx2 && semver.Compare("v"+version, "v1.4.0") < 0 {
		name += "-baseline"
	}
	return name, nil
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
	settings, err := readNPMSettings(ctx, home)
	if err != nil {
		return fmt.Errorf("cannot read npm's settings: %w", err)
	}
	if err := settings.writeTo(home); err != nil {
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
	err = runTethered(cmd)
	switch said := LastLines(settings.conceal(out.String())); {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return fmt.Errorf("bun install did not finish: %w", ctx.Err())
	case strings.Contains(out.String(), "lockfile is frozen"):
		return fmt.Errorf("%w; bun says: %s", ErrStaleLockfile, said)
	default:
		return fmt.Errorf("bun install failed (%w); what is not in the cache needs the npm registry. bun says: %s", err, said)
	}
}

var linkerSetting = regexp.MustCompile(`(?m)^\s*linker\s*=\s*["'](hoisted|isolated)["']`)

// linkerOf returns a bunfig.toml that lays node_modules out as the tree's does.
func linkerOf(tree string) []byte {
	bunfig, _ := limit.Upstream.ReadFile(filepath.Join(tree, "bunfig.toml")) // it is optional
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
