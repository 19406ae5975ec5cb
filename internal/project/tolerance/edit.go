package tolerance

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Edit changes a file in place, keeping its comments. It accepts drafts, so that
// several runs can be drafted before the reasons are written.
func Edit(path string, change func(Set) Set) error {
	old, err := limit.Edited.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return badinput.Mark(err)
	}
	data, err := Rewrite(path, old, change)
	if err != nil || bytes.Equal(data, old) {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return badinput.Mark(err)
	}
	return userfile.Write(path, data)
}

// Rewrite is Edit for bytes at hand. Nil stands for no file, as data and as the result.
func Rewrite(name string, data []byte, change func(Set) Set) ([]byte, error) {
	if data == nil {
		if s := change(Set{}); len(s.Recorded()) > 0 {
			return Marshal(s)
		}
		return nil, nil
	}
	var s Set
	drafts := kind
	drafts.ShapeOnly = true
	file, err := drafts.Parse(name, data, &s)
	if err != nil {
		return nil, err
	}
	return file.Edit(change(s).written())
}
