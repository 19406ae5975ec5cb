// Package client checks somebody's opencode client by watching its traffic.
//
// Run starts a sealed server and the user's own test command. The relay between
// them passes every byte on unchanged, and a watcher judges a copy. A finding is
// what the client did wrong; a difference is where the server departed from its
// document, and is never held against the client.
package client

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/sandbox/launcher"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
)

// Options says what to run, and what to hold it to.
type Options struct {
	Serve   serve.Options
	Command Command
	// Document is nil for the one that the server serves. Named is its identity.
	Document *contract.Document
	Named    Document
	// Known is the known behaviour of servers.
	Known tolerance.Set
	// Declined has the reason for each declined operation, by id or route.
	Declined   map[string]string
	Tolerances Tolerances
}

// Run watches the command until it ends. The end of the context is passed on to
// the command, whose traffic so far still gives a result.
func Run(ctx context.Context, o Options) (result *Result, err error) {
	path, err := o.Command.Find()
	if err != nil {
		return nil, err
	}
	// Once the command runs the server outlasts an interrupt, so that tests can tidy up.
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	detach := context.AfterFunc(ctx, end)

	var server *launcher.Server
	var w *watcher
	o.Serve.Watch = func(s *launcher.Server) (serve.Tap, error) {
		if server = s; o.Document == nil {
			if err := o.takeServed(life, s); err != nil {
				return nil, fmt.Errorf("opencode %s serves no usable document: %w", s.Program.Version, err)
			}
		}
		w = newWatcher(api.Of(o.Document), o.Known.Baseline(s.Program.Version, string(s.Program.Runtime())), o.Declined, o.Tolerances)
		w.checker.Redactor.Add(s.Password)
		return w.tap, nil
	}
	err = serve.Run(life, o.Serve, func(address serve.Address) error {
		defer end()
		if !detach() {
			return ctx.Err()
		}
		ended, err := o.Command.run(ctx, path, address, server.Process.Done())
		if err != nil {
			return err
		}
		result = w.finish()
		result.Program, result.ExitCode = filepath.Base(path), ended.code
		result.Server, result.Document = address.Identity, o.Named
		select {
		case <-server.Process.Done():
			result.Undecided = "The server ended while the command ran: " + w.checker.Redactor.Log(fmt.Sprint(server.Err()))
		default:
			if ended.interrupted {
				result.Undecided = "The command was interrupted."
			}
		}
		result.conclude()
		return nil
	})
	if result != nil && result.Undecided != "" {
		return result, nil // it says why
	}
	return result, err
}

func (o *Options) takeServed(ctx context.Context, s *launcher.Server) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	sealed := &http.Client{Transport: &http.Transport{DialContext: s.Seal.DialContext, DisableKeepAlives: true}}
	source, err := launcher.Document(ctx, sealed, s.URL, s.Password, s.Program.Runtime())
	if err == nil && launcher.IsShort(s.Program.Runtime(), source) {
		source, err = s.Generate(ctx)
	}
	if err != nil {
		return err
	}
	o.Named = Document{Name: "served", SHA256: project.Sum(source)}
	o.Document, err = contract.Parse("the served document", source)
	return err
}
