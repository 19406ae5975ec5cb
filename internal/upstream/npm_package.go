package upstream

import (
	"archive/tar"
	"compress/gzip"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A Package is one npm release, unpacked without its dependencies.
type Package struct {
	Name, Version string
	Dir           string // holds its package.json; in the cache, so read-only
	Integrity     string // of the tarball, as a lockfile spells it
}

// FetchPackage returns a package at an exact version.
func FetchPackage(ctx context.Context, name, version string) (Package, error) {
	if err := checkPackage(name); err != nil {
		return Package{}, err
	}
	if !IsVersion(version) {
		return Package{}, badinput.Errorf("%q is not an exact version of %s; give one such as 2.1.2", version, name)
	}
	release := name + "@" + version
	dir, err := cache.Get(ctx, "package", release, func(dir string) error {
		defer progress.Step(ctx, "downloading %s", release)()
		return downloadPackage(ctx, release, dir)
	})
	if err != nil {
		return Package{}, err
	}
	integrity, err := limit.Upstream.ReadFile(filepath.Join(dir, "integrity"))
	if err != nil {
		return Package{}, fmt.Errorf("the cached %s is damaged: %w; delete %s", release, err, dir)
	}
	return Package{Name: name, Version: version, Dir: filepath.Join(dir, "package"), Integrity: string(integrity)}, nil
}

// program returns the first of the named executables in the package's bin folder.
func (p Package) program(names ...string) (string, error) {
	for _, name := range names {
		for _, file := range []string{name, name + ".exe"} {
			path := filepath.Join(p.Dir, "bin", file)
			if info, err := os.Stat(path); err == nil {
				if info.Mode()&0o100 == 0 {
					err = os.Chmod(path, 0o755)
				}
				return path, err
			}
		}
	}
	return "", fmt.Errorf("%s@%s has no bin/%s; if the cached copy is damaged, delete %s", p.Name, p.Version, names[0], filepath.Dir(p.Dir))
}

func downloadPackage(ctx context.Context, release, dir string) error {
	scratch := filepath.Join(dir, "download")
	if err := os.Mkdir(scratch, 0o755); err != nil {
		return err
	}
	// npm checks the tarball against the integrity that the registry states.
	if _, err := npmAlone(ctx, scratch, "pack", release, "--pack-destination=."); err != nil {
		return explainNPM(err, "download", release)
	}
	tarballs, err := fs.Glob(os.DirFS(scratch), "*.tgz")
	if err != nil || len(tarballs) != 1 {
		return fmt.Errorf("npm pack %s wrote %d tarballs, not one", release, len(tarballs))
	}
	integrity, err := unpackTarball(filepath.Join(scratch, tarballs[0]), filepath.Join(dir, "package"))
	if err != nil {
		return fmt.Errorf("unpack %s: %w", release, err)
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, "integrity"), []byte(integrity), 0o644), os.RemoveAll(scratch))
}

func unpackTarball(tarball, dir string) (integrity string, err error) {
	file, err := os.Open(tarball)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha512.New()
	unzipped, err := gzip.NewReader(io.TeeReader(file, hash))
	if err != nil {
		return "", err
	}
	if err := unpackFiles(tar.NewReader(unzipped), dir); err != nil {
		return "", err
	}
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return "sha512-" + base64.StdEncoding.EncodeToString(hash.Sum(nil)), nil
}

// unpackFiles drops the archive's top folder and its links, as npm does.
func unpackFiles(archive *tar.Reader, dir string) error {
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if header.Typeflag != tar.TypeReg {
			continue
		}
		_, name, _ := strings.Cut(header.Name, "/")
		local, err := filepath.Localize(path.Clean(name))
		if err != nil {
			return fmt.Errorf("the file %q lies outside the package", header.Name)
		}
		if err := unpackFile(archive, filepath.Join(dir, local), 0o644|fs.FileMode(header.Mode)&0o111); err != nil {
			return err
		}
	}
}

func unpackFile(content io.Reader, target string, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
