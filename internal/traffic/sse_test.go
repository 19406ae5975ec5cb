package traffic

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/tmaxmax/go-sse"
)

// parseAll words each item as "data", ":comment" or "event|id|data".
func parseAll(r io.Reader) (items []string, end error) {
	for p := newSSEParser(r); ; {
		item, err := p.next()
		switch {
		case err != nil:
			return items, err
		case item.comment:
			items = append(items, ":"+string(item.data))
		case item.HasEvent || item.HasID:
			items = append(items, item.Event+"|"+item.ID+"|"+string(item.data))
		default:
			items = append(items, string(item.data))
		}
	}
}

var sseExamples = []struct {
	stream string
	items  []string
	end    error
}{
	{"", nil, io.EOF},
	{"data: a\n\ndata:b\n\n", []string{"a", "b"}, io.EOF},
	{"data: a\r\n\r\ndata: b\r\rdata: c\n\r", []string{"a", "b", "c"}, io.EOF},
	{"\xef\xbb\xbfdata: a\n\n\xef\xbb\xbfdata: b\n\n", []string{"a"}, io.EOF},
	{"data: a\ndata\ndata:  b\n\n", []string{"a\n\n b"}, io.EOF},
	{"data\n\n", []string{""}, io.EOF},
	{": heartbeat\n\ndata: a\n:inside\ndata: b\n\n", []string{":heartbeat", ":inside", "a\nb"}, io.EOF},
	{"event: e\nid: 1\nretry: 5\nother: x\ndata: a\n\ndata: b\n\n", []string{"e|1|a", "b"}, io.EOF},
	{"id: \x00\ndata: a\n\n", []string{"a"}, io.EOF},
	{"event: e\n\ndata: a\n\n", []string{"a"}, io.EOF},
	{"data: a\n\ndata: b\n", []string{"a"}, errCutFrame},
	{"data: a\n\ndat", []string{"a"}, errCutFrame},
}

func TestSSEParser(t *testing.T) {
	for _, test := range sseExamples {
		items, end := parseAll(strings.NewReader(test.stream))
		if !cmp.Equal(items, test.items) || !errors.Is(end, test.end) {
			t.Errorf("%q: got %q and %v, want %q and %v", test.stream, items, end, test.items, test.end)
		}
	}
}

func TestSSEParserDoesNotWaitAfterCarriageReturn(t *testing.T) {
	p := newSSEParser(io.MultiReader(strings.NewReader("data: a\r\r"), iotest.ErrReader(errors.New("read on"))))
	if item, err := p.next(); err != nil || string(item.data) != "a" {
		t.Errorf("got %q and %v", item.data, err)
	}
}

type repeater string

func (r repeater) Read(p []byte) (int, error) { return copy(p, r), nil }

func TestSSEParserIsBounded(t *testing.T) {
	long := strings.Repeat("x", 1000)
	for _, endless := range []repeater{repeater(long), repeater("data: " + long + "\n")} {
		if _, end := parseAll(endless); !errors.Is(end, errFrameTooLarge) {
			t.Errorf("got %v", end)
		}
	}
	big := strings.Repeat("x", 3<<20)
	if items, _ := parseAll(strings.NewReader("data: " + big + "\n\n")); len(items) != 1 || items[0] != big {
		t.Error("a frame of 3 MiB did not arrive whole")
	}
}

// The parser must not care how the bytes are cut into reads, and must find the
// same data as an independent one.
func FuzzSSEParser(f *testing.F) {
	for _, test := range sseExamples {
		f.Add([]byte(test.stream))
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		whole, wholeEnd := parseAll(bytes.NewReader(stream))
		bytewise, bytewiseEnd := parseAll(iotest.OneByteReader(bytes.NewReader(stream)))
		if !cmp.Equal(whole, bytewise) || !errors.Is(bytewiseEnd, wholeEnd) {
			t.Fatalf("whole: %q and %v; byte by byte: %q and %v", whole, wholeEnd, bytewise, bytewiseEnd)
		}
		// The other parser drops a byte order mark after leading blank lines too.
		if !errors.Is(wholeEnd, io.EOF) || bytes.LastIndex(stream, []byte("\xef\xbb\xbf")) > 0 {
			return
		}
		var ours, theirs []string
		for p := newSSEParser(bytes.NewReader(stream)); ; {
			item, err := p.next()
			if err != nil {
				break
			}
			if !item.comment && len(item.data) > 0 {
				ours = append(ours, string(item.data))
			}
		}
		for event, err := range sse.Read(bytes.NewReader(stream), &sse.ReadConfig{MaxEventSize: maxFrame}) {
			if err == nil && event.Data != "" {
				theirs = append(theirs, event.Data)
			}
		}
		if !cmp.Equal(ours, theirs) {
			t.Fatalf("we read %q, go-sse reads %q", ours, theirs)
		}
	})
}
