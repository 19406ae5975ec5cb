package scenario

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/coder/websocket"

	"github.com/ocsnap/ocsnap/internal/document/api"
)

// A testClient is a right client with its adapter, but for the fault that it names.
type testClient struct {
	fault string
	call
	say func(reply)
}

var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func inProcess(fault string) starter {
	return func(ctx context.Context) (*adapter, error) {
		ctx, cancel := context.WithCancel(ctx)
		calls, stdin := io.Pipe()
		stdout, replies := io.Pipe()
		done := make(chan struct{})
		go func() {
			defer close(done)
			c := testClient{fault: fault, say: func(r reply) { _ = json.NewEncoder(replies).Encode(r) }}
			line, _ := io.ReadAll(calls)
			err := json.Unmarshal(line, &c.call)
			if err == nil {
				err = c.do(ctx)
			}
			if refused, ok := errors.AsType[refusal](err); ok {
				c.say(reply{Error: (*failure)(&refused)})
			} else if err != nil {
				c.say(reply{Error: &failure{Message: err.Error()}})
			}
			_ = replies.Close()
		}()
		return &adapter{
			stdin: stdin, stdout: stdout,
			exit: func(context.Context) (string, error) { return "exit code 0", nil },
			stop: func() (string, error) {
				cancel()
				_ = stdout.Close()
				<-done
				return "", nil
			},
		}, nil
	}
}

type refusal failure

func (r refusal) Error() string { return r.Message }

func (c testClient) has(fault string) bool { return c.fault == fault }

func (c testClient) result(v any) error {
	text, err := json.Marshal(v)
	if err == nil {
		c.say(reply{Result: text})
	}
	return err
}

func (c testClient) do(ctx context.Context) error {
	query := c.Input.Query.values()
	switch {
	case c.has("supports nothing"):
		c.say(reply{Unsupported: new("not yet")})
		return nil
	case c.has("asks nothing"):
		return errors.New("no")
	case c.has("asks the version"):
		if _, err := (testClient{call: call{URL: c.URL, Method: "GET", Route: "/api/info"}}).fetch(ctx, nil); err != nil {
			return err
		}
	}
	switch {
	case c.Operation == "event.subscribe":
		return c.subscribe(ctx)
	case c.Operation == "pty.connect":
		return c.connect(ctx, query)
	case c.AllPages:
		return c.walk(ctx, query)
	}
	body, err := c.fetch(ctx, query)
	switch {
	case err != nil:
		return err
	case c.Operation == "fs.read" && c.has("reads files as text"):
		return c.result(bytes.ToValidUTF8(body, []byte("\uFFFD")))
	case c.Operation == "fs.read":
		return c.result(base64.StdEncoding.EncodeToString(body))
	case len(body) == 0 && !c.has("always parses"):
		return c.result(nil)
	case c.has("is strict") && (bytes.Contains(body, []byte("novel")) || bytes.Contains(body, []byte("busy")) || !bytes.Contains(body, []byte(`"id"`))),
		c.has("refuses null") && bytes.Contains(body, []byte("null")):
		return errors.New("the body breaks its schema")
	case c.has("unwraps the data"):
		var envelope struct{ Data json.RawMessage }
		if err := json.Unmarshal(body, &envelope); err != nil {
			return err
		}
		return c.result(envelope.Data)
	case !json.Valid(body) && c.has("falls back to text"):
		return c.result(string(body))
	}
	return c.result(json.RawMessage(body))
}

func (c testClient) address(query url.Values) string {
	base, path := c.URL, c.Route
	if c.has("drops the base path") {
		base = strings.TrimSuffix(base, "/behind/proxy")
	}
	if !c.has("keeps the star") {
		path = strings.Replace(path, "*", "{path}", 1)
	}
	for name, value := range c.Input.Path {
		escaped := (&url.URL{Path: value}).EscapedPath()
		if c.has("escapes as a whole URL") {
			escaped = strings.NewReplacer("%3F", "?", "%23", "#").Replace(escaped)
		}
		path = strings.Replace(path, "{"+name+"}", escaped, 1)
	}
	if c.has("sends null") {
		query.Set("location[directory]", "null")
	}
	if c.has("folds the cursor's case") {
		query.Set("cursor", strings.ToLower(query.Get("cursor")))
	}
	encoded := query.Encode()
	if c.has("leaves a plus") {
		encoded = strings.ReplaceAll(encoded, "%2B", "+")
	}
	return base + path + "?" + encoded
}

