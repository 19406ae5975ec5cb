package upstream

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Lockfile resolves a package.json to a package-lock.json that names no
// registry. The answer is cached, so a manifest keeps its lockfile until the
// cache is pruned.
func Lockfile(ctx context.Context, manifest []byte) ([]byte, error) {
	subject, err := dependenciesOf(manifest)
	if err != nil {
		return nil, err
	}
	dir, err := cache.Get(ctx, "lockfile", entryName(subject, manifest), func(dir string) error {
		defer progress.Step(ctx, "resolving %s", subject)()
		err := npmProject(ctx, dir, manifest, "install", "--package-lock-only", "--package-lock=true", "--save=true",
			"--lockfile-version=3", "--omit-lockfile-registry-resolved=true", "--format-package-lock=true")
		if err != nil {
			return explainNPM(err, "resolve", subject)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return limit.Upstream.ReadFile(filepath.Join(dir, "package-lock.json"))
}

// Install returns a folder that holds the manifest, the lockfile and the
// node_modules that they pin, without optional packages. No install script
// runs. The folder is in the cache, so it is read-only.
func Install(ctx context.Context, manifest, lockfile []byte) (dir string, err error) {
	subject, err := dependenciesOf(manifest)
	if err != nil {
		return "", err
	}
	if err := checkLockfile(lockfile); err != nil {
		return "", err
	}
	return cache.Get(ctx, "install", entryName(subject, manifest, lockfile), func(dir string) error {
		defer progress.Step(ctx, "installing %s", subject)()
		if err := os.WriteFile(filepath.Join(dir, "package-lock.json"), lockfile, 0o644); err != nil {
			return err
		}
		err := npmProject(ctx, dir, manifest, "ci", "--include=dev", "--omit=optional", "--bin-links=false")
		var failure *npmError
		switch {
		case err == nil:
			return nil
		case errors.As(err, &failure) && failure.Code == "EUSAGE":
			reason, _, _ := strings.Cut(strings.TrimSpace(failure.Summary), "\n\nClean install")
			return badinput.Errorf("package-lock.json does not fit package.json: %s", reason)
		default:
			return explainNPM(err, "install", subject)
		}
	})
}

// npmProject shares one npm cache among installs, since releases have most
// dependencies in common. npm keeps it safe under concurrent runs.
func npmProject(ctx context.Context, dir string, manifest []byte, args ...string) error {
	shared, err := cache.Get(ctx, "npm", "downloads", func(string) error { return nil })
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "package.json"), manifest, 0o644); err != nil {
		return err
	}
	_, err = runNPM(ctx, dir, shared, append(args, "--install-strategy=hoisted", "--legacy-peer-deps=false")...)
	return err
}

// dependenciesOf names a manifest by what it depends on.
func dependenciesOf(manifest []byte) (string, error) {
	var parsed struct {
		Dependencies map[string]string `json:"dependencies"`
	}
	if err := json.Unmarshal(manifest, &parsed); err != nil {
		return "", badinput.Errorf("package.json: %w", err)
	}
	var releases []string
	for _, name := range slices.Sorted(maps.Keys(parsed.Dependencies)) {
		releases = append(releases, name+"@"+parsed.Dependencies[name])
	}
	if len(releases) == 0 {
		return "", badinput.Errorf("package.json has no dependencies")
	}
	return strings.Join(releases, ", "), nil
}

// checkLockfile refuses what npm would install without checking a hash.
func checkLockfile(lockfile []byte) error {
	var parsed struct {
		Packages map[string]struct {
			Integrity string `json:"integrity"`
			InBundle  bool   `json:"inBundle"`
			Optional  bool   `json:"optional"`
		} `json:"packages"`
	}
	if err := json.Unmarshal(lockfile, &parsed); err != nil {
		return badinput.Errorf("package-lock.json: %w", err)
	}
	if len(parsed.Packages) == 0 {
		return badinput.Errorf("package-lock.json pins no packages")
	}
	for _, path := range slices.Sorted(maps.Keys(parsed.Packages)) {
		if p := parsed.Packages[path]; path != "" && p.Integrity == "" && !p.InBundle && !p.Optional {
			return badinput.Errorf("package-lock.json: %s has no integrity hash", path)
		}
	}
	return nil
}

// entryName starts with the first dependency, for whoever lists the cache.
func entryName(subject string, files ...[]byte) string {
	hash := sha256.New()
	for _, file := range files {
		_, _ = fmt.Fprintf(hash, "%x\n", sha256.Sum256(file))
	}
	first, _, _ := strings.Cut(subject, ", ")
	return fmt.Sprintf("%.48s-%x", first, hash.Sum(nil)[:16])
}
