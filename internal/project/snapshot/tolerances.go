package snapshot

import (
	"context"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

// Tolerances returns those of the accepted snapshot, and none without the file.
func (s *Snapshot) Tolerances() (tolerance.Set, error) { return TolerancesOf(s.files) }

// TolerancesOf is Tolerances for files that may not make a whole snapshot.
func TolerancesOf(f project.Files) (tolerance.Set, error) {
	if !f.Has(project.Tolerances) {
		return tolerance.Set{}, nil
	}
	return tolerance.Parse(project.Shown(project.Tolerances), f[project.Tolerances])
}

// ReadTolerances reads the file at an absolute path, which may be the project's.
func (p Project) ReadTolerances(ctx context.Context, path string) (tolerance.Set, error) {
	if !p.Is(path, project.Tolerances) {
		return tolerance.Read(path)
	}
	f, err := p.Read(ctx)
	if err != nil {
		return tolerance.Set{}, err
	}
	if !f.Has(project.Tolerances) {
		return tolerance.Set{}, badinput.Errorf("%s has no %s; name a project with -C, or a file with --file", p.Dir, project.Shown(project.Tolerances))
	}
	return TolerancesOf(f)
}

// EditTolerances changes the file at an absolute path, which may be the project's.
func (p Project) EditTolerances(ctx context.Context, path string, change func(tolerance.Set) tolerance.Set) error {
	if !p.Is(path, project.Tolerances) {
		return tolerance.Edit(path, change)
	}
	return p.Update(ctx, func(f project.Files) (edit project.Edit, err error) {
		data, err := tolerance.Rewrite(project.Shown(project.Tolerances), f[project.Tolerances], change)
		if data != nil {
			edit.Write = project.Files{project.Tolerances: data}
		}
		return edit, err
	})
}
