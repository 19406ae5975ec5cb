package recipe

import (
	"encoding/json"
	"fmt"
	"path"
	"slices"
)

// A layout is where and how a tree of upstream generates its document.
type layout struct {
	directory, document string
	command             []string
	// script is the one in the directory's manifest that the command runs.
	script string
}

var (
	protocolLayout = layout{directory: "packages/protocol", command: []string{"bun", "run", "generate"}, script: "generate"}
	// In 1.x the program itself prints the document, and upstream keeps it with its SDK.
	v1Layout = layout{
		directory: "packages/opencode", document: "packages/sdk/openapi.json",
		command: []string{"bun", "exec", "bun dev generate > ../sdk/openapi.json"}, script: "dev",
	}
)

// layoutOf recognises a tree by its manifests, each time that a recipe runs, so
// that none stores a layout which a later revision has left. A recipe with a
// command needs none recognised. ok is false if the tree has no generator.
func (g gitConfig) layoutOf(manifests map[string][]byte) (_ layout, ok bool) {
	if len(g.Command) > 0 {
		return protocolLayout, true
	}
	// 1.x has packages/protocol too, but without the script.
	if hasScript(manifests, g.in(protocolLayout).Directory, protocolLayout.script) {
		return protocolLayout, true
	}
	if path.Clean(g.in(v1Layout).Directory) == v1Layout.directory && hasScript(manifests, v1Layout.directory, v1Layout.script) {
		return v1Layout, true
	}
	return protocolLayout, false
}

func hasScript(manifests map[string][]byte, directory, name string) bool {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	return json.Unmarshal(manifests[path.Join(directory, "package.json")], &manifest) == nil && manifest.Scripts[name] != ""
}

// generates reports whether a file is the document in a layout that the recipe can have.
func (g gitConfig) generates(name string) bool {
	return slices.ContainsFunc([]layout{protocolLayout, v1Layout}, func(l layout) bool { return name == g.in(l).Document })
}

// settingsFor completes the recipe's settings for a tree, or refuses a tree
// that they do not fit.
func (r *Recipe) settingsFor(paths []string, manifests map[string][]byte) (gitConfig, error) {
	l, hasGenerator := r.config.Git.layoutOf(manifests)
	g := r.config.Git.in(l)
	var problem, setting string
	switch {
	case !slices.ContainsFunc(paths, func(name string) bool { return within(name, g.Directory) }):
		problem, setting = fmt.Sprintf("upstream has no folder %s to generate in", g.Directory), "git.directory and git.command"
	case !hasGenerator:
		problem, setting = fmt.Sprintf("%s has no script %q", path.Join(g.Directory, "package.json"), l.script), "git.command"
	default:
		return g, nil
	}
	if _, known := (gitConfig{}).layoutOf(manifests); known {
		return g, refusef("wrong-layout", r.config.revision(), fmt.Sprintf("remove git.directory, git.command and git.document from %s", r.home.shown(configPath)),
			"%s, but ocsnap knows this tree's layout", problem)
	}
	return g, refusef("wrong-layout", r.config.revision(), fmt.Sprintf("choose another revision, or set %s in %s (for init, in the file of --recipe)", setting, r.home.shown(configPath)),
		"%s", problem)
}
