package upstream

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/mod/semver"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// A Server is a released opencode binary for this machine.
type Server struct {
	Package
	Path string
}

// FetchServer returns the server of an exact version.
func FetchServer(ctx context.Context, version string) (Server, error) {
	name, err := ServerPackage(version)
	if err != nil {
		return Server{}, err
	}
	release, err := FetchPackage(ctx, name, version)
	if errors.Is(err, ErrNotPublished) {
		return Server{}, badinput.Errorf("no opencode server %s: %s@%s is %w; `npm view %s versions` lists the releases",
			version, name, version, ErrNotPublished, name)
	}
	if err != nil {
		return Server{}, err
	}
	path, err := release.program("opencode", "opencode2")
	return Server{Package: release, Path: path}, err
}

// ServerVersions asks the registry for the releases of a version's runtime that
// have a server for this machine, oldest first. The version itself need not be
// one. Prereleases are left out, since upstream publishes one for each branch.
func ServerVersions(ctx context.Context, version string) ([]string, error) {
	name, err := ServerPackage(version)
	if err != nil {
		return nil, err
	}
	published, err := view(ctx, name, "versions", "list the releases of")
	if err != nil {
		return nil, err
	}
	releases := slices.DeleteFunc(published, func(v string) bool {
		return !IsVersion(v) || semver.Prerelease("v"+v) != "" || IsV1(v) != IsV1(version)
	})
	slices.SortFunc(releases, CompareVersions)
	return releases, nil
}

// CompareVersions orders exact versions, oldest first.
func CompareVersions(a, b string) int { return semver.Compare("v"+a, "v"+b) }

// IsV1 reports whether a release is of the 1.x runtime, as those numbered 0.x are too.
func IsV1(version string) bool {
	return strings.HasPrefix(version, "0.") || strings.HasPrefix(version, "1.")
}

// ServerPackage names the npm package that holds a version's server for this machine.
func ServerPackage(version string) (string, error) {
	return serverPackageFor(version, thisMachine())
}

func serverPackageFor(version string, m machine) (string, error) {
	arch, known := map[string]string{"amd64": "x64", "arm64": "arm64"}[m.arch]
	if !known || m.os != "linux" && m.os != "darwin" && m.os != "windows" {
		return "", fmt.Errorf("opencode publishes no server for %s/%s; give the path of a binary instead", m.os, m.arch)
	}
	platform := m.os + "-" + arch
	if arch == "x64" && !m.avx2 {
		platform += "-baseline"
	}
	if m.musl {
		platform += "-musl"
	}
	if IsV1(version) {
		return "opencode-" + platform, nil
	}
	return "@opencode/cli-" + platform, nil
}
