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

// A folder says what writes each file, by its slash path. A nil writer removes
// an earlier file, which would pass for part of this set.
type folder map[string]func(io.Writer) error

func of[T any](v T, render func(io.Writer, T) error) func(io.Writer) error {
	return func(w io.Writer) error { return render(w, v) }
}

// write puts all of the files in dir, or none.
func (f folder) write(dir string) error {
	files := map[string][]byte{}
	for name, render := range f {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if files[path] = nil; render == nil {
			continue
		}
		var content strings.Builder
		if err := render(&content); err != nil {
			return fmt.Errorf("rendering %s: %w", path, err)
		}
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		files[path] = []byte(plain.Output(content.String()))
	}
	return userfile.WriteAll(files)
}
