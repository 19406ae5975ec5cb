package scenario

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/ocsnap/ocsnap/internal/terminal/plain"
)

// What an adapter may print in one scenario. The most that one needs is 2 MiB, and 4,098 lines.
const (
	mostBytes = 32 << 20
	mostLines = 50_000
)

// A call is the line that an adapter reads.
type call struct {
	Protocol  int    `json:"protocol"`
	Scenario  string `json:"scenario"`
	URL       string `json:"url"`
	Password  string `json:"password"`
	Operation string `json:"operation"`
	Method    string `json:"method"`
	Route     string `json:"route"`
	Input     input  `json:"input"`
	AllPages  bool   `json:"allPages"`
}

// A reply is a line that an adapter prints. It has one of its fields.
type reply struct {
	Event       json.RawMessage `json:"event,omitempty"`
	Result      json.RawMessage `json:"result,omitempty"`
	Error       *failure        `json:"error,omitempty"`
	End         bool            `json:"end,omitempty"`
	Unsupported *string         `json:"unsupported,omitempty"`

	// broken is set in place of those where the adapter breaks the protocol.
	broken error
}

// A failure is an error as the client's caller sees it.
type failure struct {
	Message string `json:"message"`
	Tag     string `json:"tag,omitempty"`
	Status  int    `json:"status,omitempty"`
}

// readReplies sends an adapter's lines until its output or the context ends.
func readReplies(ctx context.Context, output io.Reader, replies chan<- reply) {
	defer close(replies)
	send := func(r reply) bool {
		select {
		case replies <- r:
			return true
		case <-ctx.Done():
			return false
		}
	}
	bounded := &io.LimitedReader{R: output, N: mostBytes}
	lines := bufio.NewReader(bounded)
	for n := 1; ; n++ {
		line, err := lines.ReadBytes('\n')
		if bounded.N == 0 || n > mostLines {
			send(reply{broken: fmt.Errorf("printed more than %d MiB or %d lines", mostBytes>>20, mostLines)})
			return
		}
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
		if len(line) > 0 && !send(parseReply(line)) || err != nil {
			return
		}
	}
}

func parseReply(line []byte) (r reply) {
	decoder := json.NewDecoder(bytes.NewReader(line))
	decoder.DisallowUnknownFields()
	err, fields := decoder.Decode(&r), 0
	for _, set := range []bool{r.Event != nil, r.Result != nil, r.Error != nil, r.End, r.Unsupported != nil} {
		if set {
			fields++
		}
	}
	switch {
	case !json.Valid(line):
		err = errors.New("it is not JSON; logs belong on stderr")
	case err == nil && fields != 1:
		err = errors.New("a line has one of event, result, error, end and unsupported")
	}
	if err != nil {
		return reply{broken: fmt.Errorf("printed %q: %s", plain.Clip(string(line), 120), plain.Clip(err.Error(), 200))}
	}
	return r
}
