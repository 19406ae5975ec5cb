//go:build unix

package seal

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"
)

const (
	supervisorName = "ocsnap-seal"
	planVariable   = "OCSNAP_SEAL_PLAN"
	controlFD      = 3
)

// Any program that imports this package can be its own supervisor, test
// binaries too, since this comes before their main function.
func init() {
	encoded := os.Getenv(planVariable)
	if encoded == "" || len(os.Args) != 1 || os.Args[0] != supervisorName {
		return
	}
	if err := runSupervisor(encoded); err != nil {
		syscall.Exit(1)
	}
	// os.Exit would linger for a second under the race detector.
	syscall.Exit(0)
}

func runSupervisor(encoded string) error {
	var p plan
	if err := json.Unmarshal([]byte(encoded), &p); err != nil {
		return err
	}
	control, err := unixConn(os.NewFile(controlFD, "control"))
	if err != nil {
		return err
	}
	// What this program's own parent left open is not for sealed processes.
	for fd := controlFD; fd < 1024; fd++ {
		syscall.CloseOnExec(fd)
	}
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	reports := json.NewEncoder(control)
	root, lock, err := makeRoot(p.Temp)
	if err != nil {
		return reports.Encode(report{Error: err.Error()})
	}
	defer func() { _ = lock.Close() }()
	if err := isolate(p, root); err != nil {
		return reports.Encode(report{Error: errors.Join(err, removeRoot(root)).Error()})
	}
	family := newFamily(p.Isolation.Files)
	if reports.Encode(report{Root: root}) == nil {
		hungUp := make(chan struct{})
		go func() {
			defer close(hungUp)
			serve(control, family)
		}()
		select {
		case <-hungUp:
		case <-stop:
		}
	}
	err = family.killAll()
	removeDaemonSockets(root, p)
	err = errors.Join(err, removeRoot(root))
	return reports.Encode(report{Error: failure(err).Error})
}

// serve takes calls until the other side has closed the control socket or died.
func serve(control *net.UnixConn, f *family) {
	for {
		files, err := receiveFiles(control)
		if err != nil {
			return
		}
		if len(files) == 0 {
			continue // out of descriptors; the caller sees its socket close
		}
		conn, err := unixConn(files[0])
		if err != nil {
			closeFiles(files[1:]...)
			continue
		}
		go serveCall(conn, files[1:], f)
	}
}

func serveCall(conn *net.UnixConn, streams []*os.File, f *family) {
	defer func() { _ = conn.Close() }()
	defer closeFiles(streams...)
	var r request
	if json.NewDecoder(conn).Decode(&r) != nil {
		return
	}
	switch {
	case r.Start != nil:
		c, err := f.start(r.Start, streams)
		closeFiles(streams...)
		if err != nil {
			reply(conn, failure(err))
			return
		}
		reply(conn, answer{Serial: c.serial, PID: c.pid})
		<-c.done
		_ = json.NewEncoder(conn).Encode(answer{Exit: &c.exit})
	case r.Signal != nil:
		reply(conn, failure(f.signal(r.Signal.Serial, r.Signal.Signal)))
	default:
		socket, err := makeSocket(r)
		if err != nil {
			reply(conn, failure(err))
			return
		}
		reply(conn, answer{}, socket)
		closeFiles(socket)
	}
	// The request's final newline may be unread, and closing now would reset
	// the connection.
	_, _ = io.Copy(io.Discard, conn)
}

// reply sends a call's first answer. A caller that has gone needs none.
func reply(conn *net.UnixConn, a answer, files ...*os.File) {
	if sendFiles(conn, files...) == nil {
		_ = json.NewEncoder(conn).Encode(a)
	}
}

func makeSocket(r request) (*os.File, error) {
	if r.Dial != "" {
		conn, err := net.DialTimeout("tcp", r.Dial, 30*time.Second)
		if err != nil {
			return nil, err
		}
		defer func() { _ = conn.Close() }()
		return conn.(*net.TCPConn).File()
	}
	listener, err := net.Listen("tcp", r.Listen)
	if err != nil {
		return nil, err
	}
	defer func() { _ = listener.Close() }()
	return listener.(*net.TCPListener).File()
}
