package main

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/report"
	"github.com/ocsnap/ocsnap/internal/upstream/cache"
)

func (a *app) cacheCommand() *cobra.Command {
	list := func(*cobra.Command, []string) error {
		entries, err := cache.List()
		return a.showCache(entries, err, "in")
	}
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show and prune downloads",
		Long: `List the downloads that ocsnap keeps, with their sizes and when each was last used. They are in
OCSNAP_CACHE, or else in the user's cache folder.`,
		Example: `  ocsnap cache
  ocsnap cache prune --days 7`,
		RunE: list,
	}
	cmd.AddCommand(&cobra.Command{
		Use: "show", Aliases: []string{"list"}, Short: "List the downloads", Example: "  ocsnap cache show --format json",
		Args: cobra.NoArgs, RunE: list,
	}, a.cachePruneCommand())
	return cmd
}

func (a *app) cachePruneCommand() *cobra.Command {
	var days int
	var all bool
	cmd := &cobra.Command{
		Use:   "prune",
		Short: "Remove interrupted downloads and those not used lately",
		Example: `  ocsnap cache prune
  ocsnap cache prune --all`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			if days < 0 {
				return badinput.Errorf("--days %d: must not be negative", days)
			}
			if all {
				days = -1
			}
			entries, err := cache.Prune(time.Now().AddDate(0, 0, -days))
			return a.showCache(entries, err, "removed from")
		},
	}
	cmd.Flags().IntVar(&days, "days", 30, "keep what was used in the last `N` days")
	cmd.Flags().BoolVar(&all, "all", false, "keep nothing")
	cmd.MarkFlagsMutuallyExclusive("days", "all")
	return cmd
}

func (a *app) showCache(entries []cache.Entry, err error, relation string) error {
	if err != nil {
		return err
	}
	listing := report.Cache{Entries: append([]cache.Entry{}, entries...), Relation: relation}
	if listing.Dir, err = cache.Dir(); err != nil {
		return err
	}
	for _, e := range entries {
		listing.Bytes += e.Bytes
	}
	return show(a, listing)
}
