package seal

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"sync"
	"time"
)

const loopbackNames = "127.0.0.1,localhost,::1"

// DialContext connects to a loopback address of the seal, and to no other.
func (s *Seal) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, err := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return nil, fmt.Errorf("dial %s: a seal reaches only its loopback", address)
	}
	if network != "tcp" && network != "tcp4" && network != "tcp6" {
		return nil, net.UnknownNetworkError(network)
	}
	if !s.isolation.Network {
		return new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(host, port))
	}
	return s.keeper.dial(ctx, net.JoinHostPort(host, port))
}

// Listen returns a listener that sealed processes reach on 127.0.0.1. Port 0
// means any free port. The caller closes it.
func (s *Seal) Listen(port int) (net.Listener, error) {
	address := net.JoinHostPort("127.0.0.1", strconv.Itoa(port))
	if !s.isolation.Network {
		return net.Listen("tcp", address)
	}
	return s.keeper.listen(address)
}

// FreePort returns a port of the seal's loopback that was free a moment ago.
func (s *Seal) FreePort() (int, error) {
	listener, err := s.Listen(0)
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

// Transport returns a new transport into the seal. It uses no proxy.
func (s *Seal) Transport() *http.Transport {
	return &http.Transport{DialContext: s.DialContext, MaxIdleConnsPerHost: 8, IdleConnTimeout: 4 * time.Second}
}

// Refused lists, sorted and once each, the hosts that sealed processes asked
// the proxy for. Both kinds of seal have the proxy.
func (s *Seal) Refused() []string {
	s.proxy.mu.Lock()
	defer s.proxy.mu.Unlock()
	return slices.Clone(s.proxy.hosts)
}

type refusingProxy struct {
	url    string
	server *http.Server

	mu    sync.Mutex
	hosts []string
}

func refuse(listener net.Listener) *refusingProxy {
	p := &refusingProxy{url: "http://" + listener.Addr().String()}
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: time.Minute}
	go func() { _ = p.server.Serve(listener) }()
	return p
}

func (p *refusingProxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	if at, seen := slices.BinarySearch(p.hosts, r.Host); !seen {
		p.hosts = slices.Insert(p.hosts, at, r.Host)
	}
	p.mu.Unlock()
	w.Header().Set("Connection", "close")
	http.Error(w, "refused by ocsnap's seal", http.StatusForbidden)
}

func (p *refusingProxy) close() { _ = p.server.Close() }
