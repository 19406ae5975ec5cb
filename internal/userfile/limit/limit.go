// Package limit states how large each input may be, and reads it within that.
//
// Bytes alone do not bound memory, since two bytes of JSON can become a hundred
// once parsed. So values are counted too, in the text, before a parser sees it.
// docs/limits.md has the table.
package limit

import (
	"bytes"
	"io"
	"io/fs"
	"os"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// A Limit bounds one kind of input. Going past it is bad input.
type Limit struct {
	Of     string // the kind, as messages and the table name it
	Bytes  int
	Values int // of JSON or YAML; zero where the input is not parsed as such

	spentBytes, spentValues int
}

// The limits.
var (
	Document = Limit{Of: "an OpenAPI document", Bytes: 256 << 20, Values: 4_000_000}
	Edited   = Limit{Of: "a file that people edit", Bytes: 16 << 20, Values: 500_000}
	Cases    = Limit{Of: "a case file", Bytes: 2 << 20, Values: 100_000}
	Run      = Limit{Of: "a saved run", Bytes: 256 << 20, Values: 2_000_000}
	Project  = Limit{Of: "all files of a snapshot", Bytes: 512 << 20}
	Upstream = Limit{Of: "a file of upstream's", Bytes: 256 << 20}
	Message  = Limit{Of: "a server's answer", Bytes: 32 << 20, Values: Document.Values}
	Prompt   = Limit{Of: "a request to the mock model", Bytes: 32 << 20, Values: 500_000}
)

// Depth bounds the nesting of any input, which parsers follow by recursion.
const Depth = 500

// After returns what is left of a limit that several files share.
func (l Limit) After(bytes, values int) Limit {
	l.spentBytes += bytes
	l.spentValues += values
	return l
}

// Check refuses an input of too many bytes or values. The caller names the input.
func (l Limit) Check(bytes, values int) error {
	switch {
	case bytes > l.Bytes-l.spentBytes:
		return badinput.Errorf("larger than the limit of %d MiB for %s", l.Bytes>>20, l.Of)
	case values > l.Values-l.spentValues:
		return badinput.Errorf("more values than the limit of %d for %s", l.Values, l.Of)
	}
	return nil
}

// ReadFile is os.ReadFile within the limit.
func (l Limit) ReadFile(name string) ([]byte, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	return l.readOpened(name, f)
}

// ReadFS is fs.ReadFile within the limit.
func (l Limit) ReadFS(fsys fs.FS, name string) ([]byte, error) {
	f, err := fsys.Open(name)
	if err != nil {
		return nil, err
	}
	return l.readOpened(name, f)
}

// Read is io.ReadAll within the limit. The caller names the input.
func (l Limit) Read(r io.Reader) ([]byte, error) { return l.read(r, 0) }

func (l Limit) readOpened(name string, f fs.File) ([]byte, error) {
	defer func() { _ = f.Close() }()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	data, err := l.read(f, int(min(info.Size(), int64(l.Bytes)+1)))
	if badinput.Is(err) {
		err = &fs.PathError{Op: "read", Path: name, Err: err}
	}
	return data, err
}

// read trusts the expected size only to refuse early: a pipe has none, and a
// file may grow. It gathers chunks, so that a refusal never copies what it read.
func (l Limit) read(r io.Reader, expected int) ([]byte, error) {
	if err := l.Check(expected, 0); err != nil {
		return nil, err
	}
	var chunks [][]byte
	for total, room := 0, expected+bytes.MinRead; ; room = min(total, 4<<20) {
		chunk := bytes.NewBuffer(make([]byte, 0, room+bytes.MinRead))
		n, err := chunk.ReadFrom(io.LimitReader(r, int64(room)))
		chunks, total = append(chunks, chunk.Bytes()), total+int(n)
		if err == nil {
			err = l.Check(total, 0)
		}
		switch ended := int(n) < room; {
		case err != nil:
			return nil, err
		case ended && len(chunks) == 1:
			return chunks[0], nil
		case ended:
			return bytes.Join(chunks, nil), nil
		}
	}
}
