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
	Order int `json:"order" userfile:"required"`
	// Patch is the name of the diff, which lies beside the manifest.
	Patch          string   `json:"patch" userfile:"required"`
	SHA256         string   `json:"sha256" userfile:"required"`
	UpstreamReport string   `json:"upstreamReport" userfile:"required"`
	Retirement     string   `json:"retirement" userfile:"required"`
	Touches        []string `json:"touches" userfile:"required"`
	// Preimages are those that the patch was written against. One has no hash if
	// the file does not exist before the patches.
	Preimages       []receipt.File `json:"preimages,omitempty"`
	RepairPredicate Predicate      `json:"repairPredicate" userfile:"required"`
}

var (
	hashPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
	orderPrefix = regexp.MustCompile(`^\d+-`)
)

// Hash is the SHA-256 of data in lower-case hex.
func Hash(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// NameOf gives "sse-payloads" for the manifest "001-sse-payloads.json".
func NameOf(manifest string) string {
	return orderPrefix.ReplaceAllString(strings.TrimSuffix(manifest, ".json"), "")
}

// ParseManifest also returns its HashMeaning. Errors call the file name.
func ParseManifest(name string, data []byte) (m Manifest, hash string, err error) {
	file, err := Format.Parse(name, data, &m)
	if err != nil {
		return Manifest{}, "", err
	}
	if pointer, problem := m.problem(); problem != "" {
		return Manifest{}, "", file.Errorf(pointer, "%s", problem)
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
	if _, err := Format.Parse(name, data, &p); err != nil {
		return p, err
	}
	if err := p.Check(); err != nil {
		return p, badinput.Errorf("%s: %w", name, err)
	}
	return p, nil
}

func (m Manifest) problem() (pointer, problem string) {
	switch {
	case CheckPath(m.Patch) != nil || strings.Contains(m.Patch, "/") || strings.HasSuffix(m.Patch, ".json"):
		return "/patch", fmt.Sprintf("patch is %q; give the name of a diff in the same folder", m.Patch)
	case !hashPattern.MatchString(m.SHA256):
		return "/sha256", "sha256 must be 64 lower-case hex digits"
	case len(m.Touches) == 0:
		return "/touches", "touches must list the files that the patch changes"
	}
	for i, preimage := range m.Preimages {
		if preimage.SHA256 != "" && !hashPattern.MatchString(preimage.SHA256) {
			return fmt.Sprintf("/preimages/%d/sha256", i), "sha256 must be 64 lower-case hex digits, or empty for a new file"
		}
	}
	if err := m.RepairPredicate.Check(); err != nil {
		return "/repairPredicate", "repairPredicate: " + err.Error()
	}
	return "", ""
}
