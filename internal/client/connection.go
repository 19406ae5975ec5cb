package client

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"

	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// maxHead bounds the request line and headers of a message.
const maxHead = 1 << 20

// An exchange is a request on its way to being answered.
type exchange struct {
	*traffic.Trace
	request *http.Request
	// stray is set if the body has a key that the document lacks, and invalid for any break of the document.
	stray, invalid bool
	// upgraded says, or by closing denies, that the connection is now a WebSocket.
	upgraded chan bool
}

// headReader bounds a message's head, which net/http leaves to its caller.
type headReader struct {
	*bufio.Reader
	room *io.LimitedReader
}

func newHeadReader(r io.Reader) headReader {
	room := &io.LimitedReader{R: r}
	return headReader{bufio.NewReaderSize(room, 16<<10), room}
}

// readRequests judges what a client sent on one connection.
func (w *watcher) readRequests(from io.Reader, open chan<- *exchange) {
	r := newHeadReader(from)
	for {
		r.room.N = maxHead
		target, begun := takeTarget(r.Reader)
		if !begun {
			return
		}
		request, err := http.ReadRequest(r.Reader)
		if err != nil {
			// A client may give up at any point, which breaks no rule.
			if _, more := r.Peek(1); r.room.N <= 0 || more == nil || target == "" {
				w.note(fault{Finding: traffic.Finding{
					Side: traffic.ClientSide, Rule: traffic.RuleUnchecked,
					Problem: "a connection carried something other than an HTTP/1 request, and the rest of it is unchecked; the server speaks neither TLS nor HTTP/2",
				}}, nil)
			}
			return
		}
		r.room.N = math.MaxInt64
		if target == "" {
			target = request.RequestURI
		}
		if path, absolute := strings.CutPrefix(target, "http://"+request.Host); absolute {
			target = path
		}
		content, err := readBody(request.Body, request.Header)
		x := w.requested(request, target, content)
		open <- x
		if err != nil {
			return
		}
		if request.Header.Get("Upgrade") != "" && <-x.upgraded {
			w.readSocket(r, x, traffic.ClientSide)
			return
		}
	}
}

// takeTarget returns the target of the request line that comes next, and blanks
// it in the buffer: net/http refuses a broken escape, which is for us to report.
// It is "" if there is no such line, or one longer than the buffer.
func takeTarget(r *bufio.Reader) (target string, begun bool) {
	for seen := 0; ; {
		if _, err := r.Peek(seen + 1); err != nil {
			return "", seen > 0
		}
		head, _ := r.Peek(r.Buffered())
		if head[0] == '\r' || head[0] == '\n' {
			_, _ = r.Discard(1)
			continue
		}
		line, _, whole := bytes.Cut(head, []byte("\n"))
		if seen = len(head); !whole {
			continue
		}
		start, end := bytes.IndexByte(line, ' ')+1, bytes.LastIndexByte(line, ' ')
		if start == 0 || start >= end {
			return "", true
		}
		target = string(line[start:end])
		copy(line[start:end], strings.Repeat("/", end-start))
		return target, true
	}
}

// readAnswers judges what the server sent on one connection.
func (w *watcher) readAnswers(from io.Reader, open <-chan *exchange) {
	r := newHeadReader(from)
	for x := range open {
		r.room.N = maxHead
		response, err := http.ReadResponse(r.Reader, x.request)
		for err == nil && response.StatusCode < http.StatusOK && response.StatusCode != http.StatusSwitchingProtocols {
			response, err = http.ReadResponse(r.Reader, x.request)
		}
		r.room.N = math.MaxInt64
		upgraded := err == nil && response.StatusCode == http.StatusSwitchingProtocols
		x.upgraded <- upgraded
		if err == nil {
			err = w.readAnswer(x, response)
		}
		if err != nil {
			x.Failed(fmt.Errorf("the connection ended first: %w", err))
			return
		}
		if upgraded {
			w.readSocket(r, x, traffic.ServerSide)
			return
		}
	}
}

