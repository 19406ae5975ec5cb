// Package conform holds the source of the packages below it, which run cases
// against a server. Its string literals are how ocsnap tells its own words from
// those of a server that it did not launch; see package withhold.
package conform

import "embed"

// Source is the Go source of the runner, the cases and what they share.
//
//go:embed */*.go cases/*/*.go
var Source embed.FS
