package main

import (
	"context"
	"encoding/json"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/sandbox/serve"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

type serveFlags struct {
	server, script, config string
	port                   uint16
	projectConfig, stdio   bool
}

// bind adds the flags that serve and client share.
func (f *serveFlags) bind(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.server, "server", "", "launch this `VERSION|PATH` (default: the snapshot's server)")
	flags.StringVar(&f.script, "script", "", "have the mock model answer as the rules in `FILE` say")
	flags.Uint16Var(&f.port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default: a free one)")
	flags.StringVar(&f.config, "config", "", "give the server a copy of `FILE` as its global configuration")
	flags.BoolVar(&f.projectConfig, "project-config", false, "let the server read the opencode.json and .opencode of its locations")
}

func (a *app) serveCommand() *cobra.Command {
	var f serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run a sealed opencode server wired to the mock model",
		Long: `Run a real opencode server for your client's tests: in a seal, with an empty
home, a random password and the mock model as its default model.

It listens on 127.0.0.1 only. Once the server answers, it prints one line of
JSON, in either format, with "url", "username" and "password". It runs until
Ctrl-C or SIGTERM, and then leaves no process or file behind.

Exits 3 if the server does not start, or ends by itself.`,
		Example: `  ocsnap serve
  ocsnap serve --server 2.2.5 --script script.json --port 4199
  ocsnap serve --stdio --config opencode.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.serve(cmd.Context(), f, cmd.InOrStdin()) },
	}
	f.bind(cmd)
	cmd.Flags().BoolVar(&f.stdio, "stdio", false, "also end when stdin closes, so that it ends with the program that started it")
	return cmd
}

func (a *app) serve(ctx context.Context, f serveFlags, stdin io.Reader) error {
	options, err := a.serveOptions(ctx, f)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return serve.Run(ctx, options, func(address serve.Address) error {
		if f.stdio {
			go func() {
				_, _ = io.Copy(io.Discard, stdin)
				cancel()
			}()
		}
		progress.Printf(ctx, "opencode %s listens on %s; Ctrl-C ends it", address.Version, address.URL)
		return json.NewEncoder(a.stdout).Encode(address)
	})
}

func (a *app) serveOptions(ctx context.Context, f serveFlags) (o serve.Options, err error) {
	o = serve.Options{Server: f.server, Model: mockmodel.New(), Port: int(f.port), ConfigFile: a.path(f.config), ProjectConfig: f.projectConfig}
	if f.script != "" {
		if o.Model, err = mockmodel.Load(a.path(f.script)); err != nil {
			return o, err
		}
	}
	if f.server == "" {
		o.Server, err = a.serverToServe(ctx)
	} else if filepath.Base(f.server) != f.server {
		o.Server = a.path(f.server)
	}
	return o, err
}
