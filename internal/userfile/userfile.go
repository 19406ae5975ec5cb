// Package userfile reads and edits the JSON files that people edit.
//
// Such a file reads the same with a byte order mark, CRLF, marked UTF-16, comments or
// trailing commas. Its header is the keys "format", "formatVersion" and
// "$schema"; the package handles them, so the caller's struct leaves them out.
// A file without a header is taken for version 1 of the kind asked for.
//
// A file is checked against its kind's schema in schemas/, in which null stands
// for a key left out.
package userfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// A Kind is one format of file.
type Kind struct {
	Name    string // "recipe" for the format "ocsnap/recipe"
	Version int    // the newest version this release reads, and the one it writes
	// Part points into the schema, for text that is one part of such a file.
	Part string
	// ShapeOnly checks no more than that keys are known and values are of their types.
	ShapeOnly bool
}

func (k Kind) format() string { return "ocsnap/" + k.Name }

// A File is a file as its author wrote it.
type File struct {
	name     string
	raw      []byte
	spelling spelling
	text     []byte // UTF-8 with LF
	// breaks gives the offsets of its line breaks.
	breaks func() []int
	tree   hujson.Value
	// decoded is the caller's value as it was read, as JSON. An edit touches only what
	// differs from it.
	decoded []byte
}

// Read decodes the file at path into the struct that v points to. Errors are
// bad input; that of a missing file wraps fs.ErrNotExist.
func (k Kind) Read(path string, v any) (*File, error) {
	data, err := limit.Edited.ReadFile(path)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	return k.Parse(path, data, v)
}

// Claimed reports whether the file at path says that it is of this kind. It is for
// files that ocsnap writes, and builds no tree of what may be a large one.
func (k Kind) Claimed(path string) bool {
	var head struct{ Format string }
	data, err := limit.Edited.ReadFile(path)
	if err == nil {
		data, err = UTF8(data)
	}
	return err == nil && json.Unmarshal(data, &head) == nil && head.Format == k.format()
}

// Parse is Read for bytes at hand. Errors call the file name.
func (k Kind) Parse(name string, data []byte, v any) (*File, error) {
	f, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	if err := f.checkHeader(k); err != nil {
		return nil, err
	}
	if err := f.check(k); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(minimized(f.tree), v); err != nil {
		return nil, f.undecodable(v)
	}
	if f.decoded, err = compact(v); err != nil {
		return nil, err
	}
	return f, nil
}

// undecodable finds the line of what a schema allows and v cannot hold, such as
// 1.0 for a whole number.
func (f *File) undecodable(v any) error {
	spaced, _ := hujson.Standardize(bytes.Clone(f.text))
	err := json.Unmarshal(spaced, v)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return badinput.Errorf("%s:%d: %s cannot hold this %s", f.name, f.lineAt(int(wrong.Offset)-1), wrong.Field, clip(wrong.Value, 60))
	}
	return badinput.Errorf("%s: %w", f.name, err)
}

// Marshal returns a new file that holds the header and the struct v.
func (k Kind) Marshal(v any) ([]byte, error) {
	tree, err := treeOf(v)
	if err != nil {
		return nil, err
	}
	body, ok := tree.Value.(*hujson.Object)
	if !ok {
		return nil, fmt.Errorf("%T is not a JSON object", v)
	}
	members := []hujson.ObjectMember{
		newMember("format", hujson.String(k.format())),
		newMember("formatVersion", hujson.Int(int64(k.Version))),
	}
	for _, m := range body.Members {
		if key := keyOf(m); key != "format" && key != "formatVersion" {
			members = append(members, m)
		}
	}
	body.Members = members
	return append(layout(tree, "", defaultIndent).Pack(), '\n'), nil
}

// Plain returns a file's content as compact standard JSON. Files that differ
// only in encoding, line endings, comments or spacing give the same bytes.
func Plain(name string, data []byte) ([]byte, error) {
	f, err := parse(name, data)
	if err != nil {
		return nil, err
	}
	return minimized(f.tree), nil
}

// Name returns the name that the file was read under.
func (f *File) Name() string { return f.name }

// Line returns the line of the value at a JSON pointer, or else that of its
// nearest ancestor.
func (f *File) Line(pointer string) int {
	for pointer != "" {
		if v := f.tree.Find(pointer); v != nil {
			return f.lineAt(v.StartOffset)
		}
		pointer = pointer[:max(strings.LastIndexByte(pointer, '/'), 0)]
	}
	return f.lineAt(f.tree.StartOffset)
}

// Errorf returns bad input that names the file and the line of a JSON pointer.
func (f *File) Errorf(pointer, format string, args ...any) error {
	return badinput.Errorf("%s:%d: %w", f.name, f.Line(pointer), fmt.Errorf(format, args...))
}

func (f *File) errorAt(v hujson.Value, format string, args ...any) error {
	return badinput.Errorf("%s:%d: %w", f.name, f.lineAt(v.StartOffset), fmt.Errorf(format, args...))
}

func (f *File) checkHeader(k Kind) error {
	if f.tree.Value.Kind() != '{' {
		return f.errorAt(f.tree, "want an object with \"format\": %q, got %s", k.format(), describe(f.tree))
	}
	if v := f.tree.Find("/format"); v != nil {
		if got, ok := v.Value.(hujson.Literal); !ok || got.String() != k.format() {
			return f.errorAt(*v, "\"format\" is %s, but this file must be %q", describe(*v), k.format())
		}
	}
	v := f.tree.Find("/formatVersion")
	if v == nil {
		return nil
	}
	var version int
	if err := json.Unmarshal(minimized(*v), &version); err != nil || version < 1 {
		return f.errorAt(*v, "\"formatVersion\" must be a whole number such as %d, got %s", k.Version, describe(*v))
	}
	if version > k.Version {
		return f.errorAt(*v, "formatVersion %d of %s is newer than this ocsnap reads (up to %d); upgrade ocsnap",
			version, k.format(), k.Version)
	}
	return nil
}

// lineAt uses an index, since a file can have as many faults as lines.
func (f *File) lineAt(offset int) int {
	before, _ := slices.BinarySearch(f.breaks(), offset)
	return 1 + before
}

func breaksOf(text []byte) (offsets []int) {
	for i, c := range text {
		if c == '\n' {
			offsets = append(offsets, i)
		}
	}
	return offsets
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

func minimized(v hujson.Value) []byte {
	v = v.Clone()
	v.Minimize()
	return v.Pack()
}

func treeOf(v any) (hujson.Value, error) {
	text, err := compact(v)
	if err != nil {
		return hujson.Value{}, err
	}
	return hujson.Parse(text)
}

func compact(v any) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSpace(buf.Bytes()), err
}

func newMember(key string, value hujson.ValueTrimmed) hujson.ObjectMember {
	return hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(key)}, Value: hujson.Value{Value: value}}
}

func keyOf(m hujson.ObjectMember) string {
	return m.Name.Value.(hujson.Literal).String()
}
