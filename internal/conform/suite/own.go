package suite

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/ocsnap/ocsnap/internal/badinput"
	"github.com/ocsnap/ocsnap/internal/conform/casefile"
	"github.com/ocsnap/ocsnap/internal/conform/runner"
	"github.com/ocsnap/ocsnap/internal/document/api"
	"github.com/ocsnap/ocsnap/internal/project"
	"github.com/ocsnap/ocsnap/internal/project/snapshot"
	"github.com/ocsnap/ocsnap/internal/project/tolerance"
	"github.com/ocsnap/ocsnap/internal/userfile/limit"
)

// Own is a user's own cases, from case files.
type Own []*casefile.Case

// maxOwn bounds the cases of all files together.
const maxOwn = 5000

// OwnOf reads the case files of a project, and vets them against the documents of
// its accepted snapshot and of any candidate.
func OwnOf(dir project.Dir, accepted *snapshot.Snapshot, candidates ...*snapshot.Snapshot) (Own, error) {
	own, err := ownIn(dir, accepted.CaseFiles())
	if err != nil || own == nil {
		return nil, err
	}
	// A document or tolerances that cannot be read are for the caller's other checks to report.
	var documents []*api.Model
	for _, s := range append(candidates, accepted) {
		if doc, err := s.Document(); err == nil {
			documents = append(documents, api.Of(doc))
		}
	}
	tolerances, _ := accepted.Tolerances()
	return own, own.vet(documents, tolerances)
}

// Verify reads the case files of a project as a run would, and runs none.
func (s Sources) Verify() error {
	own, err := ownIn(s.dir, s.files)
	if err != nil || own == nil {
		return err
	}
	var documents []*api.Model
	if doc, err := s.document(); err == nil {
		documents = append(documents, api.Of(doc.Document))
	}
	tolerances, _ := s.tolerances()
	return own.vet(documents, tolerances)
}

// Beside returns the cases of a suite followed by these.
func (own Own) Beside(suite func(*api.Model, uint64) []runner.Case) func(*api.Model, uint64) []runner.Case {
	return func(spec *api.Model, seed uint64) []runner.Case {
		cases := suite(spec, seed)
		for _, c := range own {
			cases = append(cases, c.Runnable())
		}
		return cases
	}
}

func ownIn(dir project.Dir, files project.Files) (own Own, err error) {
	for _, name := range files.Names() {
		if project.IsCaseFile(name) {
			if own, err = own.with(dir, project.Shown(name), files[name]); err != nil {
				return nil, err
			}
		}
	}
	return own, nil
}

func (own Own) with(dir project.Dir, name string, content []byte) (Own, error) {
	cases, err := casefile.Parse(name, content)
	for _, c := range cases {
		if first := own.find(c.ID); first != nil {
			return nil, badinput.Errorf("%s: the id %q is repeated (first at %s); give each case its own", c.Place(), c.ID, first.Place())
		}
		c.Path = Sources{dir: dir}.path(name)
		if own = append(own, c); len(own) > maxOwn {
			return nil, badinput.Errorf("%s: more cases than the limit of %d for all files", c.Place(), maxOwn)
		}
	}
	return own, err
}

func (own Own) find(id string) *casefile.Case {
	if i := slices.IndexFunc(own, func(c *casefile.Case) bool { return c.ID == id }); i >= 0 {
		return own[i]
	}
	return nil
}

// named reads the files and folders of Sources.Cases.
func (s Sources) named() (own Own, err error) {
	room := limit.Project
	for _, given := range s.Cases {
		names := []string{given}
		if entries, err := os.ReadDir(s.path(given)); err == nil {
			names = nil
			for _, entry := range entries {
				if project.IsCaseFile(path.Join(project.CasesFolder, entry.Name())) && !strings.HasPrefix(entry.Name(), ".") {
					names = append(names, path.Join(given, entry.Name()))
				}
			}
		}
		if names == nil {
			return nil, badinput.Errorf("%s: the folder holds no case file (*.yaml or *.yml)", given)
		}
		for _, name := range names {
			content, err := limit.Cases.ReadFile(s.path(name))
			room = room.After(len(content), 0)
			if err = cmp.Or(err, room.Check(0, 0)); err != nil {
				return nil, badinput.Mark(err)
			}
			if own, err = own.with(s.dir, name, content); err != nil {
				return nil, err
			}
		}
	}
	return own, nil
}

// addOwn adds the project's cases and the named ones, which take the place of
// those with their ids and are then all that runs by default.
func (s Sources) addOwn(o *runner.Options) error {
	named, err := s.named()
	if err != nil {
		return err
	}
	own, err := ownIn(s.dir, s.files)
	if err != nil {
		return err
	}
	own = append(slices.DeleteFunc(own, func(c *casefile.Case) bool { return named.find(c.ID) != nil }), named...)
	if own == nil {
		return nil
	}
	if len(o.Run) == 0 {
		for _, c := range named {
			o.Run = append(o.Run, c.ID)
		}
	}
	// What the accepted snapshot has is no mistake, whatever document the run is against.
	var documents []*api.Model
	if s.Spec != "" {
		if accepted, err := (Sources{dir: s.dir, files: s.files}).document(); err == nil {
			documents = append(documents, api.Of(accepted.Document))
		}
	}
	tolerances := o.Tolerances
	if stored, err := snapshot.TolerancesOf(s.files); err == nil {
		tolerances.Tolerances = slices.Concat(tolerances.Tolerances, stored.Tolerances)
	}
	o.Cases = own.Beside(o.Cases)
	o.Vet = func(spec *api.Model) error { return own.vet(append(documents, spec), tolerances) }
	return own.checkIDs(documents)
}

func (own Own) vet(documents []*api.Model, tolerances tolerance.Set) error {
	for _, c := range own {
		if err := c.Vet(documents, tolerances.Tolerances); err != nil {
			return err
		}
	}
	return own.checkIDs(documents)
}

// checkIDs refuses the id of a built-in case, and the families whose ids come and go.
func (own Own) checkIDs(documents []*api.Model) error {
	taken := map[string]bool{runner.FramesCase: true, runner.InvariantsCase: true}
	for _, doc := range documents {
		for _, c := range Cases(doc, DefaultSeed) {
			taken[c.ID] = true
		}
	}
	for _, c := range own {
		if taken[c.ID] || strings.HasPrefix(c.ID, "derived/") || strings.HasPrefix(c.ID, "tolerances/") {
			return badinput.Errorf("%s: the id %q is that of a built-in case; start yours with your client's name, as in %q", c.Place(), c.ID, "myclient/"+c.ID)
		}
	}
	return nil
}
