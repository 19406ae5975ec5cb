package recipe

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/upstream"
)

func aimServer(ctx context.Context, home Home, ref string) (*serverConfig, error) {
	if ref == "latest" {
		name, err := upstream.ServerPackage(normalise.NewestKnown)
		if err != nil {
			return nil, err
		}
		if ref, err = upstream.Latest(ctx, name); err != nil {
			return nil, err
		}
	}
	if version := strings.TrimPrefix(ref, "v"); upstream.IsVersion(version) {
		return &serverConfig{Version: version}, nil
	}
	// A program in the project is named from there, so that a clone finds it.
	if relative, err := filepath.Rel(home.Dir, ref); err == nil && filepath.IsAbs(ref) && filepath.IsLocal(relative) {
		ref = "./" + relative
	}
	c := &serverConfig{Path: filepath.ToSlash(ref)}
	program, err := launcher.Resolve(ctx, c.program(home))
	c.Version = program.Version
	return c, err
}

// program looks for a path in the project first; a bare name may be on PATH.
func (c serverConfig) program(home Home) string {
	path := home.absolute(c.Path)
	if info, err := os.Stat(path); err == nil && !info.IsDir() || strings.Contains(c.Path, "/") {
		return path
	}
	return cmp.Or(c.Path, c.Version)
}

// Server returns the version or path of the opencode that goes with the
// recipe's document, or "" if that is of no release.
func (r *Recipe) Server() string {
	if r.config.Source == Server {
		return r.config.Server.program(r.home)
	}
	return r.config.version()
}

func (r *Recipe) openServer(ctx context.Context, w *workspace) error {
	c := r.config.Server
	program, err := launcher.Resolve(ctx, r.Server())
	if err != nil {
		return err
	}
	if program.Version != c.Version {
		return refusef("server-version", c.Path, fmt.Sprintf("run `ocsnap prepare %s`", c.Path),
			"it is opencode %s, but %s says %s", program.Version, r.home.shown(configPath), c.Version)
	}
	w.provenance.ReleaseTag = "v" + c.Version
	// The package name also tells apart the builds for musl and for older processors.
	if w.provenance.Toolchain.ServerPlatform, err = upstream.ServerPackage(c.Version); err != nil || c.Path != "" {
		w.provenance.Toolchain.ServerPlatform = runtime.GOOS + "-" + runtime.GOARCH
	}
	if w.provenance.Toolchain.ServerSHA256, err = hashFile(program.Path); err != nil {
		return err
	}
	w.generator = func(ctx context.Context) ([]byte, error) {
		server, err := launcher.Start(ctx, w.seal, launcher.Options{Program: program})
		if err != nil {
			return nil, err
		}
		document, err := server.Document(ctx)
		_, stopErr := server.Stop()
		return document, errors.Join(err, stopErr)
	}
	return nil
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return fmt.Sprintf("%x", hash.Sum(nil)), nil
}
