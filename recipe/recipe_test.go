package recipe_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ocsnap/ocsnap/internal/testrig/testenv"
	"github.com/ocsnap/ocsnap/recipe"
	"github.com/ocsnap/ocsnap/spec"
)

func TestRunGivesTheAcceptedDocument(t *testing.T) {
	testenv.Live(t)
	result, err := recipe.Run(t.Context(), "..")
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(result.Document, spec.Document()) || bytes.Equal(result.Baseline, result.Document) {
		t.Errorf("got %d bytes from a baseline of %d, and %v", len(result.Document), len(result.Baseline), result.Refusals)
	}
}

func TestRunRefusesAnEditedPatch(t *testing.T) {
	project := t.TempDir()
	if _, err := recipe.Run(t.Context(), project); err == nil {
		t.Error("an empty folder has a recipe")
	}
	if err := os.CopyFS(filepath.Join(project, "spec"), os.DirFS("../spec")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(project, "spec/patches/001-sse-payloads.patch"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := recipe.Run(t.Context(), project)
	if err != nil || result.Document != nil || len(result.Refusals) != 1 || result.Refusals[0].Kind != "patch-hash" {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestRunNeverSeesHalfAnApply(t *testing.T) {
	project := t.TempDir()
	for _, folder := range []string{"spec", "spec/.ocsnap-committed"} {
		if err := os.CopyFS(filepath.Join(project, folder), os.DirFS("../spec")); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(project, "spec/patches/001-sse-payloads.patch"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	if result, err := recipe.Run(t.Context(), project); err == nil || !strings.Contains(err.Error(), "interrupted") {
		t.Errorf("got %+v, %v", result, err)
	}
}
