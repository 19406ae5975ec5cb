package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/inventory"
)

const specUsage = "read this OpenAPI `FILE` in place of the project's document"

func (a *app) inventoryCommand() *cobra.Command {
	cmd := a.inventoryListing(&cobra.Command{
		Use:   "inventory",
		Short: "List every operation with its state, and check the curation",
		Long: `List every operation with its state (selected, pending, transport-owned or declined) and what a
generator needs to know of it. The JSON also has tagged unions, events, duplicates and defects.

It exits 1 for a pending operation in the target surface, a stale row, a moved pin, or a finding of
a check that is on. Filters narrow the list, never the checks.`,
		Example: `  ocsnap inventory --left
  ocsnap inventory --transport sse,websocket -v
  ocsnap inventory --check all --format json`,
	})
	cmd.AddCommand(a.inventoryListing(&cobra.Command{
		Use:     "list [OPERATION]...",
		Short:   "The same, for the operations that match",
		Long:    `The same as "ocsnap inventory", for some operations. An OPERATION is an id or "GET /path"; * stands for any text.`,
		Example: `  ocsnap inventory list 'session.*' -v`,
	}))
	cmd.AddCommand(a.inventoryViews()...)
	cmd.AddCommand(a.stateCommands()...)
	cmd.AddCommand(a.inventoryFromCommand())
	cmd.AddCommand(a.nameCommands()...)
	cmd.AddCommand(a.rowCommands()...)
	return cmd
}

func (a *app) inventoryListing(cmd *cobra.Command) *cobra.Command {
	var (
		filter       curation.Filter
		spec         string
		checks       []string
		experimental bool
	)
	flags := cmd.Flags()
	flags.StringSliceVar(&filter.States, "state", nil, "list only these `STATES`: selected, pending, transport-owned, declined")
	flags.StringSliceVar(&filter.Transports, "transport", nil, "list only these `TRANSPORTS`: http, sse, websocket")
	flags.BoolVar(&experimental, "experimental", false, "list only experimental operations, or with =false only the others")
	flags.BoolVar(&filter.Left, "left", false, "list only what is left of the target surface")
	flags.StringSliceVar(&checks, "check", nil, "also run these `CHECKS`: identities, names, duplicates, unions, defects, all")
	flags.StringVar(&spec, "spec", "", specUsage+", with the curation that init would write")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "show pagination, error tags and parameters too")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if filter.Patterns = args; flags.Changed("experimental") {
			filter.Experimental = &experimental
		}
		result, err := a.takeInventory(cmd.Context(), spec, filter, checks)
		if err != nil {
			return err
		}
		if err := show(a, result); err != nil {
			return err
		}
		return verdict(len(result.Findings) == 0)
	}
	return cmd
}

func (a *app) takeInventory(ctx context.Context, spec string, filter curation.Filter, checks []string) (*curation.Report, error) {
	checks, err := curation.ExpandChecks(checks)
	if err != nil {
		return nil, err
	}
	var c curated
	if spec == "" {
		c, err = a.curated(ctx)
	} else if c.doc, err = a.documentOrAccepted(ctx, spec); err == nil {
		c.rows, err = curation.New(c.doc)
	}
	if err != nil {
		return nil, err
	}
	return c.rows.Report(c.doc, filter, checks)
}

func (a *app) inventoryViews() []*cobra.Command {
	return []*cobra.Command{
		inventoryView(a, func(inv *inventory.Inventory) report.Unions { return report.Unions{Unions: inv.Unions} }, &cobra.Command{
			Use:     "unions",
			Short:   "List the tagged unions",
			Long:    "List the tagged unions with their literal tags, their prefix-tagged arm and their hoistable members.",
			Example: "  ocsnap inventory unions",
		}),
		inventoryView(a, func(inv *inventory.Inventory) report.Events { return report.Events{Events: inv.Events} }, &cobra.Command{
			Use:     "events",
			Short:   "List the events, durable or ephemeral",
			Long:    "List the events that the document's SSE streams describe, durable or ephemeral, with the streams that carry each.",
			Example: "  ocsnap inventory events",
		}),
		inventoryView(a, func(inv *inventory.Inventory) report.Duplicates { return report.Duplicates{Duplicates: inv.Duplicates} }, &cobra.Command{
			Use:     "duplicates",
			Short:   "List which _N components fold, and where the others differ",
			Long:    "List the components <Base>_<N>: those that fold into their base, and the places where the others differ from it.",
			Example: "  ocsnap inventory duplicates",
		}),
	}
}

// inventoryView makes cmd show one part of the inventory, under its name.
func inventoryView[T report.Result](a *app, part func(*inventory.Inventory) T, cmd *cobra.Command) *cobra.Command {
	var spec string
	cmd.Flags().StringVar(&spec, "spec", "", specUsage)
	cmd.Args = cobra.NoArgs
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		doc, err := a.documentOrAccepted(cmd.Context(), spec)
		if err != nil {
			return err
		}
		inv, err := inventory.Of(doc)
		if err != nil {
			return err
		}
		return show(a, part(inv))
	}
	return cmd
}
