// Package swap replaces several files of a folder as one.
//
// The new files are first staged in a subfolder and flushed. Renaming that
// subfolder commits them; then each is renamed into place. Whatever stops the
// process, Recover discards what was only staged and finishes what was
// committed, and neither needs room for any file's content. The caller keeps
// other processes out.
package swap

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Both lie inside the folder, which puts them on its file system.
const (
	stagedName    = ".ocsnap-staged"
	committedName = ".ocsnap-committed"
)

// beforeStep lets a test stop the process between any two effects.
var beforeStep = func() {}

// Replace writes files, keyed by slash paths, into dir. Once they are staged
// it calls ready, which may be nil; if that fails, nothing is replaced.
func Replace(dir string, files map[string][]byte, ready func() error) error {
	staged := filepath.Join(dir, stagedName)
	err := stage(dir, files)
	if err == nil && ready != nil {
		err = ready()
	}
	if err == nil {
		beforeStep()
		err = os.Rename(staged, filepath.Join(dir, committedName))
	}
	if err != nil {
		_ = os.RemoveAll(staged)
		return fmt.Errorf("%w; nothing in %s was changed", err, filepath.Base(dir))
	}
	syncDir(dir)
	return install(dir)
}

// Interrupted reports whether a Replace of dir is under way or was stopped.
func Interrupted(dir string) bool {
	return exists(filepath.Join(dir, stagedName)) || exists(filepath.Join(dir, committedName))
}

// Recover leaves dir with all its old files or all its new ones, and reports
// whether they are the new.
func Recover(dir string) (finished bool, err error) {
	if err := os.RemoveAll(filepath.Join(dir, stagedName)); err != nil {
		return false, err
	}
	if !exists(filepath.Join(dir, committedName)) {
		return false, nil
	}
	return true, install(dir)
}

func stage(dir string, files map[string][]byte) error {
	staged := filepath.Join(dir, stagedName)
	if err := os.MkdirAll(staged, 0o755); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		local, err := filepath.Localize(name)
		if err != nil {
			return fmt.Errorf("%q lies outside the folder", name)
		}
		mode, err := makeRoom(filepath.Join(dir, local))
		if err != nil {
			return err
		}
		beforeStep()
		if err := writeDurably(filepath.Join(staged, local), files[name], mode); err != nil {
			return err
		}
	}
	syncDir(staged)
	return nil
}

// makeRoom finds out before the commit what would stop a rename after it.
func makeRoom(target string) (fs.FileMode, error) {
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return 0, err
	}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return 0o644, nil
	case err != nil:
		return 0, err
	case info.IsDir():
		return 0, fmt.Errorf("%s is a folder, where a file belongs", target)
	}
	return info.Mode().Perm(), nil
}

func writeDurably(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	err = errors.Join(err, file.Sync(), file.Close())
	syncDir(filepath.Dir(path))
	return err
}

func install(dir string) error {
	committed := filepath.Join(dir, committedName)
	err := fs.WalkDir(os.DirFS(committed), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		target := filepath.Join(dir, filepath.FromSlash(name))
		// A copy of the folder, such as a git checkout, may lack empty subfolders.
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		beforeStep()
		defer syncDir(filepath.Dir(target))
		return os.Rename(filepath.Join(committed, filepath.FromSlash(name)), target)
	})
	if err != nil {
		return fmt.Errorf("%w; the new files wait in %s, and the next command puts them in place", err, committed)
	}
	beforeStep()
	return os.RemoveAll(committed)
}

// syncDir orders renames across a power cut. Not every system can do it.
func syncDir(dir string) {
	if file, err := os.Open(dir); err == nil {
		_ = file.Sync()
		_ = file.Close()
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
