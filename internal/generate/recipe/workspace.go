package recipe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/ocsnap/ocsnap/internal/document/jsontree"
	"github.com/ocsnap/ocsnap/internal/generate/normalise"
	"github.com/ocsnap/ocsnap/internal/sandbox/seal"
	"github.com/ocsnap/ocsnap/internal/terminal/progress"
	"github.com/ocsnap/ocsnap/internal/upstream"
	"github.com/ocsnap/ocsnap/receipt"
)

// A workspace is a private tree of one revision, ready to generate, in a seal.
type workspace struct {
	home       Home
	config     config
	seal       *seal.Seal
	tree       *os.Root
	provenance receipt.Receipt
	// committed is where upstream keeps the document, for the git source.
	committed string
	// generator returns what the source makes of the tree as it is now.
	generator func(ctx context.Context) ([]byte, error)
}

// open also checks out the extra paths, which a sparse tree might lack.
func (r *Recipe) open(ctx context.Context, extra []string) (_ *workspace, err error) {
	w := &workspace{home: r.home, config: r.config}
	w.provenance = receipt.Receipt{Source: r.config.Source, Version: r.config.version(), Toolchain: receipt.Toolchain{Steps: r.config.Steps}}
	if w.seal, err = seal.Open(ctx); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			w.close()
		}
	}()
	dir, err := w.seal.Mkdir("tree")
	if err != nil {
		return nil, err
	}
	if w.tree, err = os.OpenRoot(dir); err != nil {
		return nil, err
	}
	switch r.config.Source {
	case Git:
		return w, r.openGit(ctx, w, extra)
	case NPM:
		return w, r.openNPM(ctx, w)
	default:
		return w, r.openServer(ctx, w)
	}
}

func (w *workspace) close() {
	if w.tree != nil {
		_ = w.tree.Close()
	}
	_ = w.seal.Close()
}

// output is one generated document.
type output struct {
	raw        []byte
	normalised []byte
	root       *jsontree.Value // of normalised
}

// generatorError is that of a generator which ran to its end and failed.
type generatorError struct{ error }

func (w *workspace) generate(ctx context.Context, what string) (output, error) {
	raw, err := w.runGenerator(ctx, "generating "+what)
	if err != nil {
		return output{}, err
	}
	// Two runs in one tree would agree on this, and no other run would.
	if bytes.Contains(raw, []byte(filepath.ToSlash(w.seal.Root()))) {
		return output{}, refusef("not-deterministic", w.revision(), "report it upstream or choose another revision",
			"the generator is not deterministic: its output holds the temporary folder that it ran in")
	}
	out := output{raw: raw, normalised: raw}
	if out.root, err = jsontree.Parse(raw); err != nil {
		return output{}, generatorError{fmt.Errorf("the generator's output is not JSON: %w", err)}
	}
	if !out.root.Get("openapi").Is(jsontree.String) {
		return output{}, generatorError{errors.New(`the generator's output is not an OpenAPI document: it has no "openapi" version`)}
	}
	if len(w.config.Steps) > 0 {
		if out.normalised, err = normalise.Run(out.root, w.config.Steps); err != nil {
			return output{}, generatorError{err}
		}
	}
	return out, nil
}

// confirm runs the generator again over the unchanged tree.
func (w *workspace) confirm(ctx context.Context, first output) error {
	again, err := w.runGenerator(ctx, "generating it again, to compare")
	if err != nil || bytes.Equal(again, first.raw) {
		return err
	}
	at := 0
	for at < min(len(again), len(first.raw)) && again[at] == first.raw[at] {
		at++
	}
	near := func(text []byte) []byte { return text[max(0, at-30):min(len(text), at+30)] }
	return refusef("not-deterministic", w.revision(), "report it upstream or choose another revision",
		"the generator is not deterministic: two runs differ, first on line %d (%q, then %q); nobody could reproduce such a document", 1+bytes.Count(again[:at], []byte("\n")), near(first.raw), near(again))
}

func (w *workspace) runGenerator(ctx context.Context, step string) ([]byte, error) {
	defer progress.Step(ctx, "%s", step)()
	limited, cancel := context.WithTimeout(ctx, w.config.timeout())
	defer cancel()
	raw, err := w.generator(limited)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		return nil, fmt.Errorf("the generator of %s passed its deadline of %s and was stopped; timeoutSeconds in %s sets another",
			w.revision(), w.config.timeout(), w.home.shown(configPath))
	}
	return raw, err
}

// exec runs a program in the seal and returns what it printed.
func (w *workspace) exec(ctx context.Context, command seal.Command) ([]byte, error) {
	result, err := w.seal.Run(ctx, command)
	if err != nil {
		return nil, err
	}
	if !result.Exit.Success() {
		said := result.Stderr
		if len(bytes.TrimSpace(said)) == 0 {
			said = result.Stdout
		}
		return nil, generatorError{fmt.Errorf("the generator of %s failed (%s), saying:\n%s",
			w.revision(), result.Exit, upstream.LastLines(string(said)))}
	}
	return result.Stdout, nil
}

// revision is how messages name what the tree holds.
func (w *workspace) revision() string { return w.config.revision() }

func (c config) revision() string {
	switch {
	case c.Source == NPM:
		return protocolPackage + "@" + c.NPM.Version
	case c.Source == Server:
		return "opencode " + c.Server.Version
	case c.Git.Tag != "":
		return c.Git.Tag
	default:
		return fmt.Sprintf("commit %.12s", c.Git.Commit)
	}
}
