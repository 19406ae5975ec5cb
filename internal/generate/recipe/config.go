package recipe

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/ocsnap/ocsnap/internal/generate/restore"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/internal/userfile"
)

var configFormat = userfile.Kind{Name: "recipe", Version: 1}

// defaultTimeout ends a hang; upstream's generator takes a few seconds.
const defaultTimeout = 5 * time.Minute

// config is recipe.json.
type config struct {
	Source         string        `json:"source"`
	Git            *gitConfig    `json:"git,omitempty"`
	NPM            *npmConfig    `json:"npm,omitempty"`
	Server         *serverConfig `json:"server,omitempty"`
	Steps          []string      `json:"steps,omitempty"`
	TimeoutSeconds int           `json:"timeoutSeconds,omitempty"`
}

type npmConfig struct {
	Version string `json:"version"`
}

type serverConfig struct {
	Version string `json:"version"`
	Path    string `json:"path,omitempty"`
}

type gitConfig struct {
	URL           string `json:"url"`
	Ref           string `json:"ref,omitempty"`
	Commit        string `json:"commit,omitempty"`
	Tag           string `json:"tag,omitempty"`
	Submodule     string `json:"submodule,omitempty"`
	AllowUntagged bool   `json:"allowUntagged,omitempty"`
	Bun           string `json:"bun,omitempty"`

	// Upstream's layout; see layoutOf.
	Directory string   `json:"directory,omitempty"`
	Command   []string `json:"command,omitempty"`
	Document  string   `json:"document,omitempty"`
	Lockfile  string   `json:"lockfile,omitempty"`
	Filters   []string `json:"filters,omitempty"`
	Sparse    []string `json:"sparse,omitempty"`
}

// in fills in the settings that the recipe leaves to a layout.
func (g gitConfig) in(l layout) gitConfig {
	g.Directory = cmp.Or(g.Directory, l.directory)
	g.Document = cmp.Or(g.Document, l.document, path.Join(g.Directory, "openapi.json"))
	g.Lockfile = cmp.Or(g.Lockfile, "bun.lock")
	if len(g.Command) == 0 {
		g.Command = l.command
	}
	if g.Filters == nil && g.Directory != "." {
		g.Filters = []string{"./" + g.Directory}
	}
	if g.Sparse == nil {
		g.Sparse = []string{"packages/schema", "patches"}
	}
	return g
}

func (c config) timeout() time.Duration {
	return cmp.Or(time.Duration(c.TimeoutSeconds)*time.Second, defaultTimeout)
}

// version is that of the release, if the recipe names one.
func (c config) version() string {
	switch c.Source {
	case NPM:
		return c.NPM.Version
	case Server:
		return c.Server.Version
	}
	if version := strings.TrimPrefix(c.Git.Tag, "v"); upstream.IsVersion(version) {
		return version
	}
	return ""
}

// problem returns the first fault that the schema cannot see, and the JSON
// Pointer of its place.
func (c config) problem() (pointer, problem string) {
	if c.Source != Git {
		return "", ""
	}
	g := c.Git.in(protocolLayout)
	if err := upstream.CheckGitURL(g.URL); err != nil {
		return "/git/url", err.Error()
	}
	type place struct{ key, path string }
	places := []place{{"directory", g.Directory}, {"document", g.Document}, {"lockfile", g.Lockfile}}
	for i, folder := range g.Sparse {
		places = append(places, place{fmt.Sprintf("sparse/%d", i), folder})
	}
	for _, p := range places {
		if p.path != "." && restore.CheckPath(p.path) != nil {
			return "/git/" + p.key, fmt.Sprintf("%q is not a plain path from upstream's root, such as packages/protocol", p.path)
		}
	}
	return "", ""
}
