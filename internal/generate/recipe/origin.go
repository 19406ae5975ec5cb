package recipe

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/receipt"
)

// An Origin says where a document comes from.
type Origin struct {
	// Source is Git, NPM or Server.
	Source string
	// Ref is a git ref, an npm version, or a server's version or path.
	Ref string

	// URL is, for Git, a remote URL or the path of a repository or submodule.
	URL string
	// Bun is, for Git, a version to run in place of the one upstream names.
	Bun string
	// AllowUntagged lets a commit without a release tag be accepted.
	AllowUntagged bool

	// NoPatches keeps Init from taking built-in patches.
	NoPatches bool
	// Template is the path of a recipe.json whose settings Init starts from.
	Template string
}

// Init makes a recipe for a project and runs it. The recipe has the built-in
// patches that recover content which the baseline has lost.
func Init(ctx context.Context, home Home, o Origin) (*Recipe, *Result, error) {
	c, encode, err := o.start(ctx, home)
	if err != nil {
		return nil, nil, err
	}
	files := map[string][]byte{}
	if c, err = aim(ctx, home, c, files, o.Ref, o.Bun); err != nil {
		return nil, nil, err
	}
	if c.Source != Git && c.Steps == nil {
		c.Steps = normalise.StepsFor(c.version())
	}
	if files[configPath], err = encode(&c); err != nil {
		return nil, nil, err
	}
	r, err := parse(files, home)
	if err != nil {
		return nil, nil, err
	}
	return r.run(ctx, !o.NoPatches)
}

// start returns the settings of a new recipe, and how to write them.
func (o Origin) start(ctx context.Context, home Home) (c config, encode func(any) ([]byte, error), err error) {
	if !slices.Contains([]string{Git, NPM, Server}, o.Source) {
		return c, nil, badinput.Errorf("unknown source %q; use git, npm or server", o.Source)
	}
	c.Source, encode = o.Source, configFormat.Marshal
	if o.Template != "" {
		// It may lack what the flags give; the whole recipe is checked once it is aimed.
		template := configFormat
		template.ShapeOnly = true
		file, err := template.Read(home.absolute(o.Template), &c)
		if err != nil {
			return c, nil, err
		}
		if c.Source != o.Source {
			return c, nil, file.Errorf("/source", "the source is %s, but %s was asked for", c.Source, o.Source)
		}
		encode = file.Edit
	}
	if o.Source == Git {
		git := *cmp.Or(c.Git, &gitConfig{})
		git.URL, git.Submodule, err = locate(ctx, home, o.URL)
		git.AllowUntagged = git.AllowUntagged || o.AllowUntagged
		c.Git = &git
	}
	return c, encode, err
}

// Origin returns what the recipe aims at.
func (r *Recipe) Origin() Origin {
	switch c := r.config; c.Source {
	case Git:
		return Origin{Source: Git, Ref: cmp.Or(c.Git.Ref, c.Git.Commit), URL: c.Git.URL, Bun: c.Git.Bun, AllowUntagged: c.Git.AllowUntagged}
	case Server:
		return Origin{Source: Server, Ref: cmp.Or(c.Server.Path, c.Server.Version)}
	default:
		return Origin{Source: NPM, Ref: c.NPM.Version}
	}
}

// Version returns that of the release which the recipe names, if it names one.
func (r *Recipe) Version() string { return r.config.version() }

// Retarget returns the recipe aimed at another ref of its source, with its
// patches, settings and comments. A git ref is resolved here, once. The steps
// follow the version unless someone has changed them. For Git, a bun version
// replaces the recipe's.
func (r *Recipe) Retarget(ctx context.Context, ref, bun string) (*Recipe, error) {
	files := maps.Clone(r.files)
	c, err := aim(ctx, r.home, r.config, files, ref, bun)
	if err != nil {
		return nil, err
	}
	if c.Source != Git && slices.Equal(c.Steps, normalise.StepsFor(r.config.version())) {
		c.Steps = normalise.StepsFor(c.version())
	}
	if files[configPath], err = r.file.Edit(&c); err != nil {
		return nil, err
	}
	return parse(files, r.home)
}

// aim returns c with a new section for its source, and updates the files.
func aim(ctx context.Context, home Home, c config, files map[string][]byte, ref, bun string) (_ config, err error) {
	switch {
	case bun != "" && c.Source != Git:
		return c, badinput.Errorf("only the git source runs bun, and this one is %s; leave --bun out", c.Source)
	case bun != "" && !upstream.IsVersion(bun):
		return c, badinput.Errorf("%q is not an exact version of bun such as 1.4.2", bun)
	}
	switch c.Source {
	case Git:
		c.Git, err = aimGit(ctx, home, *c.Git, ref, bun)
	case Server:
		c.Server, err = aimServer(ctx, home, ref)
	default:
		c.NPM, err = aimNPM(ctx, home, files, ref)
	}
	return c, err
}

func aimNPM(ctx context.Context, home Home, files map[string][]byte, ref string) (_ *npmConfig, err error) {
	version := strings.TrimPrefix(ref, "v")
	if ref == "latest" {
		if version, err = upstream.Latest(ctx, protocolPackage); err != nil {
			return nil, err
		}
	}
	if !upstream.IsVersion(version) {
		return nil, badinput.Errorf("%q is not an exact version of %s; give one such as 2.1.2, or latest", ref, protocolPackage)
	}
	return &npmConfig{Version: version}, pinNPM(ctx, home, files, version)
}

// FileFor returns the recipe.json for the commit in a receipt, without asking upstream.
func FileFor(r *receipt.Receipt, url string) ([]byte, error) {
	return configFormat.Marshal(config{Source: Git, Git: &gitConfig{
		URL: url, Ref: cmp.Or(r.ReleaseTag, r.UpstreamCommit), Commit: r.UpstreamCommit, Tag: r.ReleaseTag, Submodule: r.Toolchain.Submodule,
	}})
}
