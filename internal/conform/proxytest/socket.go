package proxytest

import (
	"context"
	"net/http"
	"sync"

	"github.com/coder/websocket"
)

// Client is the proxy's end of a WebSocket.
type Client struct {
	ctx context.Context
	*websocket.Conn
}

func (c Client) Text(s string) error   { return c.Write(c.ctx, websocket.MessageText, []byte(s)) }
func (c Client) Binary(s string) error { return c.Write(c.ctx, websocket.MessageBinary, []byte(s)) }

// SocketEdit replaces what passes through a WebSocket. A nil part passes it on.
type SocketEdit struct {
	Text, Binary func(c Client, data string) error // from the server
	Close        func(c Client, code websocket.StatusCode)
	DropInput    bool
}

func (e SocketEdit) Apply(w http.ResponseWriter, r *http.Request, real *Upstream) {
	ctx := r.Context()
	server, _, err := websocket.Dial(ctx, real.Server.URL+r.URL.RequestURI(), &websocket.DialOptions{
		HTTPClient: real.client, HTTPHeader: http.Header{"Authorization": r.Header["Authorization"]},
	})
	if err != nil {
		real.ServeHTTP(w, r)
		return
	}
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		_ = server.CloseNow()
		return
	}
	var wg sync.WaitGroup
	wg.Go(func() {
		defer func() { _ = server.CloseNow() }()
		for {
			kind, data, err := conn.Read(ctx)
			if err != nil || !e.DropInput && server.Write(ctx, kind, data) != nil {
				return
			}
		}
	})
	e.relay(Client{ctx, conn}, server)
	_ = conn.CloseNow()
	wg.Wait()
}

func (e SocketEdit) relay(c Client, server *websocket.Conn) {
	for {
		kind, data, err := server.Read(c.ctx)
		switch code := websocket.CloseStatus(err); {
		case code > 0 && e.Close != nil:
			e.Close(c, code)
		case code > 0:
			_ = c.Close(code, "")
		case err != nil:
		case kind == websocket.MessageText && e.Text != nil:
			err = e.Text(c, string(data))
		case kind == websocket.MessageBinary && e.Binary != nil:
			err = e.Binary(c, string(data))
		default:
			err = c.Write(c.ctx, kind, data)
		}
		if err != nil {
			return
		}
	}
}
