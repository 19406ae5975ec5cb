package userfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// Save writes the result of Edit over the file. It refuses if the file has
// changed since it was read, so a File is saved once.
func (f *File) Save(v any) error {
	data, err := f.Edit(v)
	if err != nil || bytes.Equal(data, f.raw) {
		return err
	}
	current, err := os.ReadFile(f.name)
	if err != nil {
		return badinput.Mark(err)
	}
	if !bytes.Equal(current, f.raw) {
		return badinput.Errorf("%s changed while ocsnap worked on it; nothing was written, run the command again", f.name)
	}
	return Write(f.name, data)
}

// Write replaces or creates a file, so that a reader or a crash finds either
// the old bytes or the new. It keeps the mode and follows a symbolic link.
func Write(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	temp, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return badinput.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	_, err = temp.Write(data)
	err = errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Join(err, os.Remove(temp.Name())))
	}
	return nil
}
