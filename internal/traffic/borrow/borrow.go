// Package borrow holds the event schemas of some releases, for a server whose
// document has none. They are upstream's work, under the notice in schemas/NOTICE.
package borrow

import (
	"compress/gzip"
	"embed"
	"fmt"
	"slices"

	"github.com/ocsnap/ocsnap/contract"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/traffic"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Each file is a generated document, cut down to its event streams by this package's test.
//
//go:embed schemas/*.json.gz
var files embed.FS

// releases is sorted. Servers after the last describe their own events.
var releases = []string{"2.1.2", "2.1.4", "2.3.0"}

func fileOf(release string) string { return "schemas/" + release + ".json.gz" }

// For returns a version's own schemas, or else those of the releases on either side
// of it, the older first. Beyond the first and the last there are none, since what
// has changed there could not be told from a fault.
func For(version string) (lenders []traffic.Lender, err error) {
	i, exact := slices.BinarySearchFunc(releases, version, upstream.CompareVersions)
	var chosen []string
	switch {
	case exact:
		chosen = releases[i : i+1]
	case i > 0 && i < len(releases):
		chosen = releases[i-1 : i+1]
	}
	for _, release := range chosen {
		source, err := read(release)
		if err != nil {
			return nil, fmt.Errorf("the event schemas of %s: %w", release, err)
		}
		doc, err := contract.Parse("the event schemas of "+release, source)
		if err != nil {
			return nil, err
		}
		lenders = append(lenders, traffic.Lender{Release: release, Model: api.Of(doc)})
	}
	return lenders, nil
}

func read(release string) ([]byte, error) {
	f, err := files.Open(fileOf(release))
	if err != nil {
		return nil, err
	}
	unpacked, err := gzip.NewReader(f)
	if err != nil {
		return nil, err
	}
	return limit.Document.Read(unpacked)
}
