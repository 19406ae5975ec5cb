package suite

import (
	"embed"
	"encoding/json"
	"io/fs"
	"sync"

	"github.com/ocsnap/ocsnap/internal/project/tolerance"
)

//go:embed tolerances/*.json
var families embed.FS

//go:embed history.json
var history []byte

// Known returns the built-in tolerances, which are kept as one file a family, with their history.
var Known = sync.OnceValues(func() (known tolerance.Known, err error) {
	names, err := fs.Glob(families, "tolerances/*.json")
	if err != nil {
		return known, err
	}
	for _, name := range names {
		data, err := families.ReadFile(name)
		if err != nil {
			return known, err
		}
		family, err := tolerance.Parse("built-in "+name, data)
		if err != nil {
			return known, err
		}
		known.Tolerances = append(known.Tolerances, family.Tolerances...)
	}
	err = json.Unmarshal(history, &known.History)
	return known, err
})

// Updated brings tolerances that were just read up to the edition of this suite, as every run needs.
func Updated(stored tolerance.Set, err error) (tolerance.Set, error) {
	if err != nil {
		return stored, err
	}
	known, err := Known()
	return known.Update(stored), err
}

func builtin() (tolerance.Set, error) {
	known, err := Known()
	return known.Set(), err
}

// TolerancesFile returns the known tolerances as a project's first tolerances.json.
func TolerancesFile() ([]byte, error) {
	set, err := builtin()
	if err != nil {
		return nil, err
	}
	return tolerance.Marshal(set)
}
