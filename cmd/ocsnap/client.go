package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/client"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// clientFormats are those of a client's result, beyond text and json.
var clientFormats = []string{"markdown", "html", "junit"}

type clientFlags struct {
	serveFlags
	spec, tolerate, out string
}

func (a *app) clientCommand() *cobra.Command {
	var f clientFlags
	var s scenarioFlags
	cmd := &cobra.Command{
		Use:   "client [flags] -- COMMAND [ARG]...",
		Short: "Run your client's tests against a real server, and check their traffic",
		Long: `Start a sealed server as serve does, run COMMAND with OPENCODE_URL and
OPENCODE_PASSWORD set, and check every request, event and WebSocket frame.

It reports what the client did wrong: an unknown route, parameter or key, a wrong
type or encoding, a deprecated or declined operation. Apart from that, it lists
where the server differed from its document, with advice.

In any format but text, the command's output goes to stderr.

Exits 1 for a finding, a stale tolerance or a command that fails, and 3 if no
request got through, the server died or the command was interrupted.

With --scenarios, COMMAND is an adapter that drives your client, and no real server
starts: ocsnap plays it split frames, errors and other bad days, and scores it.
Exits 1 if a scenario fails, and else 3 if the adapter goes wrong or supports none.
docs/scenarios.md has the adapter's protocol.`,
		Example: `  ocsnap client -- npm test
  ocsnap client --server 2.2.5 --script script.json --out report -- go test -count=1 ./...
  ocsnap client --scenarios --out score -- node adapter.js`,
		Annotations: formats(clientFormats...),
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("name the command that runs your client, as in 'ocsnap client -- npm test'")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.check(cmd); err != nil {
				return err
			}
			if s.scenarios {
				return a.score(cmd.Context(), s, f.out, args)
			}
			return a.client(cmd.Context(), f, args)
		},
	}
	f.bind(cmd)
	s.bind(cmd)
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.StringVar(&f.spec, "spec", "", "check against this `FILE|served` (default: the project's snapshot, or else that of the server)")
	flags.StringVar(&f.tolerate, "tolerate", "", "excuse the negative tests in `FILE|none` (default: "+project.Shown(project.ClientTolerances)+")")
	flags.StringVar(&f.out, "out", "", "write client.json or score.json, report.html, report.md and junit.xml to `DIR`")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "also list the operations and events, and how to tolerate each finding")
	return cmd
}

func (a *app) client(ctx context.Context, f clientFlags, args []string) error {
	options, err := a.clientOptions(ctx, f)
	if err != nil {
		return err
	}
	options.Command = client.Command{Args: args, Dir: a.dir, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if a.format != "text" {
		options.Command.Stdout = os.Stderr
	}
	if err := a.makeOut(f.out); err != nil {
		return err
	}
	result, err := client.Run(ctx, options)
	if result == nil {
		return err
	}
	if err := errors.Join(a.showClient(result, f.out), err); err != nil {
		return err
	}
	if result.Outcome == checks.Error {
		return errUndecided
	}
	return verdict(result.Outcome == checks.Pass)
}

func (a *app) showClient(result *client.Result, out string) error {
	r := report.Of(result)
	files := a.outFiles(out, r, clientFormats...)
	if out != "" {
		files[filepath.Join(a.path(out), client.FileName)] = r.JSON
	}
	return a.saveAndPrint(files, r)
}

func (a *app) clientOptions(ctx context.Context, f clientFlags) (o client.Options, err error) {
	if o.Serve, err = a.serveOptions(ctx, f.serveFlags); err != nil {
		return o, err
	}
	from, err := suite.In(ctx, a.dir)
	if err != nil {
		return o, err
	}
	files, err := a.project().Read(ctx)
	if err != nil {
		return o, err
	}
	// The built-in snapshot describes only its own server.
	if from.Spec = f.spec; f.spec == "" && !files.Has(project.Document) {
		if own, err := from.Server(); err == nil && own != o.Serve.Server {
			from.Spec = suite.Served
		}
	}
	held, err := suite.Complete(runner.Options{Server: o.Serve.Server}, from)
	if err != nil {
		return o, err
	}
	if o.Known = held.Tolerances; held.Document != nil {
		o.Document, o.Named = held.Document.Document, client.Document{Name: held.Document.Identity.Name, SHA256: held.Document.Identity.SHA256}
	}
	if files.Has(project.Curation) {
		rows, err := curation.Parse(project.Shown(project.Curation), files[project.Curation])
		if err != nil {
			return o, err
		}
		o.Declined = map[string]string{}
		for _, row := range rows.Declined {
			o.Declined[row.OperationID] = row.Reason
		}
	}
	o.Tolerances, err = a.clientTolerances(f.tolerate, files)
	return o, err
}

func (a *app) clientTolerances(name string, files project.Files) (client.Tolerances, error) {
	switch {
	case name == suite.None || name == "" && !files.Has(project.ClientTolerances):
		return nil, nil
	case name == "":
		return client.ParseTolerances(project.Shown(project.ClientTolerances), files[project.ClientTolerances])
	}
	data, err := limit.Edited.ReadFile(a.path(name))
	if err != nil {
		return nil, badinput.Errorf("--tolerate: %w", err)
	}
	return client.ParseTolerances(name, data)
}
