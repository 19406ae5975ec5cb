// Package schemas holds the JSON Schema of each file that ocsnap reads or writes.
package schemas

import "embed"

// Files has NAME.schema.json for the format ocsnap/NAME.
//
//go:embed *.schema.json
var Files embed.FS
