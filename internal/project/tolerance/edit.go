package tolerance

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Edit changes a file in place, keeping its comments. It accepts drafts, so that
// several runs can be drafted before the reasons are written.
func Edit(path string, change func([]Tolerance) []Tolerance) error {
	var c content
	file, err := kind.Read(path, &c)
	if errors.Is(err, fs.ErrNotExist) {
		return create(path, change(nil))
	}
	if err != nil {
		return err
	}
	return file.Save(content{append([]Tolerance{}, change(c.Tolerances)...)})
}

func create(path string, tolerances []Tolerance) error {
	if len(tolerances) == 0 {
		return nil
	}
	data, err := Marshal(tolerances)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return badinput.Mark(err)
	}
	return userfile.Write(path, data)
}