func (c testClient) send(ctx context.Context, query url.Values) (*http.Response, error) {
	body := c.Input.Body
	if c.has("misspells") {
		body = bytes.Replace(body, []byte("title"), []byte("titel"), 1)
	}
	request, err := http.NewRequestWithContext(ctx, c.Method, c.address(query), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if !c.has("does not log in") {
		request.SetBasicAuth("opencode", c.Password)
	}
	if body != nil && !c.has("names no type") {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Operation == "pty.connect.token" && !c.has("sends no ticket header") {
		request.Header.Set("X-Opencode-Ticket", "1")
	}
	response, err := direct.Do(request)
	if err != nil || response.StatusCode < 400 || c.has("ignores the status") {
		return response, err
	}
	defer func() { _ = response.Body.Close() }()
	var declared struct {
		Tag string `json:"_tag"`
	}
	if !c.has("loses the tag") {
		_ = json.NewDecoder(response.Body).Decode(&declared)
	}
	if c.has("mistakes the status") {
		response.StatusCode = http.StatusTeapot
	}
	return nil, refusal{Message: response.Status, Tag: declared.Tag, Status: response.StatusCode}
}

func (c testClient) fetch(ctx context.Context, query url.Values) ([]byte, error) {
	response, err := c.send(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if c.has("falls back to text") {
		err = nil
	}
	if c.has("ignores the status") && !json.Valid(body) {
		body = nil
	}
	return body, err
}

func (c testClient) walk(ctx context.Context, query url.Values) error {
	var all []json.RawMessage
	for {
		var page struct {
			Data   []json.RawMessage
			Cursor struct{ Next string }
		}
		body, err := c.fetch(ctx, query)
		if err := cmp.Or(err, json.Unmarshal(body, &page)); err != nil {
			return err
		}
		if all = append(all, page.Data...); page.Cursor.Next == "" || c.has("stops at a short page") {
			return c.result(all)
		}
		if query.Set("cursor", page.Cursor.Next); !c.has("repeats the order") {
			query.Del("order")
		}
		if c.has("forgets the filter") {
			query.Del("type")
		}
	}
}

func (c testClient) connect(ctx context.Context, query url.Values) error {
	conn, _, err := websocket.Dial(ctx, c.address(query), &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // Dial closes it
	if err != nil && c.has("ignores the status") {
		return c.result("")
	}
	if err != nil {
		return err
	}
	var output []byte
	for {
		kind, message, err := conn.Read(ctx)
		if err != nil {
			return c.result(string(output))
		}
		if kind == websocket.MessageText || c.has("prints the cursor") {
			output = append(output, message...)
		}
	}
}

func (c testClient) subscribe(ctx context.Context) error {
	for ctx.Err() == nil {
		err := c.listen(ctx)
		switch {
		case c.has("always reconnects"):
		case err == nil || c.has("hides stream errors"):
			c.say(reply{End: true})
			return nil
		default:
			return err
		}
	}
	return ctx.Err()
}

func (c testClient) listen(ctx context.Context) error {
	response, err := c.send(ctx, url.Values{})
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if !api.IsEventStream(response.Header.Get("Content-Type")) && !c.has("ignores the type") {
		return errors.New("not a stream")
	}
	var body io.Reader = response.Body
	if c.has("reads to the end first") {
		whole, _ := io.ReadAll(body)
		body = bytes.NewReader(whole)
	}
	p := frames{testClient: c}
	for buffer := make([]byte, 64<<10); err == nil; {
		var n int
		n, err = body.Read(buffer)
		if err := p.feed(slices.Clone(buffer[:n])); err != nil {
			return err
		}
	}
	if c.has("delivers the remainder") {
		return p.feed([]byte("\n\n"))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// frames parses a stream as the standard says, chunk by chunk.
type frames struct {
	testClient
	line             []byte
	data             []string
	name             string
	afterCR, started bool
	delivered        int
}

func (p *frames) feed(chunk []byte) error {
	switch {
	case p.has("parses each chunk alone"):
		p.line, p.data = nil, nil
	case p.has("decodes each chunk alone"):
		chunk = bytes.ToValidUTF8(chunk, []byte("\uFFFD"))
	case p.has("forgets a CR"):
		p.afterCR = false
	case p.has("splits at any line break"):
		chunk = bytes.ReplaceAll(chunk, []byte("\u2028"), []byte("\n"))
	}
	if !p.started && !p.has("keeps the mark") {
		chunk = bytes.TrimPrefix(chunk, []byte("\uFEFF"))
	}
	p.started = true
	for _, b := range chunk {
		second := p.afterCR && b == '\n'
		p.afterCR = b == '\r' && !p.has("knows only LF")
		switch {
		case second:
		case b == '\n' || p.afterCR:
			if err := p.take(string(p.line)); err != nil {
				return err
			}
			p.line = p.line[:0]
		case len(p.line) > 64<<10 && p.has("has a small buffer"):
			return errors.New("token too long")
		default:
			p.line = append(p.line, b)
		}
	}
	return nil
}

func (p *frames) take(line string) error {
	field, value, _ := strings.Cut(line, ":")
	switch {
	case line == "":
		data, name := strings.Join(p.data, "\n"), p.name
		p.data, p.name = nil, ""
		return p.dispatch(name, data)
	case field == "data" && p.has("needs the space") && !strings.HasPrefix(value, " "):
	case field == "data" && p.has("keeps the last line"):
		p.data = []string{value}
	case field == "data", field == "" && p.has("takes comments for data"):
		p.data = append(p.data, strings.TrimPrefix(value, " "))
	case field == "event":
		p.name = strings.TrimPrefix(value, " ")
	case field != "" && p.has("refuses other fields"):
		return fmt.Errorf("unknown field %s", field)
	}
	return nil
}

func (p *frames) dispatch(name, data string) error {
	novel := strings.Contains(data, "novel")
	switch {
	case data == "", name == "" && p.has("needs an event line"), novel && p.has("skips the unknown"), p.delivered == 1024 && p.has("has a short queue"):
	case name == "effect/http-api/stream/failure" && !p.has("ignores the event line"):
		return errors.New("the stream failed")
	case novel && p.has("is strict"):
		return errors.New("the event breaks its schema")
	case json.Valid([]byte(data)):
		p.delivered++
		p.say(reply{Event: json.RawMessage(data)})
	default:
		text, _ := json.Marshal(data)
		p.say(reply{Event: text})
	}
	return nil
}
