package main

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/project/curation"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/report"
)

const (
	sinceUsage     = "tell what moved from this earlier OpenAPI `FILE`; by default from git's history"
	componentUsage = "take SUBJECT for a component even if an operation has that id"
)

func (a *app) pinsCommand() *cobra.Command {
	cmd := a.pinsListing(&cobra.Command{
		Use:   "pins",
		Short: "Check the fingerprint pins",
		Long: `Check each fingerprint pin against the accepted document, and say what moved under one that does not
hold. A fingerprint is a hash of an operation or component with all that it refers to.`,
		Example: `  ocsnap pins
  ocsnap pins --format json`,
	})
	list := a.pinsListing(&cobra.Command{
		Use:     "list",
		Aliases: []string{"check"},
		Short:   `The same as "ocsnap pins"`,
		Long:    "List each fingerprint pin, and whether it holds.",
		Example: "  ocsnap pins list",
		Args:    cobra.NoArgs,
	})
	cmd.AddCommand(list, a.pinsAddCommand(), a.repinCommand(), a.pinsFormCommand(), &cobra.Command{
		Use:     "remove SUBJECT",
		Short:   "Remove a pin",
		Long:    "Remove a pin. That of a transport-owned or WebSocket operation stays until the operation is declined.",
		Example: "  ocsnap pins remove session.prompt",
		Args:    cobra.ExactArgs(1),
		RunE:    a.editing(func(ed *curation.Editor, args []string) error { return ed.RemovePin(args[0]) }),
	})
	return cmd
}

func (a *app) pinsListing(cmd *cobra.Command) *cobra.Command {
	var against, since string
	cmd.Flags().StringVar(&against, "against", "", "show what a refresh to this OpenAPI `FILE` would do to pins and rows")
	cmd.Flags().StringVar(&since, "since", "", sinceUsage)
	cmd.MarkFlagsMutuallyExclusive("against", "since")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		c, err := a.curated(cmd.Context())
		if err != nil {
			return err
		}
		if against != "" {
			return a.previewRefresh(cmd.Context(), c, against)
		}
		result := c.rows.PinReport(c.doc)
		if result.Moved, err = a.movedPins(cmd.Context(), c, since); err != nil {
			return err
		}
		if err := show(a, result); err != nil {
			return err
		}
		return verdict(len(result.Findings) == 0)
	}
	return cmd
}

func (a *app) previewRefresh(ctx context.Context, c curated, file string) error {
	doc, err := a.documentOrAccepted(ctx, file)
	if err != nil {
		return err
	}
	refresh, _, err := c.rows.Refresh(ctx, c.doc, doc)
	if err != nil {
		return err
	}
	if err := show(a, refresh); err != nil {
		return err
	}
	return verdict(len(refresh.Pins)+len(refresh.Stale) == 0)
}

func (a *app) movedPins(ctx context.Context, c curated, since string) ([]curation.MovedPin, error) {
	if since == "" {
		return c.rows.Explain(c.doc, a.project().Documents(ctx))
	}
	old, err := a.documentOrAccepted(ctx, since)
	if err != nil {
		return nil, err
	}
	return c.rows.Explain(c.doc, slices.Values([]*contract.Document{old}))
}

func (a *app) pinsAddCommand() *cobra.Command {
	var reason string
	var component bool
	cmd := &cobra.Command{
		Use:   "add SUBJECT...",
		Short: "Pin operations or components",
		Long: `Pin operations or components, so that a refresh that changes one must be acknowledged. A SUBJECT is an
operation's id or "GET /path", where * stands for any text; a schema's name; or "responses/Name" and the like.`,
		Example: `  ocsnap pins add session.prompt --reason 'Our retry logic reads its errors.'
  ocsnap pins add Session.Info`,
		Args: cobra.MinimumNArgs(1),
		RunE: a.editing(func(ed *curation.Editor, args []string) error {
			for _, subject := range args {
				if err := ed.AddPin(subject, component, reason); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	cmd.Flags().StringVar(&reason, "reason", "", "what relies on it, as `TEXT` for the reviewer of a refresh")
	cmd.Flags().BoolVar(&component, "component", false, componentUsage)
	return cmd
}

func (a *app) repinCommand() *cobra.Command {
	var since string
	var acknowledged bool
	cmd := &cobra.Command{
		Use:   "repin [SUBJECT]...",
		Short: "Accept what moved under pins",
		Long: `Show what moved under these pins, or under all. With --ack, also write their new fingerprints; without,
exit 1. In a refresh, "ocsnap apply --ack pin:SUBJECT" does this.`,
		Example: "  ocsnap pins repin pty.connect --ack",
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := a.repin(cmd.Context(), args, since, acknowledged)
			if err != nil {
				return err
			}
			if err := show(a, result); err != nil {
				return err
			}
			return verdict(result.Repinned || len(result.Moved) == 0)
		},
	}
	cmd.Flags().BoolVar(&acknowledged, "ack", false, "acknowledge what moved, and write the new fingerprints")
	cmd.Flags().StringVar(&since, "since", "", sinceUsage)
	return cmd
}

func (a *app) repin(ctx context.Context, subjects []string, since string, acknowledged bool) (result curation.Repinning, err error) {
	_, err = a.project().EditCuration(ctx, func(s *snapshot.Snapshot, ed *curation.Editor) (err error) {
		var c curated
		if c.rows, c.doc, err = s.Curation(); err != nil {
			return err
		}
		for _, subject := range subjects {
			if err := c.rows.CheckPinned(subject); err != nil {
				return err
			}
		}
		if result.Moved, err = a.movedPins(ctx, c, since); err != nil {
			return err
		}
		result.Moved = slices.DeleteFunc(result.Moved, func(m curation.MovedPin) bool {
			return len(subjects) > 0 && !slices.Contains(subjects, m.Subject)
		})
		if result.Repinned = acknowledged && len(result.Moved) > 0; !result.Repinned {
			return nil
		}
		return ed.Repin(result.Moved)
	})
	return result, err
}

func (a *app) pinsFormCommand() *cobra.Command {
	type form struct {
		Fingerprint string          `json:"fingerprint"`
		Form        json.RawMessage `json:"form"`
	}
	var spec string
	var component bool
	cmd := &cobra.Command{
		Use:     "form SUBJECT",
		Short:   "Print the text that a fingerprint is the hash of",
		Long:    "Print the RFC 8785 text that a subject's fingerprint is the SHA-256 of, with no line break after it. The subject need not be pinned.",
		Example: "  ocsnap pins form pty.connect",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			doc, err := a.documentOrAccepted(cmd.Context(), spec)
			if err != nil {
				return err
			}
			subtree, err := curation.Subtree(doc, args[0], component)
			if err != nil {
				return err
			}
			if a.format == "json" {
				return report.JSON(form{subtree.Fingerprint(), []byte(subtree.Form())})(a.stdout)
			}
			return a.stdout.Verbatim(subtree.Form()) // these are the bytes to hash
		},
	}
	cmd.Flags().StringVar(&spec, "spec", "", specUsage)
	cmd.Flags().BoolVar(&component, "component", false, componentUsage)
	return cmd
}
