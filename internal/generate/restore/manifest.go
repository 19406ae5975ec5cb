package restore

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"github.com/gowebpki/jcs"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/userfile"
	"github.com/ocsnap/ocsnap/receipt"
)

// Format is the file format of a manifest.
var Format = userfile.Kind{Name: "patch", Version: 1}

// A Manifest says why a patch exists, what it may touch and when it retires.
type Manifest struct {
	Order int `json:"order"`
	// Patch is the name of the diff, which lies beside the manifest.
	Patch          string   `json:"patch"`
	SHA256         string   `json:"sha256"`
	UpstreamReport string   `json:"upstreamReport"`
	Retirement     string   `json:"retirement"`
	Touches        []string `json:"touches"`
	// Preimages are those that the patch was written against. One has no hash if
	// the file does not exist before the patches.
	Preimages       []receipt.File `json:"preimages,omitempty"`
	RepairPredicate Predicate      `json:"repairPredicate"`
}

var orderPrefix = regexp.MustCompile(`^\d+-`)

// Hash is the SHA-256 of data in lower-case hex.
func Hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// NameOf gives "sse-payloads" for the manifest "001-sse-payloads.json".
func NameOf(manifest string) string {
	return orderPrefix.ReplaceAllString(strings.TrimSuffix(manifest, ".json"), "")
}

// ParseManifest also returns its HashMeaning. Errors call the file name.
func ParseManifest(name string, data []byte) (m Manifest, hash string, err error) {
	if _, err := Format.Parse(name, data, &m); err != nil {
		return Manifest{}, "", err
	}
	hash, err = HashMeaning(name, data)
	return m, hash, err
}

// HashMeaning returns the hash of a JSON file's RFC 8785 form, which comments,
// encoding and spacing do not change.
func HashMeaning(name string, data []byte) (string, error) {
	plain, err := userfile.Plain(name, data)
	if err != nil {
		return "", err
	}
	canonical, err := jcs.Transform(plain)
	if err != nil {
		return "", badinput.Errorf("%s: %w", name, err)
	}
	return Hash(canonical), nil
}

// ParsePredicate reads a predicate by itself. Errors call the text name.
func ParsePredicate(name string, data []byte) (p Predicate, err error) {
	part := Format
	part.Part = "/$defs/predicate"
	_, err = part.Parse(name, data, &p)
	return p, err
}
