package serve

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"
)

// A Tap is called for each connection. Its writers get a copy of what the client
// sent and what the server answered, once that has been passed on.
type Tap func() (sent, answered io.WriteCloser)

// Relay joins each connection to one that dial makes, until the listener closes.
// The tap may be nil.
func Relay(ctx context.Context, front net.Listener, dial func(context.Context) (net.Conn, error), tap Tap) {
	for {
		client, err := front.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(50 * time.Millisecond) // out of descriptors, until a client leaves
			continue
		}
		var sent, answered io.WriteCloser
		if tap != nil {
			sent, answered = tap()
		}
		go func() {
			defer func() { _ = client.Close() }()
			sealed, err := dial(ctx)
			if err != nil {
				if tap != nil {
					_, _ = sent.Close(), answered.Close()
				}
				return
			}
			defer func() { _ = sealed.Close() }()
			var wg sync.WaitGroup
			wg.Go(func() { pass(sealed, client, sent) })
			pass(client, sealed, answered)
			wg.Wait()
		}()
	}
}

// pass copies one direction, and passes on how it ended.
func pass(to, from net.Conn, copied io.WriteCloser) {
	var out io.Writer = to
	if copied != nil {
		defer func() { _ = copied.Close() }()
		out = io.MultiWriter(to, copied)
	}
	_, err := io.Copy(out, from)
	if tcp, ok := to.(*net.TCPConn); ok && err == nil {
		_ = tcp.CloseWrite()
		return
	}
	_ = to.Close()
	_ = from.Close()
}
