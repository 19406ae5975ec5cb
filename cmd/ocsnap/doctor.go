package main

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/sandbox/doctor"
)

func (a *app) doctorCommand() *cobra.Command {
	var url string
	cmd := &cobra.Command{
		Use:   "doctor [URL]",
		Short: "Say what this machine has, and what serves a URL",
		Long: `Say whether git, npm, node, rg and the network seal are available, which
opencode programs are installed, and which server is the default here. It
downloads nothing, and runs each opencode only in a seal.

Given a URL, also say which runtime and version answers there. That takes at
most two GET requests, with the password from OPENCODE_PASSWORD or
OPENCODE_SERVER_PASSWORD.

Exits 1 if ocsnap lacks something that it needs, 2 if the URL is malformed or
its password is refused, and 3 if it cannot tell what serves the URL.`,
		Example: `  ocsnap doctor
  ocsnap doctor --url http://127.0.0.1:4096 --format json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("url") {
				args = append(args, url)
			}
			if len(args) > 1 {
				return badinput.Errorf("give the URL once, as an argument or with --url")
			}
			return a.doctor(cmd.Context(), args)
		},
	}
	cmd.Flags().StringVar(&url, "url", "", "identify the server at `URL`, which may have a base path")
	return cmd
}

func (a *app) doctor(ctx context.Context, urls []string) error {
	found, err := doctor.Examine(ctx)
	if err != nil {
		return err
	}
	if found.Default.Server, err = a.defaultServer(ctx); err != nil {
		found.Default.Problem = err.Error()
	}
	var unknown error
	for _, url := range urls {
		password := cmp.Or(os.Getenv("OPENCODE_PASSWORD"), os.Getenv("OPENCODE_SERVER_PASSWORD"))
		found.Server, unknown = doctor.Identify(ctx, url, password)
	}
	return cmp.Or(show(a, found), unknown, verdict(found.Healthy()))
}
