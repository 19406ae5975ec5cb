package traffic

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// maxFrame bounds one SSE frame or WebSocket message. The largest real one is a
// terminal's replay, of 2 MiB.
const maxFrame = 16 << 20

var (
	errCutFrame      = errors.New("the stream ended in the middle of a frame")
	errFrameTooLarge = fmt.Errorf("a frame is longer than %d MiB", maxFrame>>20)
)

// Frame holds the lines of an SSE frame other than its data.
type Frame struct {
	Event, ID       string
	HasEvent, HasID bool
}

// sseItem is a dispatched frame, or one comment line.
type sseItem struct {
	Frame
	data    []byte
	comment bool
}

// sseParser reads the event stream format of the HTML standard. Unlike a
// client's parser it shows comments, a cut last frame, and which lines a frame had.
type sseParser struct {
	r       *bufio.Reader
	started bool
	afterCR bool // a line feed that comes next belongs to the last line

	frame Frame
	data  []byte // each line with a line feed after it
	open  bool   // a field was read since the last blank line
}

func newSSEParser(r io.Reader) *sseParser {
	return &sseParser{r: bufio.NewReaderSize(r, 32<<10)}
}

// next returns the next item. It returns io.EOF only between frames.
func (p *sseParser) next() (sseItem, error) {
	for {
		line, err := p.line()
		if errors.Is(err, io.EOF) && (p.open || len(line) > 0) {
			return sseItem{}, errCutFrame
		}
		if err != nil {
			return sseItem{}, err
		}
		switch {
		case len(line) == 0:
			if item, ok := p.dispatch(); ok {
				return item, nil
			}
		case line[0] == ':':
			return sseItem{comment: true, data: bytes.TrimPrefix(line[1:], []byte(" "))}, nil
		default:
			p.field(line)
		}
	}
}

func (p *sseParser) field(line []byte) {
	name, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	p.open = true
	switch string(name) {
	case "data":
		p.data = append(append(p.data, value...), '\n')
	case "event":
		p.frame.Event, p.frame.HasEvent = string(value), true
	case "id":
		if bytes.IndexByte(value, 0) < 0 {
			p.frame.ID, p.frame.HasID = string(value), true
		}
	}
}

// dispatch ends a frame. One without a data line is dropped, as the standard says.
func (p *sseParser) dispatch() (sseItem, bool) {
	frame, data := p.frame, p.data
	p.frame, p.data, p.open = Frame{}, nil, false
	if len(data) == 0 {
		return sseItem{}, false
	}
	return sseItem{Frame: frame, data: data[:len(data)-1]}, true
}

// line reads up to CR, LF or CRLF, and never waits for a byte beyond the ending.
func (p *sseParser) line() ([]byte, error) {
	var line []byte
	for {
		if _, err := p.r.Peek(1); err != nil {
			return p.withoutBOM(line), err
		}
		chunk, _ := p.r.Peek(p.r.Buffered())
		if p.afterCR {
			p.afterCR = false
			if chunk[0] == '\n' {
				_, _ = p.r.Discard(1)
				continue
			}
		}
		end := bytes.IndexAny(chunk, "\r\n")
		if end >= 0 {
			chunk = chunk[:end+1]
		}
		if len(p.data)+len(line)+len(chunk) > maxFrame {
			return nil, errFrameTooLarge
		}
		line = append(line, chunk...)
		_, _ = p.r.Discard(len(chunk))
		if end >= 0 {
			p.afterCR = line[len(line)-1] == '\r'
			return p.withoutBOM(line[:len(line)-1]), nil
		}
	}
}

func (p *sseParser) withoutBOM(line []byte) []byte {
	if p.started {
		return line
	}
	p.started = true
	return bytes.TrimPrefix(line, []byte("\xef\xbb\xbf"))
}
