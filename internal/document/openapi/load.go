// Package openapi reads an OpenAPI 3.0 or 3.1 file, however it was saved, into
// one self-contained 3.1 tree whose shape and references are sound.
package openapi

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// FilesKey is the root member under which referenced files are bundled, by
// their paths from the document's folder.
const FilesKey = "x-ocsnap-files"

// Tree is a loaded document.
type Tree struct {
	Root *jsontree.Value
	// Targets gives, for each object with a $ref, what it refers to. The text
	// of the $ref is still as written.
	Targets map[*jsontree.Value]*jsontree.Value
}

// Load reads a file, and the files in or below its folder that it refers to.
func Load(name string) (Tree, error) {
	data, err := limit.Document.ReadFile(name)
	if err != nil {
		return Tree{}, badinput.Errorf("%s: %w", name, cause(err))
	}
	return parse(name, filepath.Dir(name), data)
}

// Parse reads a document that is one file; name is for errors.
func Parse(name string, data []byte) (Tree, error) {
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
	d := &decoder{left: limit.Document}
	var err error
	if main.root, err = d.decode(data); err != nil {
		return Tree{}, main.locate(err)
	}
	legacy, err := checkVersion(main)
	if err != nil {
		return Tree{}, err
	}
	w := newWalker(main, folder, d, legacy)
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
	data, err := readInFolder(w.folder, name, w.decoder.left)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, cause(err))
	}
	f := &file{name: filepath.Join(w.folder, name), path: name}
	if f.root, err = w.decoder.decode(data); err != nil {
		return nil, f.locate(err)
	}
	w.files, w.byPath[name] = append(w.files, f), f
	return f, nil
}

// readInFolder goes through os.Root so that a symbolic link cannot lead out.
func readInFolder(folder, name string, left limit.Limit) ([]byte, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return left.ReadFS(root.FS(), name)
}

func cause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
