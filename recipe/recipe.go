// Package recipe produces opencode's OpenAPI document as a project's
// spec/recipe.json says: from an exact upstream revision, with the project's
// Restore patches. Like every command, it waits for an apply that is under way
// and recovers from one that was killed; otherwise it never writes to the project.
package recipe

import (
	"context"

	engine "github.com/ocsnap/ocsnap/internal/generate/recipe"
	"github.com/ocsnap/ocsnap/internal/project"
)

// A Result is what a recipe produced.
type Result struct {
	// Baseline is the document before the Restore patches, and Document after
	// them. Document is nil if there are refusals.
	Baseline, Document []byte
	Refusals           []Refusal
}

// A Refusal is a reason why a recipe yields no document.
type Refusal struct {
	// Kind is a stable identifier, such as "patch-hash".
	Kind string
	// Subject is the file, tag or commit at fault.
	Subject string
	// Message names the subject, the cause and what to do next.
	Message string
}

// Run runs the recipe of the project in a folder. It downloads what the cache
// lacks, and runs upstream's code sealed. An error means that there is no result:
// the recipe is malformed, a download failed, or the generator did.
func Run(ctx context.Context, project string) (*Result, error) {
	r, err := load(ctx, project)
	if err != nil {
		return nil, err
	}
	produced, err := r.Run(ctx)
	if err != nil {
		return nil, err
	}
	result := &Result{Baseline: produced.Baseline, Document: produced.Document}
	for _, refusal := range produced.Refusals {
		result.Refusals = append(result.Refusals, Refusal{Kind: refusal.Kind, Subject: refusal.Subject, Message: refusal.Message})
	}
	return result, nil
}

func load(ctx context.Context, folder string) (*engine.Recipe, error) {
	dir, err := project.At(folder)
	if err != nil {
		return nil, err
	}
	files, err := dir.Read(ctx)
	if err != nil {
		return nil, err
	}
	return dir.Recipe(files)
}
