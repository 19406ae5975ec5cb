//go:build unix

package seal

import (
	"errors"
	"io"
	"net"
	"os"
	"runtime"
	"syscall"
)

// The supervisor writes two reports on the control socket: one when it is
// ready, and one when it has cleaned up. In the other direction each byte is a
// call, and carries a new socket for that call alone, then the files that the
// call needs. On that socket follow one request and its answers, in JSON.

// plan is what a supervisor is started with.
type plan struct {
	Temp      string
	Isolation Isolation
	// UID, if not 0, is a user id that exists only inside the seal.
	UID int
	// Programs are what a confined seal shows beside the system's own.
	Programs []string
}

type report struct {
	Root  string
	Error string
}

// request has one field set.
type request struct {
	Start  *startRequest  `json:",omitempty"` // answered with the PID, and later with the Exit
	Signal *signalRequest `json:",omitempty"`
	Dial   string         `json:",omitempty"` // answered with a socket
	Listen string         `json:",omitempty"` // answered with a socket
}

// startRequest holds bytes, which JSON carries unchanged even if they are not UTF-8.
type startRequest struct {
	Argv, Env [][]byte
	Dir       []byte
}

type signalRequest struct {
	Serial uint64
	Signal syscall.Signal
}

type answer struct {
	Error string        `json:",omitempty"`
	Errno syscall.Errno `json:",omitempty"`
	// Serial names a process and, unlike its PID, is never used again.
	Serial uint64 `json:",omitempty"`
	PID    int    `json:",omitempty"`
	Exit   *Exit  `json:",omitempty"`
}

func failure(err error) answer {
	if err == nil {
		return answer{}
	}
	a := answer{Error: err.Error()}
	errors.As(err, &a.Errno)
	return a
}

// remoteError lets errors.Is see, for one, that a connection was refused.
type remoteError struct {
	text  string
	errno syscall.Errno
}

func (e remoteError) Error() string { return e.text }
func (e remoteError) Unwrap() error { return e.errno }

func (a answer) err() error {
	if a.Error == "" {
		return nil
	}
	return remoteError{a.Error, a.Errno}
}

func convert[To, From string | []byte](from []From) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = To(item)
	}
	return to
}

// socketPair returns this process's end, and the end to pass on.
func socketPair() (*net.UnixConn, *os.File, error) {
	// A copy that leaked into another child would keep a supervisor from
	// noticing this program's death.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	theirs := os.NewFile(uintptr(fds[1]), "seal")
	mine, err := unixConn(os.NewFile(uintptr(fds[0]), "seal"))
	if err != nil {
		closeFiles(theirs)
		return nil, nil, err
	}
	return mine, theirs, nil
}

// unixConn takes the file over.
func unixConn(file *os.File) (*net.UnixConn, error) {
	defer closeFiles(file)
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	unix, ok := conn.(*net.UnixConn)
	if !ok {
		return nil, errors.Join(errors.New("not a Unix socket"), conn.Close())
	}
	return unix, nil
}

// sendFiles writes one byte that carries the files, if there are any.
func sendFiles(conn *net.UnixConn, files ...*os.File) error {
	var rights []byte
	if len(files) > 0 {
		fds := make([]int, len(files))
		for i, file := range files {
			fds[i] = int(file.Fd())
		}
		rights = syscall.UnixRights(fds...)
	}
	_, _, err := conn.WriteMsgUnix([]byte{0}, rights, nil)
	runtime.KeepAlive(files)
	return err
}

func receiveFiles(conn *net.UnixConn) ([]*os.File, error) {
	const most = 4 // a call's socket and three standard streams
	rights := make([]byte, syscall.CmsgSpace(most*4))
	n, size, _, _, err := conn.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil {
		return nil, err
	}
	if n == 0 {
		return nil, io.EOF
	}
	messages, err := syscall.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) == 0 {
		return nil, err
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	var files []*os.File
	for _, fd := range fds {
		files = append(files, os.NewFile(uintptr(fd), "seal"))
	}
	return files, err
}

func closeFiles(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
