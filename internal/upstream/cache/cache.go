// Package cache keeps downloads between runs, in $OCSNAP_CACHE or else in the
// user's cache folder.
//
// An entry is a folder, known by a kind and a name. It is built beside its
// place and renamed into it, so it is whole or absent however a run ends. A
// lock file beside it keeps builders apart, and that file's time is the
// entry's last use.
package cache

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

const (
	// layout is the one subfolder that is ever written or pruned, so pointing
	// OCSNAP_CACHE at a folder with other content is harmless.
	layout = "entries-v1"
	// Escaped names hold no comma, so these cannot collide with an entry.
	lockSuffix    = ",lock"
	partialSuffix = ",partial"

	lockPoll = 50 * time.Millisecond
)

// Dir returns the absolute path of the cache, which may not exist yet.
func Dir() (string, error) {
	if dir := os.Getenv("OCSNAP_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	user, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("no folder for downloads (%w); set OCSNAP_CACHE", err)
	}
	return filepath.Join(user, "ocsnap"), nil
}

// Get returns the folder of an entry, which callers must not change. If the
// entry is absent, build fills an empty folder that then becomes the entry;
// since that folder moves, nothing in it may hold its absolute path.
func Get(ctx context.Context, kind, name string, build func(dir string) error) (string, error) {
	dir, err := place(kind, name)
	if err != nil {
		return "", err
	}
	if !exists(dir) {
		unlock, err := lock(ctx, dir, name)
		if err != nil {
			return "", err
		}
		defer unlock()
		if err := buildOnce(dir, build); err != nil {
			return "", err
		}
	}
	touch(dir)
	return dir, nil
}

// Lock gives the caller sole use of an entry that changes in place, such as a
// git repository. The folder is empty at first, and may later hold whatever an
// interrupted run left.
func Lock(ctx context.Context, kind, name string) (dir string, unlock func(), err error) {
	if dir, err = place(kind, name); err != nil {
		return "", nil, err
	}
	if unlock, err = lock(ctx, dir, name); err != nil {
		return "", nil, err
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		unlock()
		return "", nil, unwritable(err)
	}
	touch(dir)
	return dir, unlock, nil
}

func buildOnce(dir string, build func(dir string) error) error {
	if exists(dir) { // another run built it while this one waited
		return nil
	}
	partial := dir + partialSuffix
	if err := errors.Join(os.RemoveAll(partial), os.Mkdir(partial, 0o755)); err != nil {
		return unwritable(err)
	}
	defer func() { _ = os.RemoveAll(partial) }()
	if err := build(partial); err != nil {
		return err
	}
	return os.Rename(partial, dir)
}

func place(kind, name string) (string, error) {
	root, err := Dir()
	if err != nil {
		return "", err
	}
	if strings.Trim(kind, ".") == "" || strings.Trim(name, ".") == "" {
		return "", fmt.Errorf("%q of kind %q cannot name a cache entry", name, kind)
	}
	return filepath.Join(root, layout, escape(kind), escape(name)), nil
}

// escape makes a file name of any text. It avoids the percent sign, because
// Node refuses to import from a path that holds an escaped slash.
func escape(name string) string {
	escaped := strings.ReplaceAll(url.QueryEscape(name), "~", "%7E")
	return strings.NewReplacer("%40", "@", "%", "~").Replace(escaped)
}

func unescape(file string) string {
	name, err := url.QueryUnescape(strings.ReplaceAll(file, "~", "%"))
	if err != nil {
		return file
	}
	return name
}

func lock(ctx context.Context, dir, name string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, unwritable(err)
	}
	file := flock.New(dir + lockSuffix)
	free, err := file.TryLock()
	if err != nil {
		return nil, unwritable(err)
	}
	if !free {
		defer progress.Step(ctx, "waiting for another run that is using %s", name)()
		if _, err := file.TryLockContext(ctx, lockPoll); err != nil {
			return nil, err
		}
	}
	return func() { _ = file.Unlock() }, nil
}

// touch may fail: a read-only cache still serves what it has.
func touch(dir string) {
	now := time.Now()
	_ = os.Chtimes(dir+lockSuffix, now, now)
}

func exists(dir string) bool {
	_, err := os.Stat(dir)
	return err == nil
}

func unwritable(err error) error {
	return fmt.Errorf("cannot write to the download cache: %w; set OCSNAP_CACHE to a writable folder", err)
}
