package main

import (
	"encoding/json"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/sandbox/mockmodel"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
)

func (a *app) mockModelCommand() *cobra.Command {
	var script string
	var port uint16
	cmd := &cobra.Command{
		Use:   "mock-model",
		Short: "Serve a scriptable stand-in for a model provider",
		Long: `Serve a scriptable stand-in for a model provider, so that your own opencode
server can run turns with no network and no key.

It listens on 127.0.0.1 only, and runs until Ctrl-C or SIGTERM. Once it listens
it prints one line of JSON, in either format: "url", and as "config" (2.x) and
"configV1" (1.x) the value for OPENCODE_CONFIG_CONTENT.

Without a script it answers every prompt with "ok".`,
		Example: `  ocsnap mock-model
  ocsnap mock-model --script script.json --port 8099`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			model := mockmodel.New()
			if cmd.Flags().Changed("script") {
				if model, err = mockmodel.Load(a.path(script)); err != nil {
					return err
				}
			}
			listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
			if err != nil {
				return fmt.Errorf("%w; choose another --port, or leave it out for a free one", err)
			}
			defer func() { _ = listener.Close() }()
			url := "http://" + listener.Addr().String()
			if err := json.NewEncoder(a.stdout).Encode(mockAddress{url, mockmodel.Config(url), mockmodel.ConfigV1(url)}); err != nil {
				return err
			}
			progress.Printf(cmd.Context(), "the mock model listens on %s; Ctrl-C ends it", url)
			return model.Serve(cmd.Context(), listener)
		},
	}
	cmd.Flags().StringVar(&script, "script", "", "answer as the rules in `FILE` say")
	cmd.Flags().Uint16Var(&port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default: a free one)")
	return cmd
}

type mockAddress struct {
	URL      string          `json:"url"`
	Config   json.RawMessage `json:"config"`
	ConfigV1 json.RawMessage `json:"configV1"`
}