func (w *watcher) readAnswer(x *exchange, response *http.Response) error {
	answer := traffic.Answer{Status: response.StatusCode, Header: response.Header}
	if answer.MediaType() == api.EventStream {
		w.answered(x, answer, "")
		if x.Operation != nil {
			w.readEvents(x, response)
		}
		_, _ = io.Copy(io.Discard, response.Body)
		return nil
	}
	content, err := readBody(response.Body, response.Header)
	if err == nil {
		answer.Body = content.data
		w.answered(x, answer, content.unread)
	}
	return err
}

func (w *watcher) readEvents(x *exchange, response *http.Response) {
	stream, err := decoded(response.Body, response.Header)
	if errors.Is(err, errCoding) {
		w.note(fault{Finding: unchecked(traffic.ServerSide, x.Operation, err.Error())}, x.Record)
	}
	if err != nil {
		return
	}
	for events, unnamed := x.Events(stream), false; err == nil; {
		var event *traffic.Event
		var found []traffic.Finding
		event, found, err = events.Next()
		w.noteAll(found, x.Record)
		if event != nil && !event.Frame.HasEvent && !unnamed {
			unnamed = true
			w.met(unnamedFrame, x.Trace)
		}
	}
}

// A body is without its content coding.
type body struct {
	data []byte
	// unread says why data is not all of it.
	unread string
	// cut is set if the sender left before its end.
	cut bool
}

// readBody reads to the end of a body, and keeps no more than the limit. The error is that of the connection.
func readBody(r io.Reader, header http.Header) (b body, ended error) {
	if r == http.NoBody {
		return b, nil
	}
	var data bytes.Buffer
	source := &stickyReader{Reader: r}
	content, err := decoded(source, header)
	if err == nil {
		_, err = data.ReadFrom(io.LimitReader(content, int64(limit.Message.Bytes)+1))
	}
	if b.data = data.Bytes(); err == nil && api.IsJSON(header.Get("Content-Type")) {
		err = limit.Message.CheckJSON(b.data)
	}
	if err != nil {
		b.unread = err.Error()
	}
	_, ended = io.Copy(io.Discard, source)
	b.cut = ended != nil
	return b, ended
}

// A stickyReader repeats its first error, which tells a lost connection from a bad coding.
type stickyReader struct {
	io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}

var errCoding = errors.New("its content coding is none of gzip, deflate and br")

func decoded(r io.Reader, header http.Header) (io.Reader, error) {
	switch strings.ToLower(header.Get("Content-Encoding")) {
	case "", "identity":
		return r, nil
	case "gzip":
		return gzip.NewReader(r)
	case "deflate":
		return zlib.NewReader(r)
	case "br":
		return brotli.NewReader(r), nil
	}
	return nil, errCoding
}

func unchecked(side traffic.Side, op *api.Operation, why string) traffic.Finding {
	return traffic.Finding{Side: side, Rule: traffic.RuleUnchecked, Operation: op.String(), In: traffic.InBody, Problem: "is unchecked: " + why}
}

// withoutBody drops what was found in a body that is not whole.
func withoutBody(found []traffic.Finding) []traffic.Finding {
	return slices.DeleteFunc(found, func(f traffic.Finding) bool {
		return f.In == traffic.InBody || f.In == traffic.InContent && f.Rule == traffic.RuleRequired
	})
}

func (w *watcher) answered(x *exchange, answer traffic.Answer, unread string) {
	found := x.Answered(answer)
	if unread != "" && x.Operation != nil {
		found = append(withoutBody(found), unchecked(traffic.ServerSide, x.Operation, unread))
	}
	w.noteAll(found, x.Record)
	w.countAnswer(x.Operation, answer.Status)
	if answer.Status == http.StatusBadRequest && x.Operation != nil && !x.invalid {
		w.noteAll(undecodable(x.Operation, answer.Body), x.Record)
	}
	if x.stray && answer.Status/100 == 2 {
		w.met(strayAccepted, x.Trace)
	}
}
