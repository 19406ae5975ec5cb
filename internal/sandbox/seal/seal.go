// Package seal runs upstream's programs apart from the user's network, files
// and processes, and leaves nothing of them behind.
//
// A seal is a temporary root and the processes started in it. Its supervisor
// is this program run again (see supervisor_unix.go): it starts those
// processes, and when its control socket closes, which it also does when this
// program is killed, it ends every descendant and removes the root.
//
// A seal keeps a well-meaning program from causing accidents. It is no
// defence against a hostile one, which can still read and write whatever the
// user can, unless the seal is confined.
package seal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
)

// Kind says how a seal keeps its processes off the network.
type Kind string

const (
	// Namespace is a Linux network namespace that has only a loopback of its own.
	Namespace Kind = "network-namespace"
	// Proxy shares the host's network, and relies on programs to honour the
	// proxy variables, which name a listener that refuses and records.
	Proxy Kind = "refusing-proxy"
)

// Variable selects the kind: "auto" (the default), "namespace" or "proxy".
const Variable = "OCSNAP_SEAL"

// ErrClosed is the error of a seal whose supervisor has ended.
var ErrClosed = errors.New("the seal is closed")

// Isolation is what the system granted to a seal.
type Isolation struct {
	Network   bool `json:"network"`   // a loopback of its own and no other interface
	Mounts    bool `json:"mounts"`    // configuration outside the root is hidden
	Processes bool `json:"processes"` // no outside process can be seen or signalled
	// Files is granted to OpenConfined alone: outside the root only programs can be seen.
	Files bool `json:"files,omitempty"`
}

// keeper is what holds a seal together on one operating system.
type keeper interface {
	start(Command) (*Process, error)
	// dial and listen work on the seal's loopback.
	dial(ctx context.Context, address string) (net.Conn, error)
	listen(address string) (net.Listener, error)
	// close ends every process, and returns the CPU time that all have used.
	close() (time.Duration, error)
}

// Seal is safe for concurrent use.
type Seal struct {
	keeper    keeper
	root      string
	isolation Isolation
	// Why the system granted no namespace, if one was asked for.
	denied error
	proxy  *refusingProxy

	closing  sync.Once
	closeErr error
	cpu      time.Duration
}

// Open makes a seal. The context bounds the opening, not the seal's life.
func Open(ctx context.Context) (*Seal, error) { return openFor(ctx, nil) }

// OpenConfined makes a seal in which the user's files do not exist: there is the
// root and, to read only, the system's programs, the tools and the one given.
// Where the system grants no such seal it makes an ordinary one, as Isolation tells.
func OpenConfined(ctx context.Context, program string) (*Seal, error) {
	return openFor(ctx, append(slices.Sorted(maps.Values(installedTools())), program))
}

func openFor(ctx context.Context, confinedTo []string) (*Seal, error) {
	choice := os.Getenv(Variable)
	switch choice {
	case "", "auto", "namespace", "proxy":
	default:
		return nil, badinput.Errorf("%s=%s: use auto, namespace or proxy", Variable, choice)
	}
	temp, err := tempFolder()
	if err != nil {
		return nil, fmt.Errorf("make a seal: %w; set TMPDIR to a folder that you can write to", err)
	}
	removeAbandoned(temp)
	s, err := open(ctx, temp, choice != "proxy", confinedTo)
	if err != nil {
		return nil, fmt.Errorf("make a seal in %s: %w", temp, err)
	}
	if choice == "namespace" && s.Kind() != Namespace {
		err := fmt.Errorf("%s=namespace, but %w; unset it to use the refusing proxy", Variable, s.denied)
		return nil, errors.Join(err, s.Close())
	}
	if err := s.furnish(); err != nil {
		return nil, errors.Join(fmt.Errorf("make a seal in %s: %w", temp, err), s.Close())
	}
	return s, nil
}

// tempFolder has no symbolic links in it, since servers report real paths.
func tempFolder() (string, error) {
	dir, err := filepath.Abs(os.TempDir())
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// Kind says how the seal keeps its processes off the network.
func (s *Seal) Kind() Kind {
	if s.isolation.Network {
		return Namespace
	}
	return Proxy
}

// Isolation says which namespaces the seal has.
func (s *Seal) Isolation() Isolation { return s.isolation }

// Denied says why the seal has no network namespace. It is nil if the seal
// has one, or if none was asked for.
func (s *Seal) Denied() error { return s.denied }

// Root is the folder that goes away with the seal. Paths mean the same inside
// a seal and outside it.
func (s *Seal) Root() string { return s.root }

// Mkdir makes a new folder under the root, whose name starts with prefix.
func (s *Seal) Mkdir(prefix string) (string, error) {
	return os.MkdirTemp(s.root, prefix+"-")
}

// Close kills every process of the seal and removes its root. Later calls
// return the first one's result.
func (s *Seal) Close() error {
	s.closing.Do(func() {
		if s.proxy != nil {
			s.proxy.close()
		}
		cpu, err := s.keeper.close()
		// The supervisor has done this already, unless somebody killed it.
		s.cpu, s.closeErr = cpu, errors.Join(err, removeRoot(s.root))
	})
	return s.closeErr
}

// CPU is the processor time that all of the seal's processes used. It may be
// called only after Close.
func (s *Seal) CPU() time.Duration { return s.cpu }
