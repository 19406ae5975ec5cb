// Package openapi reads an OpenAPI 3.0 or 3.1 file, however it was saved, into
// one self-contained 3.1 tree whose shape and references are sound.
package openapi

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
)

const (
	// maxBytes bounds a document with all its files. opencode's are under 1 MiB.
	maxBytes = 64 << 20
	// FilesKey is the root member under which referenced files are bundled, by
	// their paths from the document's folder.
	FilesKey = "x-ocsnap-files"
)

// Tree is a loaded document.
type Tree struct {
	Root *jsontree.Value
	// Targets gives, for each object with a $ref, what it refers to. The text
	// of the $ref is still as written.
	Targets map[*jsontree.Value]*jsontree.Value
}

// Load reads a file, and the files in or below its folder that it refers to.
func Load(name string) (Tree, error) {
	f, err := os.Open(name)
	if err != nil {
		return Tree{}, unreadable(name, err)
	}
	data, err := readAll(f, maxBytes)
	if err != nil {
		return Tree{}, unreadable(name, err)
	}
	return parse(name, filepath.Dir(name), data)
}

// Parse reads a document that is one file; name is for errors.
func Parse(name string, data []byte) (Tree, error) {
	if len(data) > maxBytes {
		return Tree{}, unreadable(name, errTooLarge)
	}
	return parse(name, "", data)
}

// A file is one source of the tree.
type file struct {
	name string // for errors
	path string // from the document's folder, with slashes
	root *jsontree.Value
}

func (f *file) errorf(at *jsontree.Value, format string, args ...any) error {
	return f.locate(jsontree.Errorf(at.Place, format, args...))
}

func (f *file) locate(err error) error {
	var placed *jsontree.Error
	if errors.As(err, &placed) {
		return badinput.Errorf("%s:%w", f.name, err)
	}
	return badinput.Errorf("%s: %w", f.name, err)
}

func parse(name, folder string, data []byte) (Tree, error) {
	main := &file{name: name, path: filepath.Base(name)}
	var err error
	if main.root, err = decode(data); err != nil {
		return Tree{}, main.locate(err)
	}
	legacy, err := checkVersion(main)
	if err != nil {
		return Tree{}, err
	}
	w := newWalker(main, folder, maxBytes-len(data), legacy)
	if err := w.run(); err != nil {
		return Tree{}, err
	}
	if len(w.files) > 1 {
		bundle := &jsontree.Value{Kind: jsontree.Object}
		for _, f := range w.files[1:] {
			bundle.Members = append(bundle.Members, jsontree.Member{Key: f.path, Value: f.root})
		}
		if main.root.Get(FilesKey) != nil {
			return Tree{}, main.errorf(main.root.Get(FilesKey), "the key %s is reserved; rename it", FilesKey)
		}
		main.root.Set(FilesKey, bundle)
	}
	if legacy {
		w.upgrade()
	}
	return Tree{main.root, w.targets}, nil
}

// checkVersion reports whether the document is OpenAPI 3.0.
func checkVersion(f *file) (legacy bool, err error) {
	version := f.root.Get("openapi")
	switch {
	case f.root.Get("swagger") != nil:
		return false, f.errorf(f.root.Get("swagger"), "this is Swagger 2; convert it to OpenAPI 3.0 or 3.1")
	case version == nil:
		return false, f.errorf(f.root, `not an OpenAPI document: it has no "openapi" version at the top`)
	case f.root.Get("paths") == nil && f.root.Get("components") == nil && f.root.Get("webhooks") == nil:
		return false, f.errorf(f.root, "the document has no paths, components or webhooks; it looks cut off")
	}
	legacy = strings.HasPrefix(version.Text+".", "3.0.")
	if !legacy && !strings.HasPrefix(version.Text+".", "3.1.") {
		return false, f.errorf(version, "OpenAPI version %s is not supported; 3.0 and 3.1 are", version.Append(nil))
	}
	return legacy, nil
}

// open returns the file at a path from the document's folder, reading it once.
func (w *walker) open(name string) (*file, error) {
	if f := w.byPath[name]; f != nil {
		return f, nil
	}
	switch {
	case w.folder == "":
		return nil, errors.New("it names another file, and this document must be self-contained")
	case path.IsAbs(name) || !filepath.IsLocal(name):
		return nil, errors.New("it leaves the document's folder; move that file into it")
	}
	data, err := readInFolder(w.folder, name, w.budget)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, cause(err))
	}
	w.budget -= len(data)
	f := &file{name: filepath.Join(w.folder, name), path: name}
	if f.root, err = decode(data); err != nil {
		return nil, f.locate(err)
	}
	w.files, w.byPath[name] = append(w.files, f), f
	return f, nil
}

// readInFolder goes through os.Root so that a symbolic link cannot lead out.
func readInFolder(folder, name string, limit int) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	return readAll(f, limit)
}

var errTooLarge = fmt.Errorf("the document is larger than the limit of %d MiB", maxBytes>>20)

// readAll reads and closes f.
func readAll(f *os.File, limit int) ([]byte, error) {
	defer func() { _ = f.Close() }()
	if info, err := f.Stat(); err == nil && info.Size() > int64(limit) {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, int64(limit)+1))
	if err == nil && len(data) > limit {
		return nil, errTooLarge
	}
	return data, err
}

func unreadable(name string, err error) error {
	return badinput.Errorf("%s: %w", name, cause(err))
}

func cause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
