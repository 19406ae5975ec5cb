package main

import (
	"bytes"
	"encoding/json"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project/checks"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

func (a *app) receiptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "receipt",
		Short: "Show the accepted receipt, or attest to it",
		Long:  "Show the accepted receipt. It is not checked; that is what verify does.",
		Example: `  ocsnap receipt
  ocsnap receipt --format json`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			accepted, err := a.project().Accepted(cmd.Context())
			if err != nil {
				return err
			}
			return show(a, accepted.Receipt)
		},
	}
	cmd.AddCommand(a.attestCommand())
	return cmd
}

func (a *app) attestCommand() *cobra.Command {
	var builder, out string
	cmd := &cobra.Command{
		Use:   "attest",
		Short: "Write the receipt as an in-toto Statement with SLSA provenance",
		Long: `Write the accepted receipt as an in-toto Statement v1 with SLSA provenance v1, ready for a signer.

It writes nothing, and exits 1, unless spec/ matches its receipt. The statement holds no time, so
one snapshot always gives the same bytes.`,
		Example: `  ocsnap receipt attest
  ocsnap receipt attest --out statement.json --builder-id https://ci.example/snapshot`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if id, err := url.Parse(builder); builder != "" && (err != nil || !id.IsAbs()) {
				return badinput.Errorf("--builder-id %s: SLSA wants a URI, such as that of the CI workflow", builder)
			}
			statement, err := a.statement(cmd, builder)
			if err != nil {
				return err
			}
			if out != "" {
				return badinput.Mark(userfile.Write(a.path(out), statement))
			}
			_, err = a.stdout.Write(statement)
			return err
		},
	}
	cmd.Flags().StringVar(&builder, "builder-id", "", "the `URI` of the builder that will sign")
	cmd.Flags().StringVar(&out, "out", "", "write to `FILE`, not to stdout")
	return cmd
}

func (a *app) statement(cmd *cobra.Command, builder string) ([]byte, error) {
	accepted, err := a.project().Accepted(cmd.Context())
	if err != nil {
		return nil, err
	}
	if check := checks.NewVerdict(accepted.Label(), accepted.CheckReceipt(cmd.Context())); check.Outcome != checks.Pass {
		// Not on stdout, which may be piped to the signer.
		if err := report.Of(check).Text(a.stderr); err != nil {
			return nil, err
		}
		return nil, conclude(check)
	}
	statement, err := accepted.Statement(builder)
	if err != nil {
		return nil, err
	}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(statement)
	return data.Bytes(), err
}
