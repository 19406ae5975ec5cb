package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/conform/suite"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/watchlist"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/sourcewatch"
)

func (a *app) watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Check the watched upstream sources",
		Long: `Check each watched source against upstream at the accepted revision: its hash, and its anchors.
A watch calls for review when a refresh changes a file that hand-written code relies on. It never
affects the document.`,
		Example: `  ocsnap watch
  ocsnap watch --format json`,
		RunE: a.checkWatches,
	}
	cmd.AddCommand(a.watchAddCommand(), a.watchRemoveCommand(), a.watchFilesCommand(), &cobra.Command{
		Use:     "check",
		Short:   `The same as "ocsnap watch"`,
		Long:    "Check each watched source against upstream at the accepted revision.",
		Example: "  ocsnap watch check",
		Args:    cobra.NoArgs,
		RunE:    a.checkWatches,
	}, &cobra.Command{
		Use:     "list",
		Short:   "List the watched sources, offline",
		Long:    "List the watched sources with their anchors, behaviours and cases. It fetches and checks nothing.",
		Example: "  ocsnap watch list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			w, err := a.watched(cmd.Context())
			if err != nil {
				return err
			}
			return show(a, w.list)
		},
	}, &cobra.Command{
		Use:     "defaults",
		Short:   "Add the watches that init starts with",
		Long:    "Add those of ocsnap's own watches that exist at the accepted revision and are not in the list, and link the others to their cases.",
		Example: "  ocsnap watch defaults",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return editWatches(cmd.Context(), a, func(w watched) (report.WatchesAdded, error) {
				added, err := w.list.AddDefaults(cmd.Context(), w.upstream, w.Receipt.Source)
				return report.WatchesAdded(added), err
			})
		},
	})
	return cmd
}

// watched is a project's watch list, with upstream at the accepted revision.
type watched struct {
	*snapshot.Snapshot
	list     *watchlist.List
	upstream sourcewatch.Revision
}

func (a *app) watched(ctx context.Context) (w watched, err error) {
	if w.Snapshot, err = a.project().Accepted(ctx); err != nil {
		return w, err
	}
	if w.list, err = w.Watches(); err != nil {
		return w, err
	}
	w.upstream, err = w.Recipe()
	return w, err
}

// checkCases refuses a pattern that matches no conformance case.
func (w watched) checkCases(patterns []string) error {
	if len(patterns) == 0 {
		return nil
	}
	doc, err := w.Document()
	if err != nil {
		return err
	}
	own, err := suite.OwnOf("", w.Snapshot)
	if err != nil {
		return err
	}
	_, err = runner.Select(own.Beside(suite.Cases)(api.Of(doc), suite.DefaultSeed), patterns, nil)
	return err
}

func editWatches[T report.Result](ctx context.Context, a *app, change func(watched) (T, error)) error {
	var result T
	err := a.project().EditWatches(ctx, func(s *snapshot.Snapshot, list *watchlist.List) error {
		upstream, err := s.Recipe()
		if err == nil {
			result, err = change(watched{s, list, upstream})
		}
		return err
	})
	if err != nil {
		return err
	}
	return show(a, result)
}

func (a *app) checkWatches(cmd *cobra.Command, _ []string) error {
	w, err := a.watched(cmd.Context())
	if err != nil {
		return err
	}
	observations, err := sourcewatch.Observe(cmd.Context(), w.upstream, w.list.Sources)
	if err != nil {
		return err
	}
	result := watchlist.NewReport(observations...)
	if err := show(a, result); err != nil {
		return err
	}
	return verdict(result.Holds())
}

func (a *app) watchAddCommand() *cobra.Command {
	var texts, behaviors, cases []string
	cmd := &cobra.Command{
		Use:   "add PATH --anchor TEXT --behavior TEXT",
		Short: "Watch an upstream file",
		Long: `Watch a file of the accepted revision, and compute its hash. For the git source, PATH starts at
upstream's root; otherwise it is a package's name and a file in it.

Give --anchor several times, with one --behavior for all or one for each; or add to a watched file.`,
		Example: `  ocsnap watch add @opencode/schema/dist/pty-ticket.js --anchor expires_in --behavior 'A ticket expires.'`,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			anchors, err := watchlist.Anchors(texts, behaviors, cases)
			if err != nil {
				return err
			}
			return editWatches(cmd.Context(), a, func(w watched) (report.WatchesAdded, error) {
				if err := w.checkCases(cases); err != nil {
					return report.WatchesAdded{}, err
				}
				observation, err := w.list.Add(cmd.Context(), w.upstream, args[0], anchors)
				return report.WatchesAdded(watchlist.NewReport(observation)), err
			})
		},
	}
	cmd.Flags().StringArrayVar(&texts, "anchor", nil, "`TEXT` that the file must go on containing (required)")
	cmd.Flags().StringArrayVar(&behaviors, "behavior", nil, "what relies on it, as `TEXT` for the reviewer of a refresh (required)")
	cmd.Flags().StringArrayVar(&cases, "case", nil, "a `PATTERN` of the conformance cases that rely on it")
	return cmd
}

func (a *app) watchRemoveCommand() *cobra.Command {
	var anchor string
	cmd := &cobra.Command{
		Use:   "remove PATH",
		Short: "Stop watching a file or one of its anchors",
		Long: `Stop watching a file, or with --anchor one place in it. If the receipt records it, verify fails until
the next prepare and apply, so that no watch goes unreviewed.`,
		Example: "  ocsnap watch remove @opencode/schema/dist/pty-ticket.js",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("anchor") && anchor == "" {
				return badinput.Errorf("--anchor must not be empty")
			}
			return editWatches(cmd.Context(), a, func(w watched) (watchlist.Removal, error) {
				return w.list.Remove(args[0], anchor, w.Receipt.WatchedSources)
			})
		},
	}
	cmd.Flags().StringVar(&anchor, "anchor", "", "remove only the anchor with this `TEXT`")
	return cmd
}

func (a *app) watchFilesCommand() *cobra.Command {
	var containing string
	cmd := &cobra.Command{
		Use:     "files FOLDER",
		Short:   "List upstream's files, to find the one to watch",
		Long:    "List the files under a folder or package of the accepted revision. Built files can have a new name in each release.",
		Example: "  ocsnap watch files @opencode/client --containing service.json",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			w, err := a.watched(cmd.Context())
			if err != nil {
				return err
			}
			listing, err := watchlist.Files(cmd.Context(), w.upstream, args[0], containing)
			if err != nil {
				return err
			}
			return show(a, listing)
		},
	}
	cmd.Flags().StringVar(&containing, "containing", "", "list only the files that hold this `TEXT`")
	return cmd
}
