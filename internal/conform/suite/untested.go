package suite

import (
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

var (
	//go:embed untested.json
	untestedInputs []byte
	//go:embed untested-answers.json
	untestedAnswers []byte
)

// untested says why no case shows some inputs, statuses and changes. The test of the
// whole suite fails on any other that is not shown, and on an entry that is not needed.
var untested = sync.OnceValue(func() (all []runner.Untested) {
	for _, file := range [][]byte{untestedInputs, untestedAnswers} {
		var reasons []runner.Untested
		if err := json.Unmarshal(file, &reasons); err != nil {
			panic(err)
		}
		all = append(all, reasons...)
	}
	return all
})
