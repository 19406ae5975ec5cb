// Command ocsnap governs a snapshot of opencode's API contract and proves it
// against the real server.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/terminal/plain"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

const (
	exitHolds     = 0
	exitFindings  = 1
	exitBadInput  = 2
	exitUndecided = 3
)

// A command returns one of these once its printed result has said what is wrong.
var (
	errFindings  = errors.New("findings")
	errUndecided = errors.New("could not decide")
)

func main() {
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Listening for a hangup would undo nohup.
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	code := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

func run(ctx context.Context, args []string, stdout, stderr io.Writer) (code int) {
	a := &app{stdout: plain.NewWriter(stdout), stderr: plain.NewWriter(stderr)}
	complain := func(message string) { _, _ = fmt.Fprintf(a.stderr, "ocsnap: %s\n", message) }
	defer func() {
		if p := recover(); p != nil {
			complain(fmt.Sprintf("internal error, please report it: %v", p))
			code = exitUndecided
		}
	}()
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(progress.To(ctx, a.stderr))
	switch unwritten := a.stdout.Flush(); {
	case unwritten != nil:
		complain("the output is incomplete: " + unwritten.Error())
		return exitUndecided
	case err == nil:
		return exitHolds
	case ctx.Err() != nil:
		complain("interrupted")
		return exitUndecided
	case errors.Is(err, errFindings):
		return exitFindings
	case errors.Is(err, errUndecided):
		return exitUndecided
	case !a.started:
		complain(fmt.Sprintf("%v\nRun '%s --help' for usage.", err, cmd.CommandPath()))
		return exitBadInput
	case badinput.Is(err):
		complain(err.Error())
		return exitBadInput
	default:
		complain(err.Error())
		return exitUndecided
	}
}
