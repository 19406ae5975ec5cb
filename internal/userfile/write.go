package userfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// Write replaces or creates a file, so that a reader or a crash finds either
// the old bytes or the new. It keeps the mode and follows a symbolic link.
func Write(path string, data []byte) error {
	return WriteAll(map[string][]byte{path: append([]byte{}, data...)})
}

// WriteAll is Write for files that belong together: it replaces none until all
// are on the disk. A file whose data is nil is removed.
func WriteAll(files map[string][]byte) error {
	var staged []stagedFile
	defer func() {
		for _, s := range staged {
			_ = os.Remove(s.temp) // gone already, unless something failed
		}
	}()
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] == nil {
			continue
		}
		s, err := stage(path, files[path])
		if s.temp != "" {
			staged = append(staged, s)
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", path, err)
		}
	}
	for path, data := range files {
		if data == nil {
			if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	for _, s := range staged {
		if err := os.Rename(s.temp, s.target); err != nil {
			return fmt.Errorf("cannot write %s: %w", s.target, errors.Unwrap(err))
		}
	}
	return nil
}

type stagedFile struct{ temp, target string }

func stage(path string, data []byte) (stagedFile, error) {
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		// A pipe or a device has no old bytes to keep, and a rename would destroy it.
		return stagedFile{}, errors.Unwrap(os.WriteFile(path, data, 0o644))
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	name := filepath.Join(filepath.Dir(path), ".ocsnap-"+rand.Text()+".tmp")
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return stagedFile{}, badinput.Mark(errors.Unwrap(err))
	}
	if old != nil {
		err = temp.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = temp.Write(data)
	}
	return stagedFile{name, path}, errors.Unwrap(cmp.Or(err, temp.Sync(), temp.Close()))
}
