// Package spec embeds the snapshot that this release of ocsnap has accepted.
// The document is derived from opencode; see NOTICE.
package spec

import _ "embed"

//go:embed openapi.json
var document string

//go:embed receipt.json
var receipt string

// Document returns the content of openapi.json.
func Document() []byte { return []byte(document) }

// Receipt returns the content of receipt.json.
func Receipt() []byte { return []byte(receipt) }
