// Package openapi reads an OpenAPI 3.0, 3.1 or 3.2 file, however it was saved, into
// one self-contained tree whose schemas are JSON Schema 2020-12, and whose shape
// and references are sound.
package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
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
	return Parse(name, data, Options{Path: filepath.Base(name), ReadFile: FilesIn(filepath.Dir(name))})
}

// Options says how to read a document. The zero value reads one file, strictly.
type Options struct {
	// Lenient reads on past a slip: see mend and UnreadKey.
	Lenient bool
	// ReadFile gives a referenced file by its path from a root, with slashes, and
	// Path is the document's own.
	ReadFile func(path string) ([]byte, error)
	Path     string
}

// A file is one source of the tree.
type file struct {
	name string // for errors
	path string // from the root, with slashes
	key  string // from the document's folder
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

// Parse reads a document; name is for errors.
func Parse(name string, data []byte, o Options) (Tree, error) {
	main := &file{name: name, path: cmp.Or(o.Path, filepath.Base(name))}
	d := &decoder{left: limit.Document, atKeys: o.Lenient}
	var err error
	if main.root, err = d.decode(data); err != nil {
		return Tree{}, main.locate(err)
	}
	legacy, err := checkVersion(main)
	if err != nil {
		return Tree{}, err
	}
	w := newWalker(main, o, d, legacy)
	if err := w.run(); err != nil {
		return Tree{}, err
	}
	if len(w.files) > 1 {
		bundle := &jsontree.Value{Kind: jsontree.Object}
		for _, f := range w.files[1:] {
			bundle.Members = append(bundle.Members, jsontree.Member{Key: f.key, Value: f.root})
		}
		if main.root.Get(FilesKey) != nil {
			return Tree{}, main.errorf(main.root.Get(FilesKey), "the key %s is reserved; rename it", FilesKey)
		}
		main.root.Set(FilesKey, bundle)
	}
	w.upgrade()
	return Tree{main.root, w.targets}, nil
}

// checkVersion reports whether the document is OpenAPI 3.0.
func checkVersion(f *file) (legacy bool, err error) {
	version := f.root.Get("openapi")
	switch {
	case f.root.Get("swagger") != nil:
		return false, f.errorf(f.root.Get("swagger"), "this is Swagger 2; convert it to OpenAPI 3")
	case version == nil:
		return false, f.errorf(f.root, `not an OpenAPI document: it has no "openapi" version at the top`)
	case f.root.Get("paths") == nil && f.root.Get("components") == nil && f.root.Get("webhooks") == nil:
		return false, f.errorf(f.root, "the document has no paths, components or webhooks; it looks cut off")
	}
	legacy = strings.HasPrefix(version.Text+".", "3.0.")
	if !legacy && !strings.HasPrefix(version.Text+".", "3.1.") && !strings.HasPrefix(version.Text+".", "3.2.") {
		return false, f.errorf(version, "OpenAPI version %s is not supported; 3.0, 3.1 and 3.2 are", version.Append(nil))
	}
	return legacy, nil
}

// open returns the file at a path from the root, reading it once.
func (w *walker) open(name string) (*file, error) {
	if f := w.byPath[name]; f != nil {
		return f, nil
	}
	switch {
	case w.ReadFile == nil:
		return nil, errors.New("it names another file, and this document must be self-contained")
	case path.IsAbs(name) || !filepath.IsLocal(name):
		return nil, errors.New("it leaves the document's folder, and the root if there is one; move that file in, or give diff a wider --root")
	case slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git"):
		return nil, errors.New("it leads into .git")
	}
	main := w.files[0]
	key, err := filepath.Rel(path.Dir(main.path), name)
	if err != nil {
		return nil, err
	}
	f := &file{name: filepath.Join(filepath.Dir(main.name), key), path: name, key: filepath.ToSlash(key)}
	data, err := w.ReadFile(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", f.key, cause(err))
	}
	if f.root, err = w.decoder.decode(data); err != nil {
		return nil, f.locate(err)
	}
	w.add(f)
	return f, nil
}

// add makes a file known by its path, and by the address that it gives itself.
func (w *walker) add(f *file) {
	w.files, w.byPath[f.path] = append(w.files, f), f
	if self := f.root.Get("$self"); isString(self) {
		if u, err := url.Parse(self.Text); err == nil {
			w.resources[fileScope(f).absolute(u).String()] = fileScope(f)
		}
	}
}

// FilesIn returns a ReadFile for the files in or below a folder. It goes
// through os.Root so that a symbolic link cannot lead out.
func FilesIn(folder string) func(string) ([]byte, error) {
	return func(name string) ([]byte, error) {
		root, err := os.OpenRoot(folder)
		if err != nil {
			return nil, err
		}
		defer func() { _ = root.Close() }()
		if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
			return nil, errors.New("not a regular file")
		}
		return limit.Document.ReadFS(root.FS(), name)
	}
}

func cause(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}
