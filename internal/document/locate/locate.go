// Package locate loads, leniently, the document that an argument of diff names:
// a file, REV:PATH in git, or - for stdin.
package locate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/document/openapi"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Stdin is the argument that stands for standard input.
const Stdin = "-"

// A Loader says where arguments are looked for.
type Loader struct {
	// Dir is the absolute folder from which paths start.
	Dir string
	// Root is the absolute folder that no reference may leave. For a document
	// outside it, that is its repository, or else its own folder.
	Root  string
	Stdin io.Reader
}

// An Input is a loaded document.
type Input struct {
	*contract.Document
	// OnDisk is set if its positions are those of files as they are now.
	OnDisk bool
	// revision is "REV:" if it is from git.
	revision string
}

// Position names, for a document from git, the file that stands in its place.
func (in Input) Position(pointer string) contract.Position {
	at := in.Document.Position(pointer)
	at.File = strings.TrimPrefix(at.File, in.revision)
	return at
}

// Load reads an argument as a file's name if there is such a file.
func (l Loader) Load(ctx context.Context, argument string) (Input, error) {
	if argument == Stdin {
		data, err := limit.Document.Read(l.Stdin)
		if err != nil {
			return Input{}, badinput.Errorf("stdin: %w", err)
		}
		doc, err := l.parse("stdin", l.Dir, data)
		return Input{Document: doc}, err
	}
	name := argument
	if !filepath.IsAbs(name) {
		name = filepath.Join(l.Dir, name)
	}
	data, err := limit.Document.ReadFile(name)
	if err == nil {
		doc, err := l.parse(name, filepath.Dir(name), data)
		return Input{Document: doc, OnDisk: true}, err
	}
	if _, absent := os.Lstat(name); absent != nil && strings.Contains(argument, ":") && !filepath.IsAbs(argument) {
		return l.fromGit(ctx, argument)
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	return Input{}, badinput.Errorf("%s: %w", name, err)
}

func (l Loader) parse(name, folder string, data []byte) (*contract.Document, error) {
	root, path := l.rootOf(filepath.Join(folder, filepath.Base(name)), cmp.Or(repositoryOf(folder), folder))
	return contract.Options{Lenient: true, ReadFile: openapi.FilesIn(root), Path: path}.Parse(name, data)
}

// rootOf returns the root of a file, and its path from there. Root counts only
// for a document within it, since the other may be a copy that lies elsewhere.
func (l Loader) rootOf(file, otherwise string) (root, path string) {
	for _, root = range []string{l.Root, otherwise} {
		if path, _ = filepath.Rel(root, file); filepath.IsLocal(path) {
			break
		}
	}
	return root, filepath.ToSlash(path)
}

// repositoryOf returns the top of the git repository that holds a folder, if any.
func repositoryOf(folder string) string {
	for ; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
			return folder
		}
	}
	return ""
}
