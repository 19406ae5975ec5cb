package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

// Files says what writes each file, by its path. A nil writer removes an
// earlier file, which would pass for part of this set.
type Files map[string]func(io.Writer) error

// AddLine adds a file that holds a text and a line break.
func (f Files) AddLine(path, text string) {
	f[path] = func(w io.Writer) error {
		_, err := fmt.Fprintln(w, text)
		return err
	}
}

// Write writes all of the files, or none.
func (f Files) Write() error {
	contents := map[string][]byte{}
	for path, render := range f {
		if contents[path] = nil; render == nil {
			continue
		}
		var content strings.Builder
		if err := render(&content); err != nil {
			return fmt.Errorf("rendering %s: %w", path, err)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		contents[path] = []byte(plain.Output(content.String()))
	}
	return userfile.WriteAll(contents)
}
