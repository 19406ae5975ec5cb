package suite

import (
	_ "embed"
	"encoding/json"
	"sync"

	"github.com/ocsnap/ocsnap/internal/conform/runner"
)

//go:embed untested.json
var untestedFile []byte

// untested says why no case shows some inputs. The test of the whole suite fails
// on any other that is not shown, and on an entry that is not needed.
var untested = sync.OnceValue(func() (all []runner.Untested) {
	if err := json.Unmarshal(untestedFile, &all); err != nil {
		panic(err)
	}
	return all
})
