package serve

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
)

// relay joins each connection to one into the seal, until the listener closes.
func relay(ctx context.Context, front net.Listener, server *launcher.Server) {
	address := strings.TrimPrefix(server.URL, "http://")
	for {
		client, err := front.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors, until a client leaves
			continue
		}
		go func() {
			defer func() { _ = client.Close() }()
			sealed, err := server.Seal.DialContext(ctx, "tcp", address)
			if err != nil {
				return
			}
			defer func() { _ = sealed.Close() }()
			var wg sync.WaitGroup
			wg.Go(func() { pass(sealed, client) })
			pass(client, sealed)
			wg.Wait()
		}()
	}
}

// pass copies one direction, and passes on how it ended.
func pass(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if tcp, ok := to.(*net.TCPConn); ok && err == nil {
		_ = tcp.CloseWrite()
		return
	}
	_ = to.Close()
	_ = from.Close()
}
