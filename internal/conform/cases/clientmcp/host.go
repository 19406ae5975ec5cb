package clientmcp

import (
	"encoding/json"
	"fmt"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

// message is a JSON-RPC request, notification or response.
type message struct {
	JSONRPC string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   *failure        `json:"error,omitempty"`
}

type failure struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

// host is the MCP server's end of the socket. It is stepped by hand, since the
// order of the messages is what the cases check.
type host struct {
	*runner.Socket
	t    *runner.T
	name string
}

func connect(t *runner.T) *host {
	name := newName()
	return &host{Socket: t.Dial(connectOp, runner.Query("name", name), undeclaredLocation), t: t, name: name}
}

func (h *host) expect(method string) message {
	frame := h.Next()
	var m message
	if frame.Binary || json.Unmarshal(frame.Data, &m) != nil || m.JSONRPC != "2.0" {
		h.t.Fatalf("a frame is not one JSON-RPC message as text")
	}
	if m.Method != method {
		h.t.Fatalf("opencode sent %q, want %q", m.Method, method)
	}
	return m
}

func (h *host) answer(request message, result string) {
	h.SendJSON(message{JSONRPC: "2.0", ID: request.ID, Result: json.RawMessage(result)})
}

func (h *host) initialize() {
	request := h.expect("initialize")
	var params struct {
		ProtocolVersion string `json:"protocolVersion"`
	}
	if json.Unmarshal(request.Params, &params) != nil || params.ProtocolVersion == "" {
		h.t.Fatalf("initialize names no protocol version")
	}
	version, err := json.Marshal(params.ProtocolVersion)
	h.t.Must(err)
	h.answer(request, fmt.Sprintf(`{"protocolVersion":%s,"capabilities":{"tools":{"listChanged":true}},
		"serverInfo":{"name":"ocsnap","version":"1"}}`, version))
	h.expect("notifications/initialized")
}

func (h *host) listTools() {
	h.answer(h.expect("tools/list"), `{"tools":[{"name":"shout","description":"Says it loudly.",
		"inputSchema":{"type":"object","properties":{"text":{"type":"string"}},"required":["text"]}}]}`)
}
