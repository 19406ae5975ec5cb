package cache

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// An Entry describes one folder of the cache.
type Entry struct {
	Kind     string    `json:"kind"`
	Name     string    `json:"name"`
	Bytes    int64     `json:"bytes"`
	LastUsed time.Time `json:"lastUsed"`
	// Partial marks a download that is under way or was interrupted.
	Partial bool `json:"partial,omitempty"`

	dir string
}

// List returns the entries, ordered by kind and name.
func List() ([]Entry, error) {
	root, err := Dir()
	if err != nil {
		return nil, err
	}
	root = filepath.Join(root, layout)
	paths, err := fs.Glob(os.DirFS(root), "*/*")
	if err != nil {
		return nil, err
	}
	entries := []Entry{}
	for _, path := range paths {
		dir := filepath.Join(root, filepath.FromSlash(path))
		info, err := os.Lstat(dir)
		if err != nil || !info.IsDir() {
			continue
		}
		kind, file, _ := strings.Cut(path, "/")
		name, partial := strings.CutSuffix(file, partialSuffix)
		if used, err := os.Stat(strings.TrimSuffix(dir, partialSuffix) + lockSuffix); err == nil {
			info = used
		}
		entries = append(entries, Entry{
			Kind: unescape(kind), Name: unescape(name), Bytes: size(dir),
			LastUsed: info.ModTime(), Partial: partial, dir: dir,
		})
	}
	return entries, nil
}

// Prune removes interrupted downloads and the entries last used before a
// time, and returns them. It leaves alone what another run has locked.
func Prune(before time.Time) ([]Entry, error) {
	entries, err := List()
	if err != nil {
		return nil, err
	}
	pruned := []Entry{}
	for _, entry := range entries {
		if !entry.Partial && !entry.LastUsed.Before(before) {
			continue
		}
		removed, err := entry.remove()
		if err != nil {
			return pruned, err
		}
		if removed {
			pruned = append(pruned, entry)
		}
	}
	return pruned, nil
}

// remove keeps the lock file: deleting it would let two runs hold two locks.
func (e Entry) remove() (bool, error) {
	dir := strings.TrimSuffix(e.dir, partialSuffix)
	file := flock.New(dir + lockSuffix)
	if free, err := file.TryLock(); !free {
		return false, err
	}
	defer func() { _ = file.Unlock() }()
	partial := dir + partialSuffix
	if !e.Partial {
		// Renamed first, so that an interrupted removal leaves no half entry.
		err := errors.Join(os.RemoveAll(partial), os.Rename(dir, partial))
		if errors.Is(err, fs.ErrNotExist) {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	return true, os.RemoveAll(partial)
}

// size skips what it cannot read, since another run may be changing it.
func size(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				bytes += info.Size()
			}
		}
		return nil
	})
	return bytes
}
