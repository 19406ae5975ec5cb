package scenario

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
)

// keptLog is how much of the end of an adapter's stderr is kept.
const keptLog = 2000

// An adapter is a running one, which serves one scenario.
type adapter struct {
	stdin  io.WriteCloser
	stdout io.Reader
	// exit waits for the adapter's own end, and words it.
	exit func(context.Context) (string, error)
	// stop ends it and all that it started, and returns the end of its stderr.
	stop func() (string, error)
}

type starter func(context.Context) (*adapter, error)

// program starts the user's command, tethered so that nothing of it outlives ocsnap.
func program(c client.Command, path string) starter {
	return func(ctx context.Context) (_ *adapter, err error) {
		var ours, theirs [3]*os.File
		defer func() {
			if closeAll(theirs); err != nil {
				closeAll(ours)
			}
		}()
		for i := range ours {
			if ours[i], theirs[i], err = os.Pipe(); err != nil {
				return nil, err
			}
		}
		ours[0], theirs[0] = theirs[0], ours[0]
		tether, err := seal.OpenTether(ctx)
		if err != nil {
			return nil, err
		}
		process, err := tether.Start(seal.Command{
			Path: path, Args: c.Args[1:], Dir: c.Dir, Env: c.Environ(), Stdin: theirs[0], Stdout: theirs[1], Stderr: theirs[2],
		})
		if err != nil {
			return nil, errors.Join(badinput.Mark(err), tether.Close())
		}
		// A child that holds the pipes open must not hide the adapter's end.
		go func() {
			<-process.Done()
			_ = tether.Close() // stop returns the error
		}()
		var log tail
		logged := make(chan struct{})
		go func() {
			defer close(logged)
			_, _ = io.Copy(&log, ours[2])
		}()
		return &adapter{
			stdin: ours[0], stdout: ours[1],
			exit: func(ctx context.Context) (string, error) {
				exit, err := process.Wait(ctx)
				return exit.String(), err
			},
			stop: func() (string, error) {
				err := tether.Close()
				// Where a descendant can escape the tether, its pipe is not waited for.
				select {
				case <-logged:
				case <-time.After(2 * time.Second):
				}
				closeAll(ours)
				<-logged
				return strings.TrimSpace(strings.ToValidUTF8(string(log), "")), err
			},
		}, nil
	}
}

func closeAll(files [3]*os.File) {
	for _, f := range files {
		_ = f.Close() // harmless on nil
	}
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptLog):]
	return len(p), nil
}
